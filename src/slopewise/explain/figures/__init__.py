"""Pictures of a fitted model, as data."""
