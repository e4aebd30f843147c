"""What every result has, and how it is shown, reported and saved."""
