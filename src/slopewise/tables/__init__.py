"""Files and frames as sources of rows."""
