"""Label images, and the lines between their labels."""

from __future__ import annotations

import numpy as np
import shapely
from scipy import ndimage

from ..base import Array

BEYOND = 4  # pixels that a border runs on past its objects, so that it crosses their fitted outline
STRAIGHT = 1.0  # pixels by which a border may leave the pixels' edges, to lose their steps
FEWEST = 3  # labels; with fewer, an image is a drawing
FLAT = 0.7  # share of the objects' pixels that equal their neighbour: that of a disc four pixels wide
GLANCE = 64  # rows, which nearly always show that an image is not one
GAPS = 4  # times the number of labels that the greatest may be, as when some were filtered out


def borders(labels: Array) -> Array:
    """Lines between the labels that touch, or nearly."""
    away, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
    zones, segments = np.where(away <= BEYOND, labels[tuple(nearest)], 0), []
    for grid, order in ((zones, 1), (zones.T, -1)):
        y, x = np.nonzero((grid[1:] != grid[:-1]) & (grid[1:] > 0) & (grid[:-1] > 0))
        segments.append(np.stack([np.c_[x, y + 1], np.c_[x + 1, y + 1]], axis=1)[..., ::order])
    lines = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(np.concatenate(segments))))
    return np.asarray(shapely.get_parts(shapely.simplify(lines, STRAIGHT)))


def is_label_image(values: Array) -> bool:
    """Whether an image numbers objects on a ground of 0: flat patches, nearly each with its own number."""
    some = values[:: len(values) // GLANCE + 1]
    on = some[:, 1:] != 0
    if np.count_nonzero(on & (some[:, 1:] == some[:, :-1])) < FLAT * on.sum() or values.min() != 0:
        return False
    numbers = np.unique(values)[1:]
    if len(numbers) < FEWEST or (numbers % 1).any() or numbers[-1] > GAPS * len(numbers):
        return False
    # In a smooth picture with few grey levels, neighbours differ by one.
    steps = np.abs(np.diff(values.astype(float), axis=1))
    return bool(np.mean(steps[steps > 0] == 1) < 1 - 1 / GAPS)
