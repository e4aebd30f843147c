"""A fit as other programs print it."""

from slopewise.explain.styles.page import styled_document

__all__ = ["styled_document"]
