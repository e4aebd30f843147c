"""A refusal as a value, so that the page can show it and carry on."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from polars.exceptions import PanicException

from slopewise.errors import SlopewiseError

Result = TypeVar("Result")


def attempt(work: Callable[[], Result]) -> Result | SlopewiseError:
    """Even a fault in slopewise must not end the tab, which would lose the user's choices."""
    try:
        return work()
    except SlopewiseError as refusal:
        return refusal
    except MemoryError:
        return SlopewiseError("There is not enough memory for this. Use fewer terms or rows.")
    except (Exception, PanicException):
        traceback.print_exc()
        return SlopewiseError(
            "This met a fault in slopewise. The window that started the app has the details."
        )


def sound(found: Result | SlopewiseError) -> Result:
    """What `attempt` gave, with a refusal raised again."""
    if isinstance(found, SlopewiseError):
        raise found
    return found
