"""Tests that run the unmodified programs on the real amdkfd driver, in the rig's guest."""
