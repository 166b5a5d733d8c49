"""The figure that the PNG and PDF formats write: the data, the curves, their band, and a scale."""

from __future__ import annotations

import numpy as np

from ...engine.base import Array
from ...engine.evidence.points import Points
from ...engine.geometry.curves import frame_ring
from ...engine.measures import Scale
from ...engine.result import Fit
from ..document import Document
from ..plot import Axis, axes
from ..sketch import COLOURS, CURVE, INK, WIDTH, Areas, Dots, Lines, Mark, Raster, Sketch, Text, round_below

MARGIN = 6.0
FINEST = 2000  # pixels along a side; a larger image is averaged down to what print can show
MOST_POINTS = 50_000  # more are thinned evenly, since they would only cover each other
CLIPPED = 0.1  # per cent of the pixels left black and left white, so that a hot pixel sets no scale


def figure(document: Document, fit: Fit) -> Sketch:
    sample = document.sample
    return _of_points(sample, fit) if isinstance(sample, Points) else _of_image(sample, fit, document.units)


def _of_image(values: Array, fit: Fit, scale: Scale) -> Sketch:
    extent = np.array([values.shape[1] * scale.x, values.shape[0] * scale.y])  # true to shape in real units
    zoom = (WIDTH - 2 * MARGIN) / extent.max()
    right, bottom = MARGIN + extent * zoom
    length = round_below(max(extent[0], extent[1] / 2) / 4)
    end = MARGIN + length * zoom
    marks: list[Mark] = [
        Raster(_shown(values), (MARGIN, MARGIN, right, bottom)),
        *_overlay(
            fit, Axis(0, values.shape[1], MARGIN, right), Axis(0, values.shape[0], MARGIN, bottom), CURVE
        ),
        Areas([frame_ring((MARGIN, bottom + 8, end, bottom + 11))]),
        Text(f"{length:g} {scale.unit}", end + 5, bottom + 9.5, anchor=0),
    ]
    return Sketch(max(right, end + 60) + MARGIN, bottom + 20, marks)


def _of_points(points: Points, fit: Fit) -> Sketch:
    x0, y0, x1, y1 = fit.frame
    across, up = Axis(x0, x1, 52, WIDTH - 14), Axis(y0, y1, WIDTH - 60, MARGIN)
    kept = np.random.default_rng(0).choice(len(points.x), min(len(points.x), MOST_POINTS), replace=False)
    xy = np.column_stack([across.place(points.x[kept]), up.place(points.y[kept])])
    width = float(np.clip(100 / np.sqrt(len(xy)), 0.6, 3.5))
    marks = axes(across, up, "x", "y")
    for label, colour in enumerate(COLOURS[:2]):
        key = np.array([(across.end - 80 + 46 * label, up.start + 23)])
        marks += [Dots(xy[points.label[kept] == label], colour, width), Dots(key, colour)]
        marks.append(Text(f"label {label}", key[0, 0] + 5, key[0, 1], anchor=0))
    return Sketch(WIDTH, up.start + 34, [*marks, *_overlay(fit, across, up, INK)])


def _overlay(fit: Fit, across: Axis, down: Axis, colour: str) -> list[Mark]:
    def placed(xy: Array) -> Array:
        xy = np.clip(xy, fit.frame[:2], fit.frame[2:])
        return np.column_stack([across.place(xy[:, 0]), down.place(xy[:, 1])])

    bands = [curve.band for curve in fit.curves if curve.band is not None]
    return [
        Areas([placed(np.vstack([low, high[::-1]])) for low, high in bands], colour, 0.35),
        Lines([placed(curve.xy) for curve in fit.curves], colour, 0.9),
    ]


def _shown(values: Array) -> Array:
    """The image as 8-bit grey, with missing pixels white."""
    for axis in (0, 1):
        if (length := values.shape[axis]) > FINEST:
            starts = np.arange(FINEST) * length // FINEST
            counts = np.expand_dims(np.diff(starts, append=length), 1 - axis).astype(np.float32)
            values = np.add.reduceat(values, starts, axis, np.result_type(values.dtype, np.float32)) / counts
    known = np.isfinite(values)
    sample = values[known].astype(float) if known.any() else np.zeros(1)
    low, high = np.percentile(
        sample[:: len(sample) // 200_000 + 1], (CLIPPED, 100 - CLIPPED), method="nearest"
    )
    low, high = (low, high) if low < high else (sample.min(), sample.max())
    grey = np.clip((values - low) / ((high - low) or 1), 0, 1)
    return np.where(known, 255 * grey + 0.5, 255).astype(np.uint8)
