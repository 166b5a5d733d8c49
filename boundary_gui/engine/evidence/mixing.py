"""The mix of an image's colours that shows its edge best.

Between neighbouring blocks, an edge makes a few large steps, while noise, grain and uneven light make
many small ones. The mix is the one in which the few stand out most from the many: Fisher's discriminant.
"""

from __future__ import annotations

import numpy as np

from ..base import Array

BLOCKS = 4096  # at the finest scale; each of the others has a quarter as many, for fainter edges
SCALES = 3
BLOCK_SIDE = 8  # pixels read from each side of a block, at most; they average its noise down eightfold
EDGES = 0.03  # the share of the steps taken for edges: about one curve across the image
RIDGE = 0.02  # share of the steps' variance added in every direction, so no faint colour cast is magnified
PLAIN = 5.0  # edges that stand out this much are plain to see; pure noise gives 2.8
GAIN = 1.25  # how much more than in brightness they must stand out in a mix: beyond what chance gives


def best_mix(colours: Array, brightness: Array, valid: Array | None = None) -> Array:
    """Weights for the last axis of `colours`, signed so that an edge's brighter side stays the higher."""
    scales = _scales(_blocks(colours, valid))
    if not scales:
        return brightness
    seen = max(_prominence(steps, brightness) for _, steps in scales)
    best, chosen = GAIN * seen, brightness
    for blocks, steps in scales:
        # Edges that brightness shows are the ones to sharpen, or a coloured label could take their place.
        guide = brightness if seen > PLAIN else _oddest(steps)
        edges, rest = _parted(steps, np.abs(steps @ guide))
        step, spread = np.median(edges * np.sign(edges @ guide)[:, None], axis=0), _spread(rest, steps)
        weights = np.linalg.solve(spread, step)
        gain = np.sqrt((step @ weights) * (guide @ spread @ guide)) / (abs(step @ guide) or np.inf)
        if (score := gain * _prominence(steps, guide)) > best:
            mixed = blocks @ weights
            high = mixed > (mixed.min() + mixed.max()) / 2
            sign = 1 if (high - high.mean()) @ (blocks @ brightness) >= 0 else -1
            best, chosen = score, sign * weights / np.abs(weights).sum()
    return chosen


def _oddest(steps: Array) -> Array:
    """The mix in which the steps that are least like the others are largest."""
    whitening = np.linalg.inv(np.linalg.cholesky(_spread(steps, steps))).T
    edges, _ = _parted(steps, np.linalg.norm(steps @ whitening, axis=1))
    return np.asarray(whitening @ np.linalg.svd(edges @ whitening, full_matrices=False)[2][0])


def _prominence(steps: Array, weights: Array) -> float:
    """The size of the largest steps in a mix, over that of the others."""
    edges, rest = _parted(steps, np.abs(steps @ weights))
    return float(np.sqrt(np.mean((edges @ weights) ** 2) / (weights @ _spread(rest, steps) @ weights)))


def _parted(steps: Array, sizes: Array) -> tuple[Array, Array]:
    count = int(np.ceil(EDGES * len(steps)))
    order = np.argpartition(-sizes, count)
    return steps[order[:count]], steps[order[count:]]


def _spread(some: Array, steps: Array) -> Array:
    ridge = RIDGE * np.sum(steps**2) / len(steps)
    return np.asarray(some.T @ some / len(some) + ridge * np.eye(steps.shape[1]))


def _scales(blocks: Array) -> list[tuple[Array, Array]]:
    """At each scale that has any steps: the blocks' colours, and the steps between neighbours."""
    scales = []
    for _ in range(SCALES):
        steps = np.concatenate([np.diff(blocks, axis=axis).reshape(-1, blocks.shape[2]) for axis in (0, 1)])
        steps = steps[np.isfinite(steps).all(axis=1)]
        if len(steps) > 1 and steps.any():
            scales.append((blocks[np.isfinite(blocks).all(axis=2)], steps / np.abs(steps).max()))
        rows, columns = len(blocks) // 2, blocks.shape[1] // 2
        blocks = (
            blocks[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2, blocks.shape[2]).mean(axis=(1, 3))
        )
    return scales


def _blocks(colours: Array, valid: Array | None) -> Array:
    """The mean colours of an even grid of squares; NaN for any that lacks data."""
    rows, columns, _ = colours.shape
    pitch = max(int(np.sqrt(rows * columns / BLOCKS)), 1)

    def picked(length: int) -> Array:
        side = min(pitch, BLOCK_SIDE, length)
        return np.arange(0, length - side + 1, pitch)[:, None] + np.arange(side)

    places = picked(rows)[:, None, :, None], picked(columns)[None, :, None, :]
    pixels = colours[places].astype(float)
    pixels[~np.isfinite(pixels)] = np.nan
    if valid is not None:
        pixels[~valid[places]] = np.nan
    return np.asarray(pixels.mean(axis=(2, 3)))
