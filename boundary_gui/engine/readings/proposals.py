"""Many rough masks, of which a few may be what a person would draw."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base import Array
from . import masks, paths
from .cells import blur
from .cues import Cue
from .steps import steps

SCALES = ("fine", "coarse")
RANKS = 2  # thresholds on each side of Otsu's
RANK_CHARGE = 0.75  # log-odds against each; fits to real images gave 0.7 to 1
SPECK = 4  # cells, and as many again for each squared width of smoothing, that noise alone can fill
BROAD = 0.03  # of the image: the least that a broad region covers
RING_WIDTH = 3.0  # cells of smoothing, enough for speckle


@dataclass(frozen=True, eq=False)
class Proposal:
    name: str
    cue: Cue
    high: Array  # on the grid: the side on which the cue is higher
    prior: float = 0  # log-odds, before looking at it
    ring: bool = False  # whether it was sought as one closed curve
    line: int = 0  # 1 or -1 if it follows a bright or a dark line; either side is then `high`


def propose(cues: list[Cue], known: Array, geometry: str) -> Iterator[Proposal]:
    """Every cue's thresholds and fronts, and the rings of brightness, as far as the geometry allows them."""
    for cue in cues:
        yield from _cuts(cue, known, geometry)
        if geometry != "outline":
            yield from _fronts(cue, known, geometry)
    yield from _lines(cues[0], known) if geometry == "horizon" else _rings(cues[0], known)


def _fronts(cue: Cue, known: Array, geometry: str) -> Iterator[Proposal]:
    """Single fronts and, where two opposite ones do not cross, the band between them."""
    for scale, width in zip(SCALES, cue.fronts):
        found = paths.fronts(steps(cue.cells, width) * known)
        for direction, high in found.items():
            yield Proposal(f"{cue.name} {scale} {direction}", cue, high)
        for direction, one, other in (("across", "below", "above"), ("down", "right", "left")):
            both, either = found[one] & found[other], found[one] | found[other]
            if geometry != "horizon" and (either.all() or not both.any()):
                yield Proposal(f"{cue.name} {scale} band {direction}", cue, both if either.all() else either)


def _lines(brightness: Cue, known: Array) -> Iterator[Proposal]:
    found = paths.fronts(np.einsum("ii...->i...", brightness.lines) * known)
    yield Proposal("bright line across", brightness, found["below"], line=1)
    yield Proposal("dark line across", brightness, ~found["above"], line=-1)
    yield Proposal("bright line down", brightness, found["right"], line=1)
    yield Proposal("dark line down", brightness, ~found["left"], line=-1)


def _rings(brightness: Cue, known: Array) -> Iterator[Proposal]:
    dark, bright = paths.rings(steps(brightness.cells, RING_WIDTH), known)
    yield Proposal("dark object", brightness, ~dark, ring=True)
    yield Proposal("bright object", brightness, bright, ring=True)
    bright, dark = paths.rings(brightness.lines, known)
    yield Proposal("bright ring", brightness, bright, ring=True, line=1)
    yield Proposal("dark ring", brightness, dark, ring=True, line=-1)


def _cuts(cue: Cue, known: Array, geometry: str) -> Iterator[Proposal]:
    for scale, width in zip(SCALES, cue.smoothings):
        smooth = blur(cue.cells, width)
        for rank, cut in masks.thresholds(smooth[known], RANKS).items():
            name, prior = f"{cue.name} {scale} {rank:+d}", -RANK_CHARGE * abs(rank)
            high = masks.without_specks(smooth > cut, SPECK * (1 + width**2))
            broad = masks.without_specks(high, BROAD * high.size)
            if geometry == "horizon":
                yield Proposal(name, cue, masks.as_front(broad), prior)
            elif geometry == "outline":
                yield Proposal(f"{name} high", cue, masks.as_outline(high), prior)
                yield Proposal(f"{name} low", cue, ~masks.as_outline(~high), prior)
            else:
                yield Proposal(name, cue, high, prior)
                yield Proposal(f"{name} broad", cue, broad, prior)
