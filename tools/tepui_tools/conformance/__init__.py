"""bin/conformance: runs dEQP or piglit and compares the results with expectations."""
