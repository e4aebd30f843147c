"""The repeated-measures correlation (Bland and Altman 1995; Bakdash and Marusich 2017)."""
