"""Find a figure by its name, for every kind of result."""

from collections.abc import Collection, Mapping

from slopewise.errors import SlopewiseError


def figure_named(name: str, known: Collection[str], needs: Mapping[str, str] | None = None) -> str:
    """One of `known`, however it was typed. `needs` has what other figures would have needed."""
    key = str(name).casefold().replace("_", "-").replace(" ", "-")
    if key in known:
        return key
    need = (needs or {}).get(key)
    why = f"The figure '{key}' needs {need}." if need else f"There is no figure '{name}'."
    raise SlopewiseError(f"{why} The figures are: {', '.join(known)}.")
