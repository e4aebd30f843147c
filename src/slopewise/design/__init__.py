"""A formula bound to data: terms, coding and learned transforms."""
