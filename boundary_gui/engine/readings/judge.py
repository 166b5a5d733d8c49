"""Which proposals are the likeliest to be meant.

A proposal's merit is its log-odds. It rises with the step across every stretch of its outline, and with how
much its two sides say about the look of the image. The weights are those of a conditional logit, fitted to
66 real images of 12 kinds and rounded.
"""

from __future__ import annotations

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

STEP_WEIGHT = 13.0  # of the mean logarithm of the step
INFORMATION_WEIGHT = 2.5  # of the logarithm of the information
OBJECT_WEIGHT = 5.0  # for outlining the best ring: an object in clutter says little of the whole image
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
    support: float = 0  # the chance that the boundary that is meant is about this one


def without_ramps(proposal: Proposal, known: Array) -> Proposal:
    """The proposal less each region along whose outline the cue only slopes, as in a glow or a clear sky."""
    if proposal.line:
        return proposal
    high = proposal.high
    for side in masks.sides(high):
        outline = CellOutline.of(high, known)
        labels, count = ndimage.label(high == side)
        rises = outline.across(proposal.cue.abruptness)
        ramps = np.bincount(labels[outline.rows, outline.columns], rises * outline.length, count + 1) < 0
        ramps[0] = False
        high = high ^ ramps[labels]
    return replace(proposal, high=high)


def examine(proposals: list[Proposal], cues: list[Cue], known: Array) -> list[Judgement]:
    """A verdict on each proposal that has an outline."""
    looks, verdicts = _looks(cues, known), []
    for proposal in proposals:
        outline = CellOutline.of(proposal.high, known)
        if len(outline.length) and np.ptp(proposal.high[known].view(np.uint8)):
            step = _step(proposal, outline)
            typical = float(np.exp(outline.mean(np.log(step + STEP_FLOOR))))
            information = _information(looks, proposal.high[known])
            verdicts.append(Judgement(proposal, typical, outline.mean(step < WEAK), information))
    return verdicts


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
            + verdict.proposal.prior
            for verdict in verdicts
        ]
    )
    rings = [index for index, verdict in enumerate(verdicts) if verdict.proposal.ring]
    if not rings:
        return merits
    # Whatever else outlines the ring shares its due, or one object would beat that object and its like.
    ring = verdicts[max(rings, key=merits.__getitem__)].proposal.high
    inside = ring ^ (rim(ring).mean() > 0.5)
    collar = ~inside & (ndimage.distance_transform_edt(~inside) <= COLLAR)
    contrasts = [abs(v.proposal.high[inside].mean() - v.proposal.high[collar].mean()) for v in verdicts]
    return np.asarray(merits + OBJECT_WEIGHT * np.interp(contrasts, OUTLINED, (0, 1)))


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
