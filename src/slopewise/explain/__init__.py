"""Results to documents: all the wording that explains a result lives here."""
