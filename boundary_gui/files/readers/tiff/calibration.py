"""What a TIFF's notes say of its scene: the pixel size, the part that is picture, and each frame's time."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from tifffile import RESUNIT

from ..units import BAD_NOTES, METRES, Calibration, in_metres, in_units, seconds
from .geotiff import from_geotiff

FEI, ZEISS, OLYMPUS = 34682, 34118, 33560  # the tags of their notes
GATAN = (65009, 65003, 65010, 65004)  # the tags of the size and the unit along x, and then along y
ZEISS_WIDTH = 1024  # pixels: its plain pixel size is for an image this wide, whatever the file's width
METRIC = {RESUNIT.CENTIMETER: 1.0, RESUNIT.MILLIMETER: 0.1, RESUNIT.MICROMETER: 1e-4}  # each in centimetres
INCH = 2.54  # centimetres
FINEST_PRINT = 610  # dots per inch: up to here any resolution may be a screen's or a printer's
FINE_PRINTS = (
    720,
    800,
    900,
    1000,
    1200,
    1440,
    1600,
    2000,
    2400,
    2880,
    3200,
    3600,
    4000,
    4800,
    6400,
    7200,
    9600,
)


def calibration(file: Any, page: Any, series: int) -> Calibration | None:
    """From the first kind of notes that gives a pixel size."""
    sources: tuple[Callable[[], Calibration], ...] = (
        lambda: from_geotiff(page),
        lambda: _ome(_ome_pixels(file.ome_metadata)[series].attrib),
        lambda: _imagej(file.imagej_metadata, page),
        lambda: _fei(page),
        lambda: _zeiss(page),
        lambda: _named(page.tags[OLYMPUS].value, "pixelsizex", "pixelsizey", "Olympus's notes"),
        lambda: _named(file.lsm_metadata, "VoxelSizeX", "VoxelSizeY", "the Zeiss LSM's notes"),
        lambda: _gatan(page),
        lambda: _aperio(page.description),
        lambda: _resolution(page),
    )
    for source in sources:
        with suppress(*BAD_NOTES):
            return source()
    return None


def scan(page: Any) -> tuple[int, int, int, int] | None:
    """The part above the data bar, if the notes give its height."""
    with suppress(*BAD_NOTES):
        columns, rows = (int(page.tags[FEI].value["Image"][f"Resolution{axis}"]) for axis in "XY")
        if columns == page.imagewidth and 0 < rows < page.imagelength:
            return 0, 0, columns, rows
    return None


def time(file: Any, page: Any, series: int, at: Mapping[str, int]) -> float | None:
    """Of the page that lies `at` these steps along the axes of its series."""
    with suppress(*BAD_NOTES):
        if file.is_ome:
            return _ome_time(_ome_pixels(file.ome_metadata)[series], at)
        notes = file.imagej_metadata
        if (interval := seconds(notes["finterval"], notes.get("tunit", "s"))) > 0:
            if "T" in at:
                return at["T"] * interval
            # A plain stack calls its frames slices. Set Scale gives them the pixel's width as their spacing.
            pixels, length = page.tags.valueof("XResolution", (1, 1))
            if any(
                math.isclose(notes.get("spacing", 1), each, rel_tol=1e-3) for each in (1, length / pixels)
            ):
                (step,) = at.values()
                return step * interval
    return None


@lru_cache(maxsize=1)  # the notes of a long recording are megabytes, and each of its pages asks
def _ome_pixels(notes: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(notes).findall("{*}Image/{*}Pixels")


def _ome(notes: Mapping[str, str]) -> Calibration:
    x, y = "PhysicalSizeX", "PhysicalSizeY" if "PhysicalSizeY" in notes else "PhysicalSizeX"
    across, down = (notes.get(f"{key}Unit", "µm") for key in (x, y))
    return in_units(float(notes[x]), across, float(notes[y]), down, "the OME notes")


def _ome_time(pixels: ElementTree.Element, at: Mapping[str, int]) -> float | None:
    """That of the page's earliest channel, or else its share of the interval between frames."""
    if (taken := _plane_times(pixels).get((at.get("T", 0), at.get("Z", 0)))) is not None:
        return taken
    interval = seconds(pixels.attrib["TimeIncrement"], pixels.get("TimeIncrementUnit", "s"))
    return at["T"] * interval if interval > 0 else None


@lru_cache(maxsize=1)
def _plane_times(pixels: ElementTree.Element) -> dict[tuple[int, int], float]:
    """By frame and slice."""
    times = defaultdict(list)
    for plane in pixels.findall("{*}Plane[@DeltaT]"):
        taken = seconds(plane.attrib["DeltaT"], plane.get("DeltaTUnit", "s"))
        times[int(plane.get("TheT", 0)), int(plane.get("TheZ", 0))].append(taken)
    recorded = any(map(any, times.values()))  # some writers fill in zeros
    return {place: min(each) for place, each in times.items() if recorded}


def _imagej(notes: Mapping[str, Any], page: Any) -> Calibration:
    x, y = (length / pixels for pixels, length in _ratios(page))
    return in_units(x, notes["unit"], y, notes.get("yunit", notes["unit"]), "ImageJ's notes")


def _fei(page: Any) -> Calibration:
    notes = page.tags[FEI].value
    if notes.get("Image", {}).get("ResolutionX", page.imagewidth) != page.imagewidth:
        raise ValueError("resized since")
    return _named(notes["Scan"], "PixelWidth", "PixelHeight", "FEI's notes")


def _named(notes: Mapping[str, float], x: str, y: str, source: str) -> Calibration:
    return in_metres(notes[x], notes[y], source)


def _zeiss(page: Any) -> Calibration:
    notes, narrower = page.tags[ZEISS].value, ZEISS_WIDTH / page.imagewidth
    if len(notes[""]) > 3 and notes[""][3]:  # the fourth of the unnamed numbers has the most digits
        size = notes[""][3] * narrower
    else:
        _, number, unit = notes.get("ap_image_pixel_size") or notes["ap_pixel_size"]
        size = number * METRES[unit] * (1 if "ap_image_pixel_size" in notes else narrower)
    return in_metres(size, size, "the Zeiss SEM's notes")


def _gatan(page: Any) -> Calibration:
    x, across, y, down = (page.tags[code].value for code in GATAN)
    return in_units(x, across, y, down, "Gatan's notes")


def _aperio(description: str) -> Calibration:
    size = float(re.findall(r"(?s)^Aperio.*?\|\s*MPP = ([\d.]+)", description)[0])
    return Calibration(size, size, "µm", "Aperio's notes")


def _resolution(page: Any) -> Calibration:
    """One in inches describes a print, and so does one in centimetres that is a printer's or a scanner's."""
    x, y = (pixels / length / METRIC[page.resolutionunit] for pixels, length in _ratios(page))
    if x * INCH < FINEST_PRINT or any(abs(x - dots / INCH) < 1 for dots in FINE_PRINTS):
        raise ValueError("a print")
    return in_metres(METRES["cm"] / x, METRES["cm"] / y, "the TIFF's resolution tag")


def _ratios(page: Any) -> list[tuple[int, int]]:
    return [page.tags.valueof(f"{axis}Resolution", (1, 1)) for axis in "XY"]
