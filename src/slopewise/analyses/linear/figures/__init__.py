"""Pictures of a linear fit, as data."""
