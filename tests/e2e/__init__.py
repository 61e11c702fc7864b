"""End-to-end tests, which run the real programs on this machine without a GPU."""
