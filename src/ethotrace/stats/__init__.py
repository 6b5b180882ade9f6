"""Statistical tests on bare arrays."""
