"""Knowledge-base readers, chunking, search, link resolution and release diffs."""
