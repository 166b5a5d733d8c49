"""Leica's LIF, through liffile. Pages run over every image in it, and over every axis but the channel."""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from liffile import LifFile

from ...engine.base import Array, InputError
from .base import Page, Reading, check_size, numbered, page_index, places
from .units import BAD_NOTES, Calibration, in_metres, seconds

LENGTHS = "XYZ"  # the axes that are in metres; C is the channel, and S a camera's colour
ROW_ALIGNMENT = 4  # bytes, to a multiple of which a row of colours may be padded


def count(path: Path) -> int:
    with LifFile(path) as file:
        return sum(math.prod(steps.values()) for _, steps in _stacks(file, path))


def read(path: Path, reading: Reading) -> Page:
    with LifFile(path) as file:
        stacks = _stacks(file, path)
        counts = [math.prod(steps.values()) for _, steps in stacks]
        index = page_index(reading.page, sum(counts))
        number = int(np.searchsorted(np.cumsum(counts), index, "right"))
        image, steps = stacks[number]
        at = dict(zip(steps, map(int, np.unravel_index(index - sum(counts[:number]), tuple(steps.values())))))
        channels = image.sizes.get("C", 1)
        check_size(*(image.sizes[axis] for axis in _axes(image)[-2:]), channels, image.sizes.get("S", 1))
        planes = np.dstack([_frame(image, at | {"C": k} if channels > 1 else at) for k in range(channels)])
        names = None if channels == 1 else numbered(planes)
        position, plane = places(at, image.sizes)
        return Page(planes, names, sum(counts), 1, _calibration(image), _time(image, at), position, plane)


def _axes(image: Any) -> list[str]:
    """The last two are a page's own."""
    return [axis for axis in image.dims if axis not in ("C", "S")]


def _stacks(file: LifFile, path: Path) -> list[tuple[Any, dict[str, int]]]:
    """Each image, with the lengths of the axes that count its pages."""
    images = [image for image in file.images if not image.is_flim and len(_axes(image)) > 1]
    if not images:
        raise InputError(f"{path.name} is a Leica LIF file that holds no image.")
    stacks = [(image, {axis: image.sizes[axis] for axis in _axes(image)[:-2]}) for image in images]
    if any(math.prod(steps.values()) > path.stat().st_size for _, steps in stacks):
        raise ValueError("more pages than bytes")
    return stacks


def _frame(image: Any, at: dict[str, int]) -> Array:
    if image.xml_element.find("Memory").get("MemoryBlockID") not in image.parent.memory_blocks:
        raise ValueError("the pixels are lost")
    padded = "S" in image.sizes and image.sizes["X"] % ROW_ALIGNMENT
    if not padded and {*image.frames.frame_dims, *at} == {*image.dims}:
        return np.asarray(image.frame(**at))
    check_size(1, 1, image.size)  # liffile finds rows that do not follow each other only in the whole image
    return np.array(image.asarray()[tuple(at.get(axis, slice(None)) for axis in image.dims)])


def _calibration(image: Any) -> Calibration | None:
    with suppress(*BAD_NOTES):
        if {*(axes := _axes(image)[-2:])} <= {*LENGTHS}:
            y, x = (abs(image.coords[axis][1] - image.coords[axis][0]) for axis in axes)
            return in_metres(x, y, "Leica's notes")
    return None


def _time(image: Any, at: dict[str, int]) -> float | None:
    with suppress(*BAD_NOTES):
        return seconds(image.coords["T"][at["T"]] - image.coords["T"][0], "s")
    return None
