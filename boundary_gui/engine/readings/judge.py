"""Which proposals are the likeliest to be meant.

A proposal's merit is its log-odds. It rises with the step across every stretch of its outline, with how
much its two sides say about the look of the image, and with how well they part its middle from its edges. The
weights were fitted to 66 real images of 12 kinds, each in four crops, and rounded.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage, sparse, special

from ..base import TINY, Array
from ..geometry.blur import blur
from ..geometry.surface import rim
from .cues import Cue
from .outlines import Outlines
from .proposals import BROAD, Proposal
from .regions import Regions
from .steps import abruptness, corners, inflow

STEP_WEIGHT = 20.0  # of the mean logarithm of the step
INFORMATION_WEIGHT = 2.75  # of the logarithm of the information
FRAMING_WEIGHT = 3.5  # of the framing: people put what they mean in the middle
RAGGED_WEIGHT = 0.5  # against the logarithm of the raggedness
OBJECT_WEIGHT = 4.0  # for outlining the best ring: an object in clutter says little of the whole image
CLEAR = 2.5  # step beyond which an edge is no likelier, or the brightest objects would hide the rest
STEP_FLOOR = 0.3  # added to a stretch's step, so that no one stretch decides
INFORMATION_FLOOR = 0.01  # nats, likewise
EDGE_WIDTH = 1.0  # cells of smoothing at which a step is told from a ramp
LOOK_WIDTH = 0.5  # and before the look of a cell is read
LEVELS = 8  # into which each cue is sorted, to describe that look
LEAVES = 0.15  # share of the frame that a ring may run along, and still be an object
COLLAR = 3  # cells round a ring
OUTLINED = (0.4, 0.7)  # a mask's contrast between a ring and its collar: from not outlining it, to doing so
BOLD, WARY = 1.0, 1.4  # temperatures of the merits: to pick the first, and its rivals
DIFFERENT = 0.6  # share of the smaller side in dispute, at which a mask is simply another reading
DISTINCT = 0.15  # and at which it is worth showing as one
WEAK, FAINT = 0.8, 1.2  # the step that clutter gives any curve, and that of a faint edge
WHOLE = 0.25  # share of an outline that may be weak, if it is to be offered as another reading
# The limits of doubt are those that best told the usable fits of the same images from the others.
GAPS = 0.4  # share of an outline that is weak
LEAD, RIVAL = 2.0, 0.4  # of its merit, over that of any mask with this share in dispute
RAGGED = 4.0  # length over the root of the smaller side's area: 3.5 for a disc
SCATTERED = 8.0  # and that of five discs
CRISP = 2.0  # step that excuses a ragged outline

INTRICATE_DOUBT = "This boundary is intricate, and stands out little from the other edges in the image."


@dataclass(frozen=True, eq=False)
class Judgement:
    proposal: Proposal  # less its ramps
    doubt: str  # one sentence, or none
    patchy: (
        bool  # whether it is not crisp, and small or scattered, as any pattern too fine for the grid gives
    )


def best(proposals: list[Proposal], cues: list[Cue], known: Array, most: int) -> list[Judgement]:
    """The likeliest proposal and its fairest rivals, of those that have an outline without their ramps."""
    if not proposals:
        return []
    seen = corners(known)
    highs = _without_ramps(proposals, cues, seen)
    figures = _along_outlines(proposals, highs, seen)
    if not len(kept := np.flatnonzero(figures[0])):
        return []
    proposals, (length, step, gaps) = [replace(proposals[k], high=highs[k]) for k in kept], figures[:, kept]
    # From here on, a mask is its smaller side: (cells, masks).
    sides = np.array([one.high[known] for one in proposals])
    sides ^= 2 * np.count_nonzero(sides, axis=1, keepdims=True) > sides.shape[1]
    sides = sides.T.astype(np.float32, "C")
    overlap = sides.T @ sides
    raggedness = length / np.sqrt(overlap.diagonal())
    merits = (
        STEP_WEIGHT * np.log(np.minimum(step, CLEAR))
        + INFORMATION_WEIGHT * np.log(_information(_looks(cues, known), sides) + INFORMATION_FLOOR)
        - RAGGED_WEIGHT * np.log(raggedness)
        + np.array([one.prior for one in proposals])
    )
    framing = _inherited(_framing(sides, overlap.diagonal(), known), step, overlap)
    merits += OBJECT_WEIGHT * _outlining(proposals, merits, step) + FRAMING_WEIGHT * framing
    disputes = _disputes(overlap, len(sides))
    chosen = _ranked(merits, disputes, gaps <= WHOLE, most)
    lead = merits - np.where(disputes > RIVAL, merits, -np.inf).max(axis=1)
    patchy = (step < CRISP) & ((raggedness > SCATTERED) | (overlap.diagonal() < BROAD * len(sides)))
    return [
        Judgement(proposals[k], _doubt(step[k], gaps[k], raggedness[k], lead[k]), patchy[k]) for k in chosen
    ]


def _ranked(merits: Array, disputes: Array, whole: Array, most: int) -> list[int]:
    """Distinct masks, each of which most lowers the expected error of the best so far.

    So the first is the one that the likely masks agree with, which moves less than the very likeliest.
    """
    bold, wary = special.softmax(merits / BOLD), special.softmax(merits / WARY)
    losses = np.minimum(disputes / DIFFERENT, 1)
    left, least = np.ones(len(merits), bool), np.ones(len(merits))
    chosen: list[int] = []
    while left.any() and len(chosen) < most:
        expected = np.minimum(losses, least) @ (wary if chosen else bold)
        chosen.append(int(np.where(left, expected, np.inf).argmin()))
        least = np.minimum(least, losses[chosen[-1]])
        left &= (disputes[chosen[-1]] > DISTINCT) & whole
    return chosen


def _doubt(step: float, gaps: float, raggedness: float, lead: float) -> str:
    if gaps > GAPS:
        return f"Along {gaps:.0%} of this boundary the two sides hardly differ."
    if lead < LEAD:
        return "Another reading of this image may be the one that you mean."
    if raggedness > RAGGED and step < CRISP:
        return INTRICATE_DOUBT
    return ""


def _without_ramps(proposals: list[Proposal], cues: list[Cue], seen: Array) -> Array:
    """The masks, less each region along whose outline the cue only slopes, as in a glow or a clear sky."""
    inflows = np.array([inflow(abruptness(cue.cells, EDGE_WIDTH) * seen) for cue in cues])
    regions = Regions.of(np.array([one.high for one in proposals]))
    rise = regions.sums(inflows, np.array([cues.index(one.cue) for one in proposals]))
    rise *= np.array([not one.line for one in proposals])[regions.mask]
    return regions.without(np.array([-rise, rise]), 0).masks


def _along_outlines(proposals: list[Proposal], highs: Array, seen: Array) -> Array:
    """(3, masks): each outline's length, the geometric mean of its step, and the share of it that is weak."""
    totals, kinds = np.zeros((3, len(proposals))), [(one.cue, bool(one.line)) for one in proposals]
    for cue, line in dict.fromkeys(kinds):
        own = [k for k, kind in enumerate(kinds) if kind == (cue, line)]
        outlines = Outlines.of(highs[own], seen)
        rises = (
            [outlines.bend(cue.lines)] if line else [outlines.across(cue.steps(w)) for w in cue.scales.steps]
        )
        # A stretch's step is the root mean square over the widths, where it goes the way of the whole.
        agreeing = [np.maximum(rise * np.sign(outlines.totals(rise))[outlines.mask], 0) for rise in rises]
        step = np.sqrt(np.square(agreeing).mean(axis=0))
        totals[:, own] = [outlines.totals(values) for values in (1, np.log(step + STEP_FLOOR), step < WEAK)]
    log_step, gaps = totals[1:] / (totals[0] + TINY)
    return np.array([totals[0], np.exp(log_step), gaps])


def _outlining(proposals: list[Proposal], merits: Array, step: Array) -> Array:
    """From 0 to 1, how far each outlines the best ring, if that has a step.

    Whatever does so shares the ring's due, or one object would beat that object and its like.
    """
    rings = [
        k for k, one in enumerate(proposals) if one.ring and abs(rim(one.high).mean() - 0.5) > 0.5 - LEAVES
    ]
    if not rings:
        return np.zeros(len(proposals))
    pick = max(rings, key=merits.__getitem__)
    ring = proposals[pick].high
    inside = ring ^ (rim(ring).mean() > 0.5)
    collar = ~inside & (ndimage.distance_transform_edt(~inside) <= COLLAR)
    highs = np.array([one.high.ravel() for one in proposals]).T
    contrast = highs[inside.ravel()].mean(axis=0) - highs[collar.ravel()].mean(axis=0)
    real = np.interp(step[pick], (WEAK, FAINT), (0, 1))
    return np.asarray(real * np.interp(np.abs(contrast), OUTLINED, (0, 1)))


def _framing(sides: Array, area: Array, known: Array) -> Array:
    """The deviations by which each mask's inner side lies nearer to the centre than cells do on average."""
    y, x = (np.linspace(-1, 1, n, dtype=np.float32) ** 2 for n in known.shape)
    radii = np.sqrt(y[:, None] + x)[known]
    outwards = (radii - radii.mean()) / (radii.std() or 1) @ sides
    return np.asarray(np.maximum(-outwards / area, outwards / (len(sides) - area)))


def _inherited(framing: Array, step: Array, overlap: Array) -> Array:
    """A clear mask is framed as well as any crisp one within it, or a central object would beat its like."""
    inner = overlap.diagonal()
    within = (2 * overlap > inner) & (inner <= inner[:, None]) & (step > CRISP)
    gain = np.where(within, framing - framing[:, None], 0).max(axis=1)
    return np.asarray(framing + np.interp(step, (CRISP, CLEAR), (0, 1)) * gain.clip(0))


def _looks(cues: list[Cue], known: Array) -> Array:
    """For each known cell, one number for its levels in all the cues."""
    looks = np.zeros(np.count_nonzero(known), int)
    for cue in cues:
        values = blur(cue.cells, LOOK_WIDTH)[known]
        cuts = np.sort(values)[np.arange(1, LEVELS) * len(values) // LEVELS]
        looks = looks * LEVELS + (values > cuts[:, None]).sum(axis=0, dtype=np.uint8)
    return looks


def _information(looks: Array, sides: Array) -> Array:
    """For each mask, the mutual information of a cell's look and its side, in nats."""

    def entropy(high: Array, total: Array | int) -> Array:
        return np.asarray(-sum(part * np.log(np.maximum(part, 1) / total) for part in (high, total - high)))

    count, totals = len(looks), np.bincount(looks).astype(np.float32)
    by_look = sparse.csc_array((np.ones(count, np.float32), looks, np.arange(count + 1)))
    high = (by_look @ sides)[totals > 0]
    left = entropy(high, totals[totals > 0, None]).sum(axis=0)
    return np.asarray((entropy(high.sum(axis=0), count) - left) / count)


def _disputes(overlap: Array, cells: int) -> Array:
    """For each two masks, the cells on which they differ, over the larger of their smaller sides."""
    area = overlap.diagonal()
    differing = area[:, None] + area - 2 * overlap
    return np.asarray(np.minimum(differing, cells - differing) / np.maximum.outer(area, area))
