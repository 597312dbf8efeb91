"""One plain function per lifecycle step: read, call the domain, write."""
