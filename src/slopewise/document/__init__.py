"""What people read, before it has a format."""
