"""Curves that are not linear in their parameters, fitted by least squares."""
