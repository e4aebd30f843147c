"""A fitted curve as people read it."""
