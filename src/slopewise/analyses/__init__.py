"""One folder for each analysis. The shells know them only through the registry."""
