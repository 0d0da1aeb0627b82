"""bin/bench: the CPU cost of Tepui against the fastest Mesa, measured in one run."""
