"""A study: the data's settings and a list of analyses, which make one report.

It knows analyses only through the registry, as the shells do.
"""
