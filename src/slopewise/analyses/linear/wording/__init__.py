"""A linear fit as people read it."""
