"""The maths tree in each format's own notation."""
