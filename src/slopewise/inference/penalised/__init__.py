"""What follows from a penalised fit."""
