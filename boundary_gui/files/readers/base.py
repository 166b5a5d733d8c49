"""What the readers share: the user's choices, the limits, and how a failure is told."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ...engine.base import Array, InputError
from ...engine.checks import MAX_PIXELS
from ...engine.evidence.points import MAX_POINTS
from ...engine.progress import Cancelled
from .units import Calibration

MAX_VALUES = 4 * MAX_PIXELS  # a page with all its channels: the largest colour image with alpha
SETTLED = 2  # seconds, the coarsest step of a disk's clock: within it a file may change and keep its time
T = TypeVar("T")


@dataclass(frozen=True)
class Reading:
    """How to read a file. The fields are the keywords of `boundary_gui.load`."""

    page: int = 1  # counted from 1
    channel: str = "auto"
    columns: tuple[str, str, str] | None = None  # x, y and label: each a heading, or a number from 1
    positive: str | None = None  # the label that counts as 1
    decimal: str | None = None  # "." or ","


AS_FOUND = Reading()


@dataclass(frozen=True, eq=False)
class Page:
    """One page of an image file, decoded but not yet upright or reduced to one channel."""

    planes: Array  # (rows, columns) or (rows, columns, planes)
    names: tuple[str, ...] | None = None  # of the planes, if they are not the usual ones
    pages: int = 1
    orientation: int = 1  # as TIFF and Exif number them
    calibration: Calibration | None = None
    time: float | None = None
    position: tuple[int, int] | None = None  # this and the rest are as in a `Picture`
    plane: tuple[int, int] | None = None
    scan: tuple[int, int, int, int] | None = None


def places(at: Mapping[str, int], sizes: Mapping[str, int]) -> tuple[tuple[int, int] | None, tuple[int, int]]:
    """The `position` and the `plane` of the page `at` these steps along axes of these sizes."""
    z, t = at.get("Z", at.get("I", 0)), at.get("T", 0)  # ImageJ takes unnamed images, I, for slices
    is_hyperstack = sum(sizes.get(axis, 1) > 1 for axis in "CZT") > 1
    return (z + 1, t + 1) if is_hyperstack else None, (z, t)


def numbered(planes: Array) -> tuple[str, ...]:
    """The names of channels that are no colours."""
    return tuple(str(k + 1) for k in range(planes.shape[2]))


def check_size(rows: int, columns: int, *planes: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise InputError(
            f"The image is {columns} x {rows} pixels ({rows * columns:,} in all), "
            f"and the limit is {MAX_PIXELS // 10**6} million a page."
        )
    if (values := math.prod((rows, columns, *planes))) > MAX_VALUES:
        raise InputError(f"The image holds {values:,} values, and the limit is {MAX_VALUES:,}.")
    if values <= 0:
        raise InputError("The image has no pixels.")


def check_points(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"The table has more rows than the limit of {MAX_POINTS // 10**6} million points.")


def orientation(tag: Any) -> int:
    """Viewers ignore a tag that is not one of the eight."""
    return int(tag) if tag in range(1, 9) else 1


def page_index(page: int, pages: int) -> int:
    if page not in range(1, pages + 1):
        raise InputError(f"There is no page {page}: the file has {pages}, counted from 1.")
    return page - 1


def per_file(kept: int) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Remember what a function gives for the last few files, until they change. Its first argument is a path.

    Without it, each page of a stack would cost as much as listing them all.
    """

    def decorate(work: Callable[..., T]) -> Callable[..., T]:
        @lru_cache(kept)
        def remembered(state: object, path: Path, *others: object) -> T:
            return work(path, *others)

        def recall(path: Path, *others: object) -> T:
            status = path.stat()
            if abs(time.time() - status.st_mtime) < SETTLED:
                return work(path, *others)
            state = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            return remembered(state, path.absolute(), *others)

        return recall

    return decorate


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into an `InputError` that names the file."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not an ordinary file'}.")
        yield
    except (InputError, Cancelled):
        raise
    except MemoryError:
        raise InputError(f"There is not enough memory to read {path.name}.") from None
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        detail = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
        raise InputError(f"{path.name} is damaged or cut short ({detail}).") from error
