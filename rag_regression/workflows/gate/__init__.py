"""Running the suite, judging it, and keeping its results."""
