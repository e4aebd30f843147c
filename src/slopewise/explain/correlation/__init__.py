"""Correlations as people read them: on a screen, in pictures and in a report."""
