"""How long work reports to, and is cancelled by, whoever started it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from .base import Array

REPORT_EVERY = 1024  # turns of a loop in Python: a few milliseconds

Watcher = Callable[[float | None, Sequence[Array]], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(Exception):
    """Raised by a watcher to abandon the work that reports to it."""


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Pass this thread's reports to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(done: float | None = None, preview: Sequence[Array] = ()) -> None:
    """Give a chance to cancel, with the share of the work `done` and rough curves to show, if known."""
    if watcher := _watcher.get():
        watcher(done, preview)
