"""Marks as strokes on cells, and the strokes that are presumed when only one phase is marked."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import TINY, Array, InputError
from ..progress import report
from .cues import Cues

OBJECT, REST = 1, 2
TOUCHING = np.ones((3, 3), bool)
TILES = 3  # a side; the rest is presumed in each, so that it is seen in its variety
UNLIKE = 0.5  # share of the way from the marks' likeness to the least like, beyond which a cell is the rest
VARIETY = 0.25  # of the image's variance, added to that of one phase's marks
STEADY = 7  # cells a side over which a place must stay unlike the marks
FARTHEST = 0.9  # the quantile of the distances from the marks that counts as wholly unlike
DABS = 40  # radii of a presumed dab to the image's longer side


def checked(marks: Array, shape: tuple[int, ...], valid: Array | None) -> Array:
    """The marks on valid pixels."""
    if marks.shape != shape[:2]:
        raise InputError("The marks must have the same size as the image.")
    if marks.dtype.kind not in "biu" or marks.min() < 0 or marks.max() > 255:
        raise InputError("Marks must be whole numbers from 0 to 255.")
    return (marks if valid is None else marks * valid).astype(np.uint8)


def phases_of(marks: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.bincount(marks[marks > 0])).tolist())


def on_cells(marks: Array, side: int) -> Array:
    """For each cell, the phase that most of its marked pixels have, or 0."""
    cells = np.zeros([-(-n // side) for n in marks.shape], np.uint8)
    rows, columns = np.divmod(np.flatnonzero(marks > 0), marks.shape[1])
    places, place = np.unique(rows // side * cells.shape[1] + columns // side, return_inverse=True)
    votes = np.zeros((len(places), int(marks.max()) + 1), int)
    np.add.at(votes, (place, marks[rows, columns]), 1)
    cells.flat[places] = votes.argmax(axis=1)
    return cells


def numbered(marks: Array) -> Array:
    """A number from 1 up for each stroke, which is a connected patch of one phase; 0 elsewhere."""
    strokes = np.zeros(marks.shape, np.int32)
    for phase in phases_of(marks):
        report()
        own = marks == phase
        strokes[own] = ndimage.label(own, TOUCHING)[0][own] + strokes.max()
    return strokes


def span(marks: Array) -> int:
    """The length of each phase's longest stroke, at its least: no more is known of the size of things."""
    phases = (marks[box] == phase for phase, box in enumerate(ndimage.find_objects(marks), 1) if box)
    boxes = (ndimage.find_objects(ndimage.label(own, TOUCHING)[0]) for own in phases)
    return min(max(int(side.stop - side.start) for box in found for side in box) for found in boxes)


def other(phase: int) -> int:
    """The phase that is presumed where only this one is marked."""
    return OBJECT if phase == REST else REST


def with_presumed(cues: Cues, marks: Array) -> Array:
    """Cells' marks of one phase, and in each part of the image a dab of another on what is unlike them."""
    own, seen = marks > 0, cues.seen > 0
    features = cues.features(("medium brightness", "medium colour", "medium texture"))
    # Against the image's spread as well as the marks', since one stroke understates its phase's variety.
    distance = np.sqrt(
        sum((f - f[own].mean()) ** 2 / (f[own].var() + VARIETY * f[seen].var() + TINY) for f in features)
    )
    # Edges are unlike anything, so only what stays unlike over a few cells counts.
    distance = ndimage.minimum_filter(distance, STEADY)
    near, far = np.median(distance[own]), np.quantile(distance[seen], FARTHEST)
    unlike = (distance > near + UNLIKE * (far - near)) & seen & ~own
    depth = ndimage.distance_transform_edt(unlike)
    rows, columns = (np.arange(n) * TILES // n for n in marks.shape)
    tiles, dabs = rows[:, None] * TILES + columns, np.zeros(marks.shape, bool)
    for tile in range(TILES**2):
        report()
        dabs.flat[(depth * (tiles == tile)).argmax()] |= unlike[tiles == tile].any()
    dabs = ndimage.binary_dilation(dabs, iterations=max(marks.shape) // DABS + 1, mask=unlike)
    return np.where(dabs, other(int(marks.max())), marks).astype(np.uint8)
