"""From an image to its few fair readings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..base import Array
from ..geometry.surface import rim
from . import judge, not_noise
from .cells import Cells, grey_of, grown
from .cues import across_line, cues_of
from .judge import Judgement
from .plain import Sides
from .proposals import Proposal, propose

MOST = 4  # readings
PILOT, CROWD = "two levels", "crowd"  # the names of the two readings that are made on pixels, not on the grid
PILOT_PRIOR = 2.5  # log-odds for them: they have seen every pixel. Fitted with the judge's weights
SMALLEST = 24  # pixels a side, below which there is no clutter to judge a step against
MIXED = 0.1  # of a cell that lies on its rarer side, if an outline crosses it
# Shares of the cells that a mask's outline crosses, at which a grid shows it poorly, and not at all.
DETAILED, INTRICATE = 0.15, 0.4
LEAVING = 5.0  # log-odds against an outline that is not closed: about what the judge gives for a ring
SLACK, POOLED = 0.25, 0.75  # cells by which an outline may be off; pooling its grain moves one of texture


@dataclass(frozen=True, eq=False)
class Interpretation:
    """Its arrays have the image's (rows, columns), and are made when first asked for."""

    name: str  # asks for this reading again, of this image or of one like it
    cue_name: str  # "brightness", "texture", "colour" or "line"
    correlation: float  # the least distance, in pixels, at which the cue's values can be independent
    slack: float  # about how far the mask's outline may be off, in pixels
    doubt: str  # one sentence, or none
    _mask: Callable[[], Array]
    _cue: Callable[[], Array]

    @cached_property
    def mask(self) -> Array:
        """True on the side where the cue is higher."""
        return self._mask()

    @cached_property
    def cue(self) -> Array:
        """It may hold anything where the pixels are not valid."""
        return self._cue()


def find_readings(
    planes: Array, valid: Array | None, geometry: str, pilot: Array | None, name: str | None = None
) -> list[Interpretation]:
    """Up to four distinct readings of (rows, columns, channels) planes, best first; none if all is noise.

    `pilot` is the bright side of a fit of two grey levels, if that found one. Where it plainly explains the
    image it is the only reading, at little cost. With a `name`, only that reading is given, if it exists.
    """
    grid = Cells.over(np.broadcast_to(True, planes.shape[:2]) if valid is None else valid)
    given = _given(planes, grid.valid, geometry, pilot)
    only_given = [given] if given else []
    if name in (PILOT, CROWD) or min(grid.valid.shape) < SMALLEST:
        return only_given
    if name:
        return [_reading(verdict, grid) for verdict in _contest(planes, grid, geometry, name=name)]
    sides = Sides(planes, grid.valid, given.mask if given else grid.valid)
    if sides.are_even():
        return only_given
    if sides.are_smooth():
        somewhere, all_along = sides.step()
        if not (given and somewhere):
            return []
        if all_along:
            return only_given
    if given:
        return _beside(given, sides, planes, grid, geometry)
    if not not_noise.has_structure(planes, grid.valid):
        return []
    return [_reading(verdict, grid) for verdict in _contest(planes, grid, geometry)]


def _given(planes: Array, valid: Array, geometry: str, pilot: Array | None) -> Interpretation | None:
    """The pilot's reading or, if it took crowded objects for noise, theirs; or neither."""
    name, mask, slack = PILOT, pilot, 1.0
    if pilot is None and geometry not in ("horizon", "outline") and min(valid.shape) >= SMALLEST:
        name, mask, slack = CROWD, not_noise.crowd(planes, valid), 0.5
    if mask is None:
        return None
    return Interpretation(
        name, "brightness", 1, slack, "", partial(np.asarray, mask), partial(grey_of, planes)
    )


def _beside(
    given: Interpretation, sides: Sides, planes: Array, grid: Cells, geometry: str
) -> list[Interpretation]:
    """The readings, of which the given one is a contender. It comes first if the grid cannot show it,
    or shows it poorly and finds nothing but patches.
    """
    shares = grid.mean(given.mask)
    verdicts = _contest(planes, grid, geometry, (given.name, shares))
    readings = [_reading(verdict, grid) for verdict in verdicts]
    others = [reading for reading in readings if reading.name != given.name][: MOST - 1]
    detailed = _crossed(shares, grid) > DETAILED
    beaten = not readings or readings[0].name != given.name
    if given.name == CROWD or (detailed and _too_fine(sides, given.mask, grid)):
        return [given, *others]
    # The judge takes the middle of a wide edge for a ramp, and its two ends for edges.
    if beaten and not detailed and sides.have_wide_edge():
        return [given, *others]
    if beaten and detailed and readings and verdicts[0].patchy:
        return [replace(given, doubt="" if sides.are_two_levels() else judge.INTRICATE_DOUBT), *others]
    for k, verdict in enumerate(verdicts):
        if verdict.proposal.name == given.name:
            mask = partial(_detailed, given.mask, shares > 0.5, verdict.proposal.high.copy(), grid)
            readings[k] = replace(readings[k], _mask=mask)
    return readings


def _too_fine(sides: Sides, high: Array, grid: Cells) -> bool:
    """Whether a mask has more detail than the grid can judge, so that it stands on its own evidence."""
    halves = Cells.over(grid.valid, split=2)
    crossed = _crossed(halves.mean(high), halves)
    return crossed > INTRICATE or (crossed > DETAILED and sides.are_two_levels())


def _crossed(shares: Array, grid: Cells) -> float:
    """The share of the cells that a mask's outline crosses, from how much of each the mask covers."""
    return float(np.mean(np.minimum(shares, 1 - shares)[grid.known] > MIXED))


def _contest(
    planes: Array, grid: Cells, geometry: str, given: tuple[str, Array] | None = None, name: str | None = None
) -> list[Judgement]:
    """The best proposals, or that of one `name`. One may be `given`, as its name and cells' bright shares."""
    cues = cues_of(planes, grid)
    proposals = [Proposal.where(given[0], cues[0], given[1] - 0.5, PILOT_PRIOR)] if given else []
    proposals += [one for one in propose(cues, grid.known, geometry) if name in (None, one.name)]
    if geometry == "outline":
        proposals = [replace(one, prior=one.prior - LEAVING * _leaves(one.high)) for one in proposals]
    return judge.best(proposals, cues, grid.known, MOST)


def _leaves(high: Array) -> bool:
    """Whether a mask's outline meets the frame."""
    return bool(0 < rim(high).mean() < 1)


def _reading(verdict: Judgement, grid: Cells) -> Interpretation:
    proposal = verdict.proposal
    cue = across_line(proposal.cue, grid, proposal.high, proposal.line) if proposal.line else proposal.cue
    slack = max(grid.side * (POOLED if cue.name == "texture" else SLACK), 1)
    mask = partial(grid.above, (proposal.high - 0.5) * proposal.depth)
    return Interpretation(proposal.name, cue.name, cue.correlation, slack, verdict.doubt, mask, cue.pixels)


def _detailed(mask: Array, before: Array, after: Array, grid: Cells) -> Array:
    """A mask of pixels, less the regions that the judge has dropped from its cells."""
    if np.array_equal(before, after):
        return mask
    return np.where(grid.above(grown(before != after)), grid.above(after - 0.5), mask)
