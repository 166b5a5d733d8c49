"""Fronts column by column, and the thickness between two of them, with their bands, in real units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..base import Array, InputError
from ..result import Fit
from . import columns, fronts_of
from .scale import PIXELS, Scale


@dataclass(frozen=True, eq=False)
class Course:
    """A length at each column of pixels: NaN where a front does not reach."""

    axis: str  # "x" or "y", along which the columns follow each other
    places: Array  # of their centres
    values: Array
    low: Array  # the 95% band; NaN if a front has none
    high: Array
    name: str = ""  # if the user gave one


def courses(fit: Fit, scale: Scale = PIXELS) -> dict[int, Course]:
    """The position of each front, by its number."""
    found = {}
    sides = np.linalg.norm(scale.sides(np.reshape(fit.frame, (2, 2)).mean(axis=0)), axis=1)
    for front in fronts_of(fit, scale):
        along = "yx".index(str(front.values["axis"]))
        curve, places = fit.curves[front.curves[0]], columns.centres(fit, along)
        values, reach = columns.heights(curve.xy, along, places), np.full(len(places), np.nan)
        if curve.band is not None:
            low, high = (columns.heights(edge, along, places) for edge in curve.band)
            if (known := np.isfinite(high - low)).any():  # at a slanting end, one edge stops short
                reach = np.interp(places, places[known], abs(high - low)[known] / 2)
        lines = np.array([values, values - reach, values + reach]) * sides[1 - along]
        name = str(front.values.get("name", ""))
        found[front.number] = Course("xy"[along], places * sides[along], lines[0], lines[1], lines[2], name)
    return found


def apart(one: Course, other: Course) -> Course:
    """The two fronts' errors are taken as independent."""
    if one.axis != other.axis:
        raise InputError("These two fronts run different ways, so there is no thickness between them.")
    values, reach = abs(other.values - one.values), np.hypot(one.high - one.values, other.high - other.values)
    name = f"{one.name} and {other.name}" if one.name and other.name else ""
    return Course(one.axis, one.places, values, np.maximum(values - reach, 0), values + reach, name)


def chosen(found: Mapping[int, Course], first: int, second: int) -> Course:
    if first == second or not {first, second} <= found.keys():
        raise InputError(f"A thickness needs two different fronts of the {len(found)} that were found.")
    return apart(found[first], found[second])


def thickness(fit: Fit, first: int = 1, second: int = 2, scale: Scale = PIXELS) -> Course:
    """Between the fronts with these numbers in the measurements."""
    return chosen(courses(fit, scale), first, second)
