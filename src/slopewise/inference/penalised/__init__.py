"""What follows from a penalised fit."""

from slopewise.inference.penalised.predictor import penalised_from_json

__all__ = ["penalised_from_json"]
