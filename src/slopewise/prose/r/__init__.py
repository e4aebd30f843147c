"""What every analysis's R script needs: R's syntax, and the data as slopewise read it."""
