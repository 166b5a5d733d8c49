"""How long work reports to, and is cancelled by, whoever started it; and how it is shared among threads."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from .base import Array

REPORT_EVERY = 1024  # turns of a loop in Python: a few milliseconds
THREADS = min(os.cpu_count() or 1, 4)  # more would wait for the interpreter, or for memory

A = TypeVar("A")
B = TypeVar("B")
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


def in_parallel(work: Callable[[A], B], parts: Iterable[A]) -> list[B]:
    """`work` on each part, with a chance to cancel before each. It gains where numpy does the work."""

    def reported(part: A) -> B:
        report()
        return work(part)

    if len(parts := list(parts)) < 2:
        return list(map(reported, parts))
    contexts = [copy_context() for _ in parts]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda context, part: context.run(reported, part), contexts, parts))
