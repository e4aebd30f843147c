"""Draw imputations that are compatible with the model to be fitted."""
