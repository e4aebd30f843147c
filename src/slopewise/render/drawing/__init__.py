"""The parts of a matplotlib figure. Only `figures` uses them."""
