"""Pictures for any model of a mean, as data."""
