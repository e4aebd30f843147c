"""What follows from a fitted curve."""
