"""Frozen descriptions of an analysis, made alike by the command line and by Python."""
