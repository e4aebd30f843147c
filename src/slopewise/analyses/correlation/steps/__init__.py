"""A correlation worked by hand."""
