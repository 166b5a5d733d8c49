"""The object's outlines, sorted into separate regions with their holes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import planar
from ..base import Array
from ..result import Fit


@dataclass(frozen=True, eq=False)
class Region:
    rings: list[Array]  # its shell, of positive area, then its holes, of negative
    curves: list[int]  # which of the fit's curves bound it
    bright: bool


def regions(fit: Fit) -> list[Region]:
    """The object's regions, the largest first."""
    rings = fit.object_rings
    areas = np.array([planar.area(ring) for ring in rings])
    curves = _curves_of(fit, rings)
    holes = np.flatnonzero(areas < 0)
    x, y = np.array([rings[k][:2].mean(axis=0) for k in holes]).reshape(-1, 2).T
    found = []
    for k in sorted(
        np.flatnonzero(areas > 0), key=areas.__getitem__
    ):  # a hole's shell is the least around it
        own = [k]
        if len(holes):
            (x0, y0), (x1, y1) = rings[k].min(axis=0), rings[k].max(axis=0)
            inside = (x >= x0) & (x <= x1) & (y >= y0) & (y <= y1) & (-areas[holes] < areas[k])
            if inside.any():
                inside[inside] = planar.contains([rings[k]], fit.frame, x[inside], y[inside])
                own += holes[inside].tolist()
                holes, x, y = holes[~inside], x[~inside], y[~inside]
        region = Region([rings[j] for j in own], sorted(c for j in own for c in curves[j]), fit.bright)
        found.append((areas[own].sum(), region))
    # Of two traced loops, one may hold a bright object and the other a dark one.
    found += [(-areas[k], Region([rings[k][::-1]], curves[k], not fit.bright)) for k in holes]
    return [region for _, region in sorted(found, key=lambda pair: -pair[0])]


def _curves_of(fit: Fit, rings: list[Array]) -> list[list[int]]:
    """For each ring, the curves that it is made of."""
    # `planar.rings` gives the frame first if it is a shell, then the closed curves, then the joined ones.
    closed = [k for k, curve in enumerate(fit.curves) if planar.is_closed(curve.xy)]
    marks = {
        complex(*c.xy[len(c.xy) // 2]): k for k, c in enumerate(fit.curves) if not planar.is_closed(c.xy)
    }
    if not marks:
        return [[] for _ in rings[len(closed) :]] + [[k] for k in closed]
    joined = [marks.keys() & (ring @ (1, 1j)).tolist() for ring in rings[len(closed) :]]
    return [[k] for k in closed] + [[marks[mark] for mark in own] for own in joined]
