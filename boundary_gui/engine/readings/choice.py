"""From an image to its few fair readings."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..base import Array
from ..geometry.surface import rim
from . import judge, plain
from .cells import Cells, blur
from .cues import across_line, cues_of
from .judge import Judgement
from .proposals import Proposal, propose

MOST = 4  # readings
PILOT, CROWD = "two levels", "crowd"  # the names of the two readings that are made on pixels, not on the grid
PILOT_PRIOR = 1.5  # log-odds for them: they have seen every pixel. Fitted with the judge's weights
SMALLEST = 24  # pixels a side, below which there is no clutter to judge a step against
FEWEST = 96 * 96  # pixels, below which long-tailed noise was taken for structure in simulations
MIXED = 0.1  # of a cell that lies on its rarer side, if an outline crosses it
# Shares of the cells that a mask's outline crosses, at which the grid shows it poorly, and not at all.
DETAILED, INTRICATE = 0.15, 0.4
LEAVING = 5.0  # log-odds against an outline that is not closed: as much as the judge gives for a ring
ROUNDING = 0.6  # cells of smoothing, that take the grid's corners off a mask
POOLED = 1.5  # cells by which pooling its grain may move an outline of texture
# Below this support, or above this share of gaps, a reading is in doubt. On real images, they best told the
# usable fits from the others.
SUPPORT, GAPS = 0.725, 0.35
FAINT = 1.3  # step below which the doubt is put down to the edge itself


@dataclass(frozen=True, eq=False)
class Interpretation:
    name: str  # asks for this reading again, of this image or of one like it
    mask: Array  # (rows, columns), true on the side where the cue is higher
    cue_name: str  # "brightness", "texture", "colour" or "line"
    cue: Array  # (rows, columns); it may hold anything where the pixels are not valid
    correlation: float  # the least distance, in pixels, at which the cue's values can be independent
    slack: float  # about how far the mask's outline may be off, in pixels
    doubt: str = ""  # one sentence, or none


def find_readings(
    planes: Array, valid: Array | None, geometry: str, pilot: Array | None, name: str | None = None
) -> list[Interpretation]:
    """Up to four distinct readings of (rows, columns, channels) planes, best first; none if all is noise.

    `pilot` is the bright side of a fit of two grey levels, if that found one. Where it plainly explains the
    image it is the only reading, at little cost. With a `name`, only that reading is given, if it exists.
    """
    valid = np.broadcast_to(True, planes.shape[:2]) if valid is None else valid
    given = _given(planes, valid, geometry, pilot)
    if name in (PILOT, CROWD) or min(valid.shape) < SMALLEST:
        return given
    if name:
        return _judged(planes, Cells(valid), geometry, [], name)
    high = given[0].mask if given else valid
    if plain.is_even(planes, valid, high):
        return given
    if plain.is_smooth(planes, valid, high):
        somewhere, all_along = plain.steps_up(planes, valid, high)
        if not (given and somewhere):
            return []
        if all_along:
            return given
    grid = Cells(valid)
    if not given and not _has_edges(planes, grid):
        return []
    readings = _judged(planes, grid, geometry, given)
    if given and (given[0].name == CROWD or _too_fine(planes, grid, high)):
        return [*given, *(reading for reading in readings if reading.name != given[0].name)][:MOST]
    return readings


def _given(planes: Array, valid: Array, geometry: str, pilot: Array | None) -> list[Interpretation]:
    """The pilot's reading or, if it took crowded objects for noise, theirs; or neither."""
    name, mask, slack = PILOT, pilot, 1.0
    if pilot is None and geometry not in ("horizon", "outline") and min(valid.shape) >= SMALLEST:
        name, mask, slack = CROWD, plain.crowd(planes, valid), 0.5
    if mask is None:
        return []
    grey = planes[..., 0] if planes.shape[2] == 1 else planes.mean(axis=2, dtype=np.float32)
    return [Interpretation(name, mask, "brightness", grey, 1, slack)]


def _has_edges(planes: Array, grid: Cells) -> bool:
    return int(np.count_nonzero(grid.valid)) >= FEWEST and any(
        plain.has_edges(grid.mean(channel), grid.known) for channel in np.moveaxis(planes, 2, 0)
    )


def _judged(
    planes: Array, grid: Cells, geometry: str, given: list[Interpretation], name: str | None = None
) -> list[Interpretation]:
    cues = cues_of(np.where(grid.valid[..., None], planes, 0), grid)
    proposals = [Proposal(one.name, cues[0], grid.mean(one.mask) > 0.5, PILOT_PRIOR) for one in given]
    proposals += propose(cues, grid.known, geometry)
    if geometry == "outline":
        proposals = [replace(one, prior=one.prior - LEAVING * _leaves(one.high)) for one in proposals]
    verdicts = judge.examine((one for one in proposals if name in (None, one.name)), cues, grid.known)
    verdicts = judge.ranked(verdicts, grid.known, MOST)
    return [_reading(verdict, grid, {one.name: one.mask for one in given}) for verdict in verdicts]


def _leaves(high: Array) -> bool:
    """Whether a mask's outline meets the frame."""
    return bool(0 < rim(high).mean() < 1)


def _too_fine(planes: Array, grid: Cells, high: Array) -> bool:
    """Whether a mask has more detail than the grid can judge, so that it stands on its own evidence."""
    shares = grid.mean(high)[grid.known]
    crossed = np.mean(np.minimum(shares, 1 - shares) > MIXED)
    if crossed > INTRICATE:
        return True
    return bool(crossed > DETAILED and plain.explained(planes, grid.valid, high) > plain.TWO_LEVELS)


def _reading(verdict: Judgement, grid: Cells, given: dict[str, Array]) -> Interpretation:
    proposal = verdict.proposal
    mask = grid.spread(blur(proposal.high, ROUNDING)) > 0.5
    if (detailed := given.get(proposal.name)) is not None:  # it keeps its detail, but for dropped regions
        dropped = proposal.high != (grid.mean(detailed) > 0.5)
        mask = np.where(grid.spread(blur(dropped, 1)) > 0, mask, detailed)
    cue = across_line(proposal.cue, grid, proposal.high, proposal.line) if proposal.line else proposal.cue
    slack = max(grid.side * (POOLED if cue.name == "texture" else 0.5), 1)
    return Interpretation(proposal.name, mask, cue.name, cue.pixels, cue.correlation, slack, _doubt(verdict))


def _doubt(verdict: Judgement) -> str:
    if verdict.gaps > GAPS:
        return f"Along {verdict.gaps:.0%} of this boundary the two sides hardly differ."
    if verdict.support >= SUPPORT or verdict.step >= judge.CLEAR:
        return ""
    if verdict.step < FAINT:
        return "This boundary stands out little from the other edges in the image."
    return "Another reading of this image may be the one that you mean."
