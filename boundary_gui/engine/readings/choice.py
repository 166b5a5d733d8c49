"""From an image to its few fair readings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from . import judge, plain
from .cells import Cells, blur
from .cues import across_line, cues_of
from .judge import Verdict
from .proposals import Proposal, propose

MOST = 4  # readings
PILOT, CROWD = "pilot", "crowd"  # the names of the two readings that are made on pixels, not on the grid
PILOT_PRIOR = 1.5  # log-odds for them: they have seen every pixel. Fitted with the judge's weights
SMALLEST = 24  # pixels a side, below which there is no clutter to judge a step against
# Shares of the cells that a mask's outline crosses, at which the grid shows it poorly, and not at all.
DETAILED, INTRICATE = 0.15, 0.4
TWO_LEVELS = 0.8  # share of the variance that a detailed mask must explain to need no judging, as pores do
ROUNDING = 0.6  # cells of smoothing, that take the grid's corners off a mask
# Below these a reading is in doubt. On real images, they best told the usable fits from the others.
SUPPORT, FAINT = 0.65, 1.3


@dataclass(frozen=True, eq=False)
class Reading:
    name: str  # asks for this reading again, of this image or of one like it
    mask: Array  # (rows, columns), true on the side where the cue is higher
    cue_name: str  # "brightness", "texture", "colour" or "line"
    cue: Array  # (rows, columns); it may hold anything where the pixels are not valid
    correlation: float  # the least distance, in pixels, at which the cue's values can be independent
    slack: float  # about how far the mask's outline may be off, in pixels
    doubt: str = ""  # one sentence, or none


def find_readings(
    planes: Array, valid: Array | None, geometry: str, pilot: Array | None, name: str | None = None
) -> list[Reading]:
    """Up to four distinct readings of (rows, columns, channels) planes, best first; none if all is noise.

    `pilot` is the bright side of a fit of two grey levels, if that found one. Where it plainly explains the
    image it is the only reading, at little cost. With a `name`, only that reading is given, if it exists.
    """
    valid = np.ones(planes.shape[:2], bool) if valid is None else valid
    small = min(valid.shape) < SMALLEST
    given = {PILOT: pilot} if pilot is not None else {}
    if not given and not small and geometry not in ("horizon", "outline"):
        given = {} if (crowd := plain.crowd(planes, valid)) is None else {CROWD: crowd}
    as_given = [_as_given(planes, *entry) for entry in given.items()]
    if small or name in (PILOT, CROWD):
        return as_given
    high = next(iter(given.values()), valid)
    if not name and plain.is_even(planes, valid, high):
        return as_given
    if not name and plain.is_smooth(planes, valid, high):
        return [reading for reading in as_given if plain.has_step(planes, valid, reading.mask)]

    grid = Cells(valid)
    cues = cues_of(np.where(valid[..., None], planes, 0), grid)
    levels = [cue.cells for cue in cues if cue.name != "texture"]
    if not name and not given and not any(plain.has_edges(cells, grid.known) for cells in levels):
        return []
    proposals = [Proposal(key, cues[0], grid.mean(mask) > 0.5, PILOT_PRIOR) for key, mask in given.items()]
    proposals += propose(cues, grid.known, geometry)
    proposals = [judge.without_ramps(one, grid.known) for one in proposals if name in (None, one.name)]
    verdicts = judge.ranked(judge.examine(proposals, cues, grid.known), grid.known, MOST)
    global LAST
    LAST = verdicts
    readings = [_reading(verdict, grid, given) for verdict in verdicts]
    if not name and given and (CROWD in given or _too_fine(planes, grid, high)):
        return [*as_given, *(reading for reading in readings if reading.name not in given)][:MOST]
    return readings


def _too_fine(planes: Array, grid: Cells, high: Array) -> bool:
    """Whether a mask has more detail than the grid can judge, so that it stands on its own evidence."""
    crossed = np.mean(np.abs(grid.mean(high)[grid.known] - 0.5) < 0.4)
    global FINE
    FINE = crossed, plain.explained(planes, grid.valid, high)
    return bool(
        crossed > INTRICATE or (crossed > DETAILED and plain.explained(planes, grid.valid, high) > TWO_LEVELS)
    )


def _as_given(planes: Array, name: str, mask: Array) -> Reading:
    grey = planes[..., 0] if planes.shape[2] == 1 else planes.mean(axis=2, dtype=np.float32)
    return Reading(name, mask, "brightness", grey, 1, 1 if name == PILOT else 0.5)


def _reading(verdict: Verdict, grid: Cells, given: dict[str, Array]) -> Reading:
    proposal = verdict.proposal
    mask = grid.spread(blur(proposal.high, ROUNDING)) > 0.5
    if (detailed := given.get(proposal.name)) is not None:
        dropped = proposal.high != (grid.mean(detailed) > 0.5)
        mask = np.where(grid.spread(blur(dropped, 1)) > 0, mask, detailed)
    cue = across_line(proposal.cue, grid, proposal.high, proposal.line) if proposal.line else proposal.cue
    slack = max(grid.side / 2, 1)
    return Reading(proposal.name, mask, cue.name, cue.pixels, cue.correlation, slack, _doubt(verdict))


def _doubt(verdict: Verdict) -> str:
    if verdict.gaps > judge.GAPS:
        return f"Along {verdict.gaps:.0%} of this boundary the two sides hardly differ."
    if verdict.step < FAINT:
        return "This boundary stands out little from the other edges in the image."
    if verdict.support < SUPPORT:
        return "Another reading of this image is about as likely."
    return ""
