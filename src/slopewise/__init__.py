"""Linear regression and correlation for biostatistics."""
