"""A penalised fit as people read it."""
