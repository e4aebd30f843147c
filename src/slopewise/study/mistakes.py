"""A mistake in a study knows its key, so that a file can give its line and a form its control."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention, as_flag, worded
from slopewise.request.options import options_of
from slopewise.request.output import Output
from slopewise.study.toml_text import Key, line_of, name_text, value_text

_MOST_SHOWN = 10
_NEVER_KEYS = frozenset({"scheduler", "record", *options_of(Output)})


class StudyError(SlopewiseError):
    """A refusal of what stands at `key`, such as ("analysis", 0, "formula") or ("data", "file")."""

    def __init__(self, text: str, key: Key) -> None:
        last = key[-1] if key[1:] else None
        super().__init__(text, last if isinstance(last, str) else None)
        self.key = key


@contextmanager
def blaming(key: Key) -> Iterator[None]:
    try:
        yield
    except StudyError:
        raise
    except SlopewiseError as error:
        raise StudyError(error.text, key) from None


def unknown_key(name: str, known: Iterable[str], table: Key) -> StudyError:
    if name in _NEVER_KEYS:
        why = "A study says what to work out, and never how to show it or where to send it"
        return StudyError(f"{why}, so it has no key '{name}'.", (*table, name))
    advice = suggestion(name, (key.rstrip("_") for key in known), "keys")
    return StudyError(f"There is no key '{name}' here. {advice}", (*table, name))


def as_key(mention: Mention) -> str:
    """An option as a study file has it. Those that it cannot have remain flags."""
    if mention.option in _NEVER_KEYS:
        return as_flag(mention)
    name, value = mention.option.rstrip("_"), str(mention.value)
    if not value:
        return f"'{name}'"
    is_written = value.replace(".", "", 1).isdecimal() or value[0] == value[-1] in "'\""
    return f"{name} = {value if is_written else value_text(value)}"


def refusal(mistakes: Sequence[StudyError], name: str, text: str = "") -> SlopewiseError:
    """One message for them all, with their lines in the file's `text` if there is one."""
    placed = [(line_of(text, one.key), one) for one in mistakes[:_MOST_SHOWN]]
    messages = []
    for line, mistake in sorted(placed, key=lambda pair: pair[0] or 0):
        place = ", ".join([name, *([f"line {line}"] if line else []), *_places(mistake.key)])
        messages.append(f"{place}: {worded(mistake.text, as_key)}")
    if rest := len(mistakes[_MOST_SHOWN:]):
        messages.append(f"There are {rest:,} more mistakes.")
    return SlopewiseError("\n\n".join(messages), mistakes[0].option)


def _places(key: Key) -> list[str]:
    match key:
        case ("analysis", int(index), *names):
            return [f"analysis {index + 1}", *map(name_text, names)]
    return [".".join(map(name_text, key))] if key else []
