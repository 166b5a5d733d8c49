"""Pixel size and frame interval, from a TIFF's OME or ImageJ notes.

A plain resolution tag is for printing, and says nothing about the scene.
"""

from __future__ import annotations

import math
import re
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

MICRONS = ("micron", "microns", "um", "μm")  # other spellings of µm, the last with the Greek letter
METRES = {"pm": 1e-12, "Å": 1e-10, "nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0}
SECONDS = {
    **dict.fromkeys(("us", "µs", "usec"), 1e-6),
    **dict.fromkeys(("ms", "msec"), 1e-3),
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0),
}


def calibration(file: Any, page: Any, series: int) -> tuple[tuple[float, float] | None, str, float | None]:
    """A pixel's size along x and y, the unit of those, and the seconds between frames."""
    sizes, units, interval = [0.0, 0.0], ["", ""], 0.0
    with suppress(ValueError, LookupError, ArithmeticError, SyntaxError):  # bad notes do not spoil the pixels
        if file.is_ome:
            notes = ElementTree.fromstring(file.ome_metadata).findall("{*}Image/{*}Pixels")[series].attrib
            interval = float(notes.get("TimeIncrement", 0)) * SECONDS.get(
                notes.get("TimeIncrementUnit", "s"), 0
            )
            keys = ["PhysicalSizeX", "PhysicalSizeY" if "PhysicalSizeY" in notes else "PhysicalSizeX"]
            sizes, units = (
                [float(notes[key]) for key in keys],
                [notes.get(f"{key}Unit", "µm") for key in keys],
            )
        elif notes := file.imagej_metadata:
            interval = float(notes.get("finterval", 0)) * SECONDS.get(_spelled(notes.get("tunit", "s")), 0)
            ratios = [page.tags.valueof(f"{axis}Resolution", (1, 1)) for axis in "XY"]
            sizes = [length / pixels for pixels, length in ratios]
            units = [notes["unit"], notes.get("yunit", notes["unit"])]
    seconds = interval if 0 < interval < math.inf else None
    across, down = map(_spelled, units)
    if {across, down} <= METRES.keys():
        sizes[1], down = sizes[1] * (METRES[down] / METRES[across]), across
    if (
        across != down
        or across.lower() in ("", "px", "pixel", "pixels")
        or not all(1e-20 < s < 1e20 for s in sizes)
    ):
        return None, "px", seconds
    return (sizes[0], sizes[1]), across, seconds


def _spelled(unit: object) -> str:
    text = re.sub(r"\\u([0-9a-cA-C][0-9a-fA-F]{3})", lambda code: chr(int(code[1], 16)), str(unit))
    return "µm" if text.lower() in MICRONS else text
