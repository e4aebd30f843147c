"""What is said and shown of the effects."""
