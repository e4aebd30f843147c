"""What has been worked out lately. A state holds only choices, so its history costs little."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    def __init__(self) -> None:
        self._kinds: dict[str, dict[str, Any]] = {}
        self._lock = Lock()

    def copy(self) -> "Memo":
        other = Memo()
        other._kinds = {kind: dict(kept) for kind, kept in self._kinds.items()}
        return other

    def recall(self, kind: str, key: object, make: Callable[[], Value], most: int = 2) -> Value:
        """`key` is plain values. Only the `most` recently used of each kind are kept."""
        text = repr(key)
        with self._lock:
            kept = self._kinds.setdefault(kind, {})
            found = [kept[text]] if text in kept else []
        value: Value = found[0] if found else make()
        with self._lock:
            kept.pop(text, None)
            kept[text] = value
            while len(kept) > most:
                del kept[next(iter(kept))]
        return value
