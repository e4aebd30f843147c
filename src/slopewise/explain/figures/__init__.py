"""Pictures of a fitted model, as data."""

from slopewise.explain.figures.catalogue import best_figure, figure_names, fit_figure

__all__ = ["best_figure", "figure_names", "fit_figure"]
