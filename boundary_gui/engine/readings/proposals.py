"""Many rough masks, of which a few may be what a person would draw."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base import Array
from ..geometry.blur import blur
from . import masks, paths
from .cues import Cue
from .regions import Regions
from .steps import corners

SCALES = ("fine", "coarse")
BANDS = {"across": ("below", "above"), "down": ("right", "left")}  # and the high sides of their two fronts
# Log-odds against a proposal, before looking at it. They were fitted with the judge's weights.
FRONT_CHARGE = 1.5  # a single front has been chosen for its step, unless a horizon was asked for
RANK_CHARGE = 1.5  # for each threshold away from Otsu's
RANKS = 2  # thresholds on each side of Otsu's
SPECK, BLURRED_SPECK = (
    1.25,
    4,
)  # cells that noise alone can fill, and more for each squared width of smoothing
BROAD = 0.03  # of the image: the least that a broad region covers
RING_WIDTH = 1.5  # cells of smoothing, enough for speckle


@dataclass(frozen=True, eq=False)
class Proposal:
    name: str
    cue: Cue
    high: Array  # on the grid: the side on which the cue is higher
    depth: Array  # how far each cell is from changing side, which places the outline between cells
    prior: float = 0  # log-odds, before looking at it
    ring: bool = False  # whether it was sought as one closed curve
    line: int = 0  # 1 or -1 if it follows a bright or a dark line; either side is then `high`

    @staticmethod
    def where(
        name: str, cue: Cue, excess: Array, prior: float = 0, ring: bool = False, line: int = 0
    ) -> Proposal:
        """Of the cells whose `excess` is positive."""
        return Proposal(name, cue, excess > 0, np.abs(excess), prior, ring, line)


def propose(cues: list[Cue], known: Array, geometry: str) -> Iterator[Proposal]:
    """Every cue's thresholds and fronts, and the rings of brightness, as far as the geometry allows them."""
    yield from _cuts(cues, known, geometry)
    if geometry != "outline":
        yield from _fronts(cues, corners(known), geometry)
    yield from (_lines if geometry == "horizon" else _rings)(cues[0], corners(known))


def _cuts(cues: list[Cue], known: Array, geometry: str) -> Iterator[Proposal]:
    cuts, specks = [], []
    for cue in cues:
        for scale, width in zip(SCALES, cue.scales.cuts):
            smooth = blur(cue.cells, width)
            for rank, level in masks.thresholds(smooth[known], RANKS).items():
                name = f"{cue.name} {scale} {rank:+d}"
                cuts.append(Proposal.where(name, cue, smooth - level, -RANK_CHARGE * abs(rank)))
                specks.append(SPECK + BLURRED_SPECK * width**2)
    if cuts:
        regions = Regions.of(np.array([cut.high for cut in cuts]))
        shapes = _shaped(regions.without(regions.length, np.array(specks)[regions.mask]), geometry)
        for k, cut in enumerate(cuts):
            yield from (replace(cut, name=cut.name + end, high=highs[k]) for end, highs in shapes.items())


def _shaped(regions: Regions, geometry: str) -> dict[str, Array]:
    """The ways to make masks fit the geometry, by the endings of their names."""
    if geometry == "outline":
        opposite = replace(regions, side=~regions.side)
        return {" high": regions.as_outlines().masks, " low": ~opposite.as_outlines().masks}
    broad = regions.without(regions.length, BROAD * np.prod(regions.shape[1:])).masks
    return {"": masks.as_fronts(broad)} if geometry == "horizon" else {"": regions.masks, " broad": broad}


def _fronts(cues: list[Cue], seen: Array, geometry: str) -> Iterator[Proposal]:
    """Single fronts and, where two opposite ones do not cross, the band between them."""
    sought = [(cue, scale, width) for cue in cues for scale, width in zip(SCALES, cue.scales.fronts)]
    found = paths.fronts(np.array([cue.steps(width) for cue, _, width in sought]) * seen)
    prior = 0 if geometry == "horizon" else -FRONT_CHARGE
    for k, (cue, scale, _) in enumerate(sought):
        for direction, fronts in found.items():
            yield Proposal.where(f"{cue.name} {scale} {direction}", cue, fronts[k], prior)
        for direction, sides in BANDS.items() if geometry != "horizon" else ():
            one, other = (found[side][k] for side in sides)
            gap = one + other  # the same all across the two fronts
            if gap.min() >= 0 or gap.max() <= 0:
                band = np.minimum(one, other) if gap.min() >= 0 else np.maximum(one, other)
                yield Proposal.where(f"{cue.name} {scale} band {direction}", cue, band)


def _lines(brightness: Cue, seen: Array) -> Iterator[Proposal]:
    found = paths.fronts(np.einsum("ii...->i...", brightness.lines)[None] * seen)
    for direction, (bright, dark) in BANDS.items():
        yield Proposal.where(f"bright line {direction}", brightness, found[bright][0], line=1)
        yield Proposal.where(f"dark line {direction}", brightness, -found[dark][0], line=-1)


def _rings(brightness: Cue, seen: Array) -> Iterator[Proposal]:
    found = paths.rings(brightness.steps(RING_WIDTH) * seen, brightness.lines * seen)
    yield Proposal.where("dark object", brightness, -found[0], ring=True)
    yield Proposal.where("bright object", brightness, found[1], ring=True)
    yield Proposal.where("bright ring", brightness, found[2], ring=True, line=1)
    yield Proposal.where("dark ring", brightness, found[3], ring=True, line=-1)
