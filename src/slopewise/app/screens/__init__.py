"""Each screen, drawn from the state as HTML. Tags escape all text, so the data stays text."""
