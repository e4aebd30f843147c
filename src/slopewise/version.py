"""The release, which the package, the command and each report give."""

VERSION = "0.2.0"
