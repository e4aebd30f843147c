"""Each kind of file, and tables in memory, as a store of untyped columns."""
