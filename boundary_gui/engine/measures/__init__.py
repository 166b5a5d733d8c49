"""Sizes of regions, fronts and the gaps between fronts, in real units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..result import Fit
from .intensity import Image
from .parts import enclosed, fronts_along
from .ruler import Ruler, Values
from .scale import PIXELS, Scale

__all__ = ["PIXELS", "Measurement", "Scale", "measure"]

FINEST = 0.01  # pixels: the least roughness that any image is taken to resolve
UNRESOLVED = "The roughness is an upper limit: the fit resolves none."
SATURATED = "One side is saturated, so the edge may lie further into it."


@dataclass(frozen=True)
class Measurement:
    kind: str  # "gap", "front" or "region"
    number: int  # among those of its kind, from 1
    curves: tuple[int, ...]  # which of the fit's curves it measures
    values: Values  # `NAME_low` and `NAME_high` are the 95% interval of `NAME`, if the curves have a band


def measure(fit: Fit, scale: Scale = PIXELS, image: Image | None = None) -> list[Measurement]:
    """The gaps, then the fronts, both in order of position, then the regions."""
    ruler = Ruler(fit, scale, image)
    rows = _gaps_and_fronts(ruler) + [
        Measurement("region", number, tuple(region.curves), ruler.region(region))
        for number, region in enclosed(fit).items()
    ]
    rows = _named(rows, fit.settings.names)
    return [
        _warned(row, SATURATED) if any(fit.curves[k].saturated for k in row.curves) else row for row in rows
    ]


def _gaps_and_fronts(ruler: Ruler) -> list[Measurement]:
    gaps: list[Measurement] = []
    fronts: list[Measurement] = []
    for along, group in enumerate(fronts_along(ruler.fit)):
        measured = [(k, values) for k in group if (values := ruler.front(k, along))]
        measured.sort(key=lambda pair: pair[1]["position"])
        for k, values in measured:
            fronts.append(Measurement("front", len(fronts) + 1, (k,), _resolved(ruler, k, values)))
        for (j, _), (k, _) in pairwise(measured):
            if values := ruler.gap(j, k, along):
                gaps.append(Measurement("gap", len(gaps) + 1, (j, k), values))
    return [*gaps, *fronts]


def _named(rows: list[Measurement], names: Sequence[str]) -> list[Measurement]:
    """A layer is named after its two fronts. With a front more or less, names would slip, so none is used."""
    fronts = [row for row in rows if row.kind == "front"]
    if not any(names):
        return rows
    if len(names) != len(fronts):
        caveat = f"The names are not used: {len(names)} given, {len(fronts)} needed."
        return [_warned(row, caveat) if row.kind == "front" else row for row in rows]
    known = {("front", *front.curves): name for front, name in zip(fronts, names)}
    for (j, one), (k, other) in pairwise(zip(fronts, names)):
        layer = f"{one or f'front {j.number}'} to {other or f'front {k.number}'}" if one or other else ""
        known |= {(kind, *sorted(j.curves + k.curves)): layer for kind in ("gap", "region")}
    found = (known.get((row.kind, *sorted(row.curves))) for row in rows)
    return [
        replace(row, values={"name": name, **row.values}) if name else row for row, name in zip(rows, found)
    ]


def fronts_of(fit: Fit, scale: Scale = PIXELS) -> list[Measurement]:
    rows = _named(_gaps_and_fronts(Ruler(fit, scale)), fit.settings.names)
    return [row for row in rows if row.kind == "front"]


def _resolved(ruler: Ruler, k: int, values: Values) -> Values:
    """A roughness that would fit inside the band is not measured, and the band's reach is given instead."""
    band, scale = ruler.fit.curves[k].band, ruler.scale
    reach = 0 if band is None else float(np.median(np.hypot(*(band[1] - band[0]).T))) / 2
    least = max(reach, FINEST) * (scale.y if values["axis"] == "y" else scale.x)
    if float(values["roughness"]) >= least:
        return values
    return values | {"roughness": least, "caveat": UNRESOLVED}


def _warned(row: Measurement, caveat: str) -> Measurement:
    return replace(row, values=row.values | {"caveat": f"{row.values.get('caveat', '')} {caveat}".strip()})
