"""Replaces attributes of modules and classes for as long as a sampler runs."""

from __future__ import annotations

from functools import wraps
from typing import Any, Callable


class Patches:
    def __init__(self) -> None:
        self._made: list[tuple[object, str, Any, Any]] = []

    def wrap(self, owner: object, name: str, around: Callable[..., Any]) -> None:
        """Calls of `owner.name` go to `around`, with the original as its first argument."""
        original = getattr(owner, name)

        @wraps(original)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            return around(original, *arguments, **options)

        setattr(owner, name, wrapper)
        self._made.append((owner, name, original, wrapper))

    def undo(self) -> None:
        """Leaves a wrapper in place if somebody else has wrapped it since."""
        while self._made:
            owner, name, original, wrapper = self._made.pop()
            if getattr(owner, name) is wrapper:
                setattr(owner, name, original)
