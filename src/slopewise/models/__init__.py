"""Fitting: from a request to a frozen result."""
