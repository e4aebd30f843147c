"""What is said of a pooled fit."""
