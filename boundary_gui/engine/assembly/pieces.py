"""The chosen candidates as curves with bands, on their way to being final."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import TINY, Z95, Array, Frame
from ..charts.plane import Candidates, Chart
from ..charts.tubes import TubeChart
from ..geometry.clipping import Sourced, untangle
from ..geometry.curves import band, is_closed, length, unpacked
from ..progress import report
from ..result import Candidate
from ..selection.problem import Problem
from . import bands


@dataclass(frozen=True, eq=False)
class Piece:
    rows: Array  # x and y, and those of its band's edges if it has one
    curve: int | None  # which of the chart's curves it comes from, if any
    area_variance: float | None
    saturated: str = ""  # as in `Curve`
    model: Candidate | None = None  # of one that was fitted on its own

    @property
    def xy(self) -> Array:
        return self.rows[:, :2]


def of(problem: Problem, chart: Chart, picture: Candidates) -> list[Piece]:
    """The sound curves of a picture."""
    if surface := picture[0].surface:
        return [banded(problem, chart, picture[0], xy) for xy in surface.level_set(chart.cut)]
    pieces = [banded(problem, chart, candidate) for candidate in picture]
    if not isinstance(chart, TubeChart):
        (tally,) = chart.tallies([picture], chart.sample)
        return pieces if tally.counts.all() else []
    if all(candidate.xy is chart.centre(candidate.curve) for candidate in picture):
        return pieces  # exact outlines, which may touch at the corners of pixels
    report()
    if chart.sides is not None:
        return sound_traces(pieces, chart.data.lattice)
    return untangled(pieces, chart.data.lattice, chart.inside)


def in_order(pieces: Sequence[Piece], frame: Frame) -> list[Piece]:
    """Where fronts that span the frame would cross, they meet and part again instead."""
    ordered = list(pieces)
    for along in (0, 1):
        places = np.arange(frame[2 + along] + 1)
        spans = [k for k, p in enumerate(pieces) if np.ptp(p.xy[[0, -1], along]) == frame[2 + along]]
        if len(spans) < 2:
            continue
        senses = [1 if pieces[k].xy[0, along] == 0 else -1 for k in spans]
        forward = [pieces[k].rows[::sense] for k, sense in zip(spans, senses)]
        rows = np.array(
            [[np.interp(places, np.maximum.accumulate(r[:, along]), c) for c in r.T] for r in forward]
        )
        heights = rows[:, 1 - along]
        moves = np.sort(heights, axis=0)[heights.mean(axis=1).argsort().argsort()] - heights
        rows[:, 1 - along :: 2] += moves[:, None]
        for k, sense, own in zip(spans, senses, rows if moves.any() else ()):
            ordered[k] = replace(pieces[k], rows=own.T[::sense])
    return ordered


def untangled(pieces: Sequence[Piece], frame: Frame, inside: float | None) -> list[Piece]:
    """Curves are fitted one by one, so they can cross."""
    return derived(pieces, untangle([piece.rows for piece in pieces], frame, inside))


def sound_traces(pieces: Sequence[Piece], frame: Frame) -> list[Piece]:
    """Traces may bound many levels, so each keeps its curve whatever it crosses. Only loops are merged."""
    loops = [piece for piece in pieces if is_closed(piece.xy)]
    groups = [loops, *([piece] for piece in pieces if not is_closed(piece.xy))]
    return [piece for group in groups for piece in untangled(group, frame, None)]


def banded(problem: Problem, chart: Chart, candidate: Candidate, xy: Array | None = None) -> Piece:
    """A candidate's curve, or one of its surface's, with its band."""
    report()
    xy = candidate.xy if xy is None else xy
    assert xy is not None
    rows, area_variance, saturated = bands.of(problem, chart, candidate, xy) or (xy, None, "")
    return Piece(rows, candidate.curve, area_variance, saturated)


def widened(piece: Piece, least: float) -> Piece:
    """With a band that reaches at least so far, for an error that a whole curve may share."""
    if not least or piece.area_variance is None:
        return piece
    xy, low, high = unpacked(piece.rows)
    half = np.hypot(np.hypot(*(high - low).T) / 2, least)
    variance = piece.area_variance + (least * length(xy) / Z95) ** 2
    return Piece(np.hstack([xy, *band(xy, half)]), piece.curve, variance)


def derived(pieces: Sequence[Piece], made: Sourced) -> list[Piece]:
    """Curves made from these pieces. The uncertainty of an area is shared out by length."""
    found = []
    for k, rows in made:
        old, variance = pieces[k], pieces[k].area_variance
        if rows is not old.rows:
            share = length(rows) / (length(old.rows) + TINY)
            old = replace(old, rows=rows, area_variance=variance and variance * share)
        found.append(old)
    return found


def longest_first(pieces: Sequence[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: -length(piece.rows))
