"""What a command shows and hears: its lines, its progress, Ctrl+C and its exit status."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..engine.progress import watching

SOME_FAILED, REFUSED, INTERRUPTED = 1, 2, 130  # exit statuses


def write(text: str) -> None:
    """A console may lack the letters of a file's name, and a windowed build has no console."""
    if sys.stdout:
        encoding = sys.stdout.encoding or "utf-8"
        try:
            print(text.encode(encoding, "replace").decode(encoding), end="", flush=True)
        except BrokenPipeError:  # the reader has seen enough, as `head` does
            sys.stdout = None


def complain(line: str) -> None:
    if sys.stderr:
        print("boundary-gui:", " ".join(line.splitlines()), file=sys.stderr)


@contextmanager
def progress() -> Iterator[None]:
    """Show the share done on a terminal, and wipe it afterwards. Ctrl+C acts when the work next reports."""
    shown = ""

    def show(done: float | None, _: object) -> None:
        nonlocal shown
        if interrupted.is_set():
            raise KeyboardInterrupt
        if done and sys.stderr and sys.stderr.isatty() and (text := f"{done:4.0%}") != shown:
            shown = text
            print(text, end="\r", file=sys.stderr, flush=True)

    try:
        with _holding_interrupt() as interrupted, watching(show):
            yield
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr)


@contextmanager
def _holding_interrupt() -> Iterator[threading.Event]:
    """Note the first Ctrl+C instead of raising it just anywhere, which can leave a pool's lock held."""
    interrupted, usual = threading.Event(), signal.default_int_handler

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    heeded = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is usual
    )
    if heeded:
        signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        if heeded:
            signal.signal(signal.SIGINT, usual)
