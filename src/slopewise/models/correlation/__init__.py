"""Pearson, Spearman, Kendall and partial correlations. `analysis.correlate` is the way in."""
