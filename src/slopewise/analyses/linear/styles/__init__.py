"""A fit in another program's layout."""
