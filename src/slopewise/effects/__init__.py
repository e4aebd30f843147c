"""Questions for any model of a mean: effects, means, slopes, tests and predictions."""
