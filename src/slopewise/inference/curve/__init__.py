"""What follows from a fitted curve."""

from slopewise.inference.curve.predictor import curve_from_json

__all__ = ["curve_from_json"]
