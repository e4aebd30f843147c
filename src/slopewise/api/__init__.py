"""The objects that users hold. They delegate to the layers below."""
