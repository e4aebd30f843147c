"""The words, tables and figures that several analyses share."""
