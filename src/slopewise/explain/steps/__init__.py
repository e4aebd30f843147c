"""Worked solutions: each formula, the numbers put into it, and the result."""

from slopewise.explain.steps.correlation import correlation_steps, correlation_steps_from_sums
from slopewise.explain.steps.regression import steps_document

__all__ = ["correlation_steps", "correlation_steps_from_sums", "steps_document"]
