"""What the user changes in the chosen curves, by adding traces, mending, marking and deleting."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from ..base import TINY, Array, Frame
from ..evidence.sample import Sample
from ..geometry import winding
from ..geometry.clipping import untangle
from ..geometry.contours import contours
from ..geometry.curves import area, band, frame_ring, is_closed, length, subdivide
from ..geometry.tube import STEP
from ..settings import usual_width
from .bands import ROUNDING_VARIANCE
from .pieces import Piece, derived, sound_traces


def added(pieces: list[Piece], traces: Sequence[tuple[Piece, float]], frame: Frame) -> list[Piece]:
    """With the curves of traces. Each, given with its width, replaces any found curve that lies along it."""
    for traced, width in traces:
        near = shapely.linestrings(traced.xy).buffer(width)
        shapely.prepare(near)
        pieces = [p for p in pieces if p.curve is None or not near.contains(shapely.linestrings(p.xy))]
        pieces.append(traced)
    return sound_traces(pieces, frame) if traces else pieces


def mended(
    pieces: list[Piece], strokes: Sequence[Array], fit: Callable[[Array], Piece | None], frame: Frame
) -> list[Piece]:
    """Each stroke's edge, as `fit` fits it, in place of the stretch of curve between its ends."""
    pieces = list(pieces)
    for stroke in strokes:
        k = int(np.argmin([_distances(piece.rows, stroke[[0, -1]]).sum() for piece in pieces]))
        if patch := fit(_directed(stroke, subdivide(pieces[k].rows, 1))):
            old, rows = pieces[k], _spliced(pieces[k].rows, patch.rows, frame)
            kept = max(length(rows) - length(patch.rows), 0) / length(old.rows)
            variance = old.area_variance and kept * old.area_variance + (patch.area_variance or 0)
            pieces[k] = replace(old, rows=rows, area_variance=variance)
    return pieces


def obeying(pieces: list[Piece], marks: Array, phase: int, frame: Frame) -> list[Piece]:
    """The curves, led round any marked pixels that they leave on the wrong side. The high side is `phase`."""
    rings = winding.outlines([piece.xy for piece in pieces], frame_ring(frame))
    high, detours = winding.fill(rings, frame, (len(marks), marks.shape[1])), []
    for sense, wrong in ((1, (marks == phase) & ~high), (-1, (marks > 0) & (marks != phase) & high)):
        # Round the outside of the image, so that each is closed.
        loops = [(xy - 1).clip(0, frame[2:])[::sense] for xy in contours(np.pad(wrong, 1) - 0.5)]
        detours += [Piece(np.hstack([xy, *band(xy, 0.5)]), 0, ROUNDING_VARIANCE * len(xy)) for xy in loops]
    if not detours:
        return pieces
    inside, pieces = sum(map(area, rings)), pieces + detours
    return derived(pieces, untangle([piece.rows for piece in pieces], frame, inside, speck=0))


def _directed(stroke: Array, rows: Array) -> Array:
    """The stroke, running the way that the curve does."""
    first, last = (_nearest(rows, end) for end in stroke[[0, -1]])
    forward = last >= first
    if is_closed(rows):  # of the two ways round, the stroke stands for the one that it lies closer to
        dense, count = subdivide(stroke, 1), len(rows)
        halfway = [
            (first + (last - first) % count // 2) % count,
            (first - (first - last) % count // 2) % count,
        ]
        forward = _nearest(rows[halfway], dense[len(dense) // 2]) == 0
    return stroke if forward else stroke[::-1]


def _spliced(rows: Array, patch: Array, frame: Frame) -> Array:
    """A curve with the stretch between a patch's ends replaced. An end on the frame ends an open curve."""
    if is_closed(patch):
        return patch
    rows = subdivide(rows, STEP)
    first, last = (_nearest(rows, end) for end in patch[[0, -1], :2])
    if is_closed(rows):
        rest = np.roll(rows[:-1], -last - 1, axis=0)[: (first - last - 1) % (len(rows) - 1)]
        return np.concatenate([patch, rest, patch[:1]])
    starts, ends = (np.tile(patch[[0, -1], :2], 2) == frame).any(axis=1)
    return np.concatenate([rows[: 0 if starts else first], patch, rows[len(rows) if ends else last + 1 :]])


def _nearest(rows: Array, place: Array) -> int:
    return int(np.hypot(*(rows[:, :2] - place).T).argmin())


def _distances(rows: Array, places: Array) -> Array:
    """From each place to a curve."""
    start, step = rows[:-1, :2] - places[:, None], np.diff(rows[:, :2], axis=0)
    share = np.clip(-(start * step).sum(axis=2) / ((step**2).sum(axis=1) + TINY), 0, 1)
    return np.asarray(np.linalg.norm(start + share[..., None] * step, axis=2).min(axis=1))


def without_deleted(
    pieces: list[Piece], places: Array, sample: Sample, shape: tuple[int, int]
) -> list[Piece]:
    """Without the curve near each place, if there is one, nor any that such a curve encloses."""
    if not (pieces and len(places)):
        return pieces
    distances = np.array([_distances(piece.rows, places) for piece in pieces])
    x, y = np.array([piece.rows[len(piece.rows) // 2, :2] for piece in pieces]).T
    dropped = np.zeros(len(pieces), bool)
    for k in distances.argmin(axis=0)[distances.min(axis=0) <= usual_width(shape)]:
        dropped[k] = True
        if is_closed(xy := pieces[k].xy):
            dropped |= winding.contains([xy if area(xy) > 0 else xy[::-1]], sample.lattice, x, y)
    return [piece for piece, gone in zip(pieces, dropped) if not gone]
