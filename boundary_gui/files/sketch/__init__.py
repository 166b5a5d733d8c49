"""A page of marks that can be written as PNG or PDF with no display.

Places and sizes are in points (1/72 inch), from the top left corner.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...engine.base import Array, Frame

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
CURVE = "#E69F00"  # shows on black, white and grey alike
INK = "#000000"
WIDTH = 360.0  # five inches, which suits a journal's page
TEXT_SIZE = 8.0


@dataclass(frozen=True, eq=False)
class Raster:
    pixels: Array  # 8-bit grey
    box: Frame


@dataclass(frozen=True, eq=False)
class Lines:
    paths: Sequence[Array]
    colour: str = INK
    width: float = 0.6


@dataclass(frozen=True, eq=False)
class Areas:
    rings: Sequence[Array]
    colour: str = INK
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Dots:
    xy: Array
    colour: str = INK
    width: float = 3.0


@dataclass(frozen=True)
class Text:
    text: str
    x: float
    y: float  # of the middle of the line
    anchor: float = 0.5  # the share of the text that comes before (x, y)
    upright: bool = True  # or reading upwards


Mark = Raster | Lines | Areas | Dots | Text


@dataclass(frozen=True, eq=False)
class Sketch:
    width: float
    height: float
    marks: Sequence[Mark]


def round_below(value: float) -> float:
    """The greatest of 1, 2, 5, 10, 20 and so on, in any decade, that is at most `value`."""
    decade = 10.0 ** math.floor(math.log10(value))
    return max((step for step in (2, 5) if step * decade <= value), default=1) * decade
