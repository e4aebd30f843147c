"""The one exception that slopewise raises for input it will not use."""

from collections.abc import Iterable
from difflib import get_close_matches

from slopewise.mentions import as_keyword, worded


class SlopewiseError(ValueError):
    """A refusal. Its message names the cause and the way out.

    `option` is the request field that caused it or would settle it, where there is one. `text` is
    the message with its mentions of options, for a shell to word or another message to quote.
    """

    def __init__(self, text: str, option: str | None = None) -> None:
        super().__init__(worded(text, as_keyword))
        self.text, self.option = text, option


def suggestion(typed: str, known: Iterable[str], kind: str) -> str:
    """A sentence offering the nearest known name, or else listing the first few."""
    names = {name.casefold(): name for name in known}
    if near := get_close_matches(typed.casefold()[:100], names, n=1):
        return f"Did you mean '{names[near[0]]}'?"
    if not (shown := list(names.values())):
        return f"There are no {kind}."
    more = f" and {len(shown) - 12:,} more" if len(shown) > 12 else ""
    return f"The {kind} are: {', '.join(shown[:12])}{more}."
