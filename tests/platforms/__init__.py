"""Tests with the real programs among which gputop-qos runs. Each file covers one of them."""
