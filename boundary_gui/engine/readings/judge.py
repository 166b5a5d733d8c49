"""Which proposals are the likeliest to be meant.

A proposal's merit is its log-odds. It rises with the step across every stretch of its outline, with how
much its two sides say about the look of the image, and with how well they part its middle from its edges. The
weights were fitted to 66 real images of 12 kinds, and rounded.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage, special

from ..base import Array
from ..geometry.surface import rim
from . import masks
from .cells import blur
from .cues import Cue
from .outline import CellOutline
from .proposals import Proposal

STEP_WEIGHT = 15.0  # of the mean logarithm of the step
INFORMATION_WEIGHT = 2.5  # of the logarithm of the information
FRAMING_WEIGHT = 2.0  # of the framing: people put what they mean in the middle
RAGGED_WEIGHT = 0.5  # against the logarithm of the raggedness
OBJECT_WEIGHT = 4.0  # for outlining the best ring: an object in clutter says little of the whole image
CLEAR = 2.5  # step beyond which an edge is no likelier, or the brightest objects would hide the rest
STEP_FLOOR = 0.3  # added to a stretch's step, so that no one stretch decides
INFORMATION_FLOOR = 0.01  # nats, likewise
LEVELS = 8  # into which each cue is sorted, to describe the look of a cell
COLLAR = 6  # cells round a ring
OUTLINED = (0.4, 0.7)  # a mask's contrast between a ring and its collar: from not outlining it, to doing so
BOLD, WARY = 0.7, 1.4  # temperatures of the merits: to pick the first, and to weigh it and find its rivals
DIFFERENT = 0.6  # share of the smaller side in dispute, at which a mask is simply another reading
DISTINCT = 0.15  # and at which it is worth showing as one
WEAK = 0.8  # step that clutter gives any curve
GAPS = 0.25  # share of an outline that may be weak, if it is to be offered as another reading


@dataclass(frozen=True, eq=False)
class Judgement:
    proposal: Proposal
    step: float  # its geometric mean along the outline
    gaps: float  # the share of the outline that has only a weak step
    information: float  # nats per cell
    framing: float  # deviations by which its inner side lies nearer to the centre than cells do on average
    raggedness: float  # its length over the root of the smaller side's area
    support: float = 0  # the chance that the boundary that is meant is about this one


def examine(proposals: Iterable[Proposal], cues: list[Cue], known: Array) -> list[Judgement]:
    """A verdict on each proposal that has an outline, once its ramps are gone."""
    looks, verdicts = _looks(cues, known), []
    radii = np.hypot(*np.meshgrid(*(np.linspace(-1, 1, n) for n in known.shape), indexing="ij"))[known]
    radii = (radii - radii.mean()) / (radii.std() or 1)
    for proposal in proposals:
        proposal, outline = _without_ramps(proposal, known)
        high = proposal.high[known]
        if len(outline.length) and high.any() and not high.all():
            step = _step(proposal, outline)
            typical = float(np.exp(outline.mean(np.log(step + STEP_FLOOR))))
            framing = -min(radii[high].mean(), radii[~high].mean())
            raggedness = outline.length.sum() / np.sqrt(min(high.sum(), (~high).sum()))
            figures = outline.mean(step < WEAK), _information(looks, high), framing, raggedness
            verdicts.append(Judgement(proposal, typical, *figures))
    return verdicts


def _without_ramps(proposal: Proposal, known: Array) -> tuple[Proposal, CellOutline]:
    """The proposal less each region along whose outline the cue only slopes, as in a glow or a clear sky."""
    high, outline = proposal.high, CellOutline.of(proposal.high, known)
    for side in () if proposal.line else masks.sides(high):
        labels, count = ndimage.label(high == side)
        rises = outline.across(proposal.cue.abruptness)
        ramps = np.bincount(labels[outline.rows, outline.columns], rises * outline.length, count + 1) < 0
        ramps[0] = False
        if ramps.any():
            high = high ^ ramps[labels]
            outline = CellOutline.of(high, known)
    return replace(proposal, high=high), outline


def ranked(verdicts: list[Judgement], known: Array, most: int) -> list[Judgement]:
    """Distinct verdicts, each of which most lowers the expected error of the best so far.

    So the first is the one that the likely proposals agree with, which moves less than the very likeliest.
    """
    if not verdicts:
        return []
    merits = _merits(verdicts)
    bold, wary = special.softmax(merits / BOLD), special.softmax(merits / WARY)
    disputes = _disputes(np.array([verdict.proposal.high[known] for verdict in verdicts]))
    losses = np.minimum(disputes / DIFFERENT, 1)
    left, least = np.ones(len(verdicts), bool), np.ones(len(verdicts))
    whole = np.array([verdict.gaps <= GAPS for verdict in verdicts])
    chosen: list[Judgement] = []
    while left.any() and len(chosen) < most:
        expected = np.minimum(losses, least) @ (wary if chosen else bold)
        best = int(np.where(left, expected, np.inf).argmin())
        chosen.append(replace(verdicts[best], support=float(1 - losses[best] @ wary)))
        least = np.minimum(least, losses[best])
        left &= (disputes[best] > DISTINCT) & whole
    return chosen


def _merits(verdicts: list[Judgement]) -> Array:
    merits = np.array(
        [
            STEP_WEIGHT * np.log(min(verdict.step, CLEAR))
            + INFORMATION_WEIGHT * np.log(verdict.information + INFORMATION_FLOOR)
            - RAGGED_WEIGHT * np.log(verdict.raggedness)
            + verdict.proposal.prior
            for verdict in verdicts
        ]
    )
    framed = merits + FRAMING_WEIGHT * np.array([verdict.framing for verdict in verdicts])
    rings = [index for index, verdict in enumerate(verdicts) if verdict.proposal.ring]
    if not rings:
        return np.asarray(framed)
    # Whatever else outlines the ring shares its due, or one object would beat that object and its like.
    ring = verdicts[max(rings, key=merits.__getitem__)].proposal.high
    inside = ring ^ (rim(ring).mean() > 0.5)
    collar = ~inside & (ndimage.distance_transform_edt(~inside) <= COLLAR)
    contrasts = [abs(v.proposal.high[inside].mean() - v.proposal.high[collar].mean()) for v in verdicts]
    return np.asarray(framed + OBJECT_WEIGHT * np.interp(contrasts, OUTLINED, (0, 1)))


def _step(proposal: Proposal, outline: CellOutline) -> Array:
    """At each cell of the outline, its stretch's step: the root mean square over the cue's widths."""
    rises = outline.bend(proposal.cue.lines)[None] if proposal.line else outline.across(proposal.cue.steps)
    rises *= np.sign(rises @ outline.length)[:, None]
    return np.asarray(np.sqrt(np.mean([outline.by_stretch(rise).clip(0) ** 2 for rise in rises], axis=0)))


def _looks(cues: list[Cue], known: Array) -> Array:
    """For each known cell, one number for its levels in all the cues."""
    looks = np.zeros(np.count_nonzero(known), int)
    for cue in cues:
        _, index, counts = np.unique(blur(cue.cells, 1)[known], return_inverse=True, return_counts=True)
        middle_ranks = (counts.cumsum() - counts / 2) / len(looks)
        looks = looks * LEVELS + (middle_ranks * LEVELS).astype(int)[index]
    return looks


def _information(looks: Array, high: Array) -> float:
    """The mutual information of a cell's look and its side."""
    joint = np.bincount(2 * looks + high, minlength=2 * looks.max() + 2).reshape(-1, 2) / len(looks)
    return float(special.rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum())


def _disputes(highs: Array) -> Array:
    """For each two (masks, cells), the cells on which they differ over the larger of their smaller sides."""
    signs = 2 * highs.astype(np.float32) - 1
    differing = (highs.shape[1] - np.abs(signs @ signs.T)) / 2
    smaller = (highs.shape[1] - np.abs(signs.sum(axis=1))) / 2
    return np.asarray(differing / np.maximum.outer(smaller, smaller))
