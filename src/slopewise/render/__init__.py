"""Documents to terminals and files."""
