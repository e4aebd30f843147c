"""A linear fit as a report, with the R code that reproduces it."""
