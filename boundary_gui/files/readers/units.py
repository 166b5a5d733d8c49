"""Lengths and times as files spell them."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np

from ...engine.measures.georeference import Georeference

MICRONS = ("micron", "microns", "um", "μm")  # other spellings of µm, the last with the Greek letter
METRES = {"pm": 1e-12, "Å": 1e-10, "nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0}
WGS84 = (6378137.0, 1 / 298.257223563)  # the Earth's radius in metres, and its flattening
SECONDS = {
    **dict.fromkeys(("ns", "nsec"), 1e-9),
    **dict.fromkeys(("us", "µs", "μs", "usec", "µsec", "microsecond"), 1e-6),
    **dict.fromkeys(("ms", "msec", "millisecond"), 1e-3),
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("m", "min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), 86400.0),
    **dict.fromkeys(("wk", "week"), 604800.0),
}
# What reading a file's notes may raise. Bad notes do not spoil its pixels.
BAD_NOTES = (ValueError, TypeError, LookupError, ArithmeticError, SyntaxError, AttributeError)


@dataclass(frozen=True)
class Calibration:
    """A pixel's size, as a file gives it. One that cannot be a size raises `ValueError`."""

    x: float
    y: float
    unit: str
    source: str  # in words that follow "from"
    georeference: Georeference | None = None

    def __post_init__(self) -> None:
        if self.unit.lower() in ("", "px", "pixel", "pixels") or not all(
            1e-20 < s < 1e20 for s in (self.x, self.y)
        ):
            raise ValueError("no pixel size")


def in_units(x: float, across: object, y: float, down: object, source: str) -> Calibration:
    """From a size along each axis, each with its unit."""
    unit, other = _spelled(across), _spelled(down)
    return Calibration(
        float(x), float(y) * (1 if other == unit else METRES[other] / METRES[unit]), unit, source
    )


def in_metres(x: float, y: float, source: str) -> Calibration:
    """In µm at all but the highest magnifications, so that the frames of a batch share their unit."""
    unit = "nm" if float(x) < METRES["nm"] else "µm"
    across, down = (
        float(f"{float(size) / METRES[unit]:.12g}") for size in (x, y)
    )  # less the division's error
    return Calibration(across, down, unit, source)


def on_map(place: Georeference, unit: str, source: str, centre: tuple[float, float] = (0, 0)) -> Calibration:
    sides = place.sides(centre)
    if not abs(np.linalg.det(sides)) > 0:
        raise ValueError("a pixel has no area")
    x, y = np.hypot(*sides.T).tolist()
    return Calibration(x, y, unit, source, place)


def seconds(value: str | float, unit: object) -> float:
    word = _spelled(unit).lower().strip(" .")
    if not math.isfinite(time := float(value) * SECONDS[word if word in SECONDS else word.removesuffix("s")]):
        raise ValueError("no time")
    return time


def _spelled(unit: object) -> str:
    text = re.sub(r"\\u([0-9a-cA-C][0-9a-fA-F]{3})", lambda code: chr(int(code[1], 16)), str(unit))
    return "µm" if text.lower() in MICRONS else text
