"""From the pixels in a tube to a strip of log-likelihoods, with the levels that hold beside each column."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..base import MEDIAN_DEVIATION, TINY, Array
from ..evidence.sample import Sample
from ..evidence.sides import SHARPEST
from ..geometry.tube import Tube
from ..initial.first import FirstCurves
from ..progress import report
from ..solvers.propagation import Strip, lay_out

BLOCK, LARGEST_BLOCK = 1.2, 8  # bandwidths, and pixels: squares that share one search for their nearest curve
INSIDE = 1 - 1e-6  # of the reach: rounding cannot carry a pixel this near out of the last cell
FANNING = 3  # the most that a column is taken to widen or narrow round a bend
TRUNCATE = 2.5  # standard deviations of a blur

# Set on simulated scenes.
BARRIER = 2.0  # nats per bandwidth, against going where another stretch of curve is nearer
AT_FRAME = 1.5  # pixels: a column whose last pixel is this near the frame was ended by it
UNSURE = 0.25  # of the reach: nearer pixels may be on the wrong side, and say nothing of the levels
# Bandwidths along a curve over which its levels are read; a stroke's vary more.
POOLING, TRACED_POOLING = 8, 2
LEVEL_ERRORS = 4  # standard errors by which a local level must differ, or a good global one would be lost
FAINTEST = 0.2  # of the light's contrast, that a local one is kept above
TEXTURE = 2.0  # times the noise's variance, beyond which the scatter beside a curve weakens its evidence
QUIET = 8  # readings of no scatter that are added, so that a few columns cannot claim texture
CURVE_ERROR = 0.7  # bandwidths by which a curve's own error softens the edge seen along it
CLEAN = 0.2  # contrasts from the nearer level: where pixels usually lie nearer, in-between values stand out
# Contrasts further from the levels that pixels on an edge must lie, for it to count as blurred.
BETWEEN = 0.06
SLIGHTEST = 0.5  # pixels: the blur of such an edge


def strip(first: FirstCurves, tube: Tube, reach: float, cells: int, beside: float = 0) -> Strip:
    """The gains of `cells` steps to each side, out to `reach`. `beside` limits where levels are read."""
    evidence, sample = first.evidence, first.evidence.sample
    block = 1 << round(np.log2(np.clip(BLOCK * evidence.bandwidth, 1, LARGEST_BLOCK)))
    rows, columns, u, v = tube.pixels(sample.shape, reach, block)
    report()
    barrier = 0 if tube.facing else _barrier(first, tube, u, v, reach, cells)
    keep = np.abs(v) < INSIDE * reach
    if sample.seen is not None:
        keep &= sample.seen[rows, columns] > 0
    rows, columns, u, v = rows[keep], columns[keep], u[keep], v[keep]
    y = sample.sums[rows, columns].astype(np.float32)
    report()
    near = np.abs(v) < beside if beside else np.s_[:]
    low, contrast, excess = _levels(first, tube, u[near], v[near], y[near])
    blur = 0.0 if sample.binary else _blur(v[near], ((y - low[u]) / contrast[u])[near], evidence.bandwidth)
    slope, middle, limit = (a.astype(np.float32) for a in evidence.ratio(low, contrast, excess, blur > 0))
    report()
    rise = y - middle[u] * (sample.counts[rows, columns] if sample.scattered else 1)
    if not sample.binary:
        rise = np.clip(rise, -limit[u], limit[u])
    if evidence.whitening:
        rise -= evidence.whitening * _laplacian(sample, rows, columns)
    step, width = reach / cells, 2 * cells + 1
    if blur and not tube.facing:
        # Round a bend a column holds more pixels outside than inside, which would pull a blurred edge in.
        curvature = tube.bend / tube.spacing[tube.curve] ** 2
        rise /= np.clip(1 - v * curvature[u], 1 / FANNING, FANNING)
    place = (v / step + (cells + 1)).astype(np.intp) + u * width
    below = (
        np.bincount(place, rise, len(tube.xy) * width).reshape(-1, width).astype(np.float32).cumsum(axis=1)
    )
    if blur > step / 2:  # the likelihood of a soft edge is that of a sharp one, blurred alike
        below = ndimage.gaussian_filter1d(below, blur / step, mode="nearest", truncate=TRUNCATE)
    return Strip((below[:, [cells]] - below) * slope[:, None] - barrier, step, blur)


def _laplacian(sample: Sample, rows: Array, columns: Array) -> Array:
    """At some pixels, the sum of their differences from their four neighbours."""
    here, total = sample.sums[rows, columns].astype(np.float32), np.zeros(len(rows), np.float32)
    for step in (-1, 1):
        down, across = ((index + step).clip(0, n - 1) for index, n in zip((rows, columns), sample.shape))
        for other in ((down, columns), (rows, across)):
            total += (sample.sums[other] - here) * (True if sample.seen is None else sample.seen[other])
    return total


def _barrier(first: FirstCurves, tube: Tube, u: Array, v: Array, reach: float, cells: int) -> Array:
    """Nats against leaving a stroke's corridor, or passing a column's last pixel."""
    room = np.zeros((2, len(tube.xy)), np.float32)
    np.maximum.at(room[0], u, -v)
    np.maximum.at(room[1], u, v)
    tips = tube.at((room + AT_FRAME) * [[-1], [1]])
    room[((tips < 0) | (tips > first.evidence.sample.lattice[2:])).any(axis=2)] = reach
    offsets = np.linspace(-reach, reach, 2 * cells + 1, dtype=np.float32)
    past = np.maximum(offsets - room[1, :, None], -offsets - room[0, :, None]) - 0.5
    barrier = np.maximum(past, 0) * (BARRIER / max(first.evidence.bandwidth, 1))
    if first.corridor:
        centre, (x, y) = first.corridor.centre, tube.xy.T
        _, away, _ = centre.coordinates(x, y, centre.nearest(x, y, np.inf, 1), 0)
        outside = np.maximum(np.abs(away[:, None] + offsets) - first.corridor.half, 0)
        barrier += outside * SHARPEST * tube.spacing[0]  # steeper than any pixels' gain
    return np.asarray(barrier)


def _blur(v: Array, height: Array, bandwidth: float) -> float:
    """The width of the Gaussian that softens the edge, from pixels' heights between levels 0 and 1."""
    near = np.abs(v) < 1
    if near.all() or not near.any():
        return 0.0
    # On either side, a softened step falls short of the sharp one by its width over sqrt(2 pi).
    half_pixel = (np.abs(v) * 2).astype(np.intp)
    short = np.bincount(half_pixel, np.where(v > 0, 1 - height, height)) / np.maximum(
        np.bincount(half_pixel), 1
    )
    seen = np.sqrt(2 * np.pi) * np.minimum.accumulate(short).clip(0, 0.5).sum() / 2
    # The curve's own error softens it too. Below a pixel, only in-between values tell the two apart.
    width = float(np.sqrt(max(seen**2 - (CURVE_ERROR * max(bandwidth, 1)) ** 2, 0)))
    between = np.minimum(np.abs(height), np.abs(height - 1))
    usual = between[~near].mean()
    return max(width, SLIGHTEST) if usual < CLEAN and between[near].mean() > usual + BETWEEN else width


def _levels(first: FirstCurves, tube: Tube, u: Array, v: Array, y: Array) -> tuple[Array, Array, float]:
    """The low level and the contrast at each column, and how far the scatter exceeds the noise."""
    evidence = first.evidence
    low, contrast = evidence.light.at(*tube.xy.T)
    if not evidence.adapt:
        return low, contrast, 1.0
    pooling = (TRACED_POOLING if first.corridor else POOLING) * (2 + evidence.bandwidth)
    layout, unsure = lay_out(tube), UNSURE * float(np.abs(v).max(initial=0))
    long, short = (
        layout.window(np.ceil(pixels / tube.spacing).astype(int)[tube.curve])
        for pixels in (pooling, 2 * (evidence.grain + evidence.bandwidth))
    )
    sides, squares = [], [np.zeros(QUIET)]
    for level, own, variance in zip((low, low + contrast), (v <= -unsure, v > unsure), evidence.variances):
        count, total = (np.bincount(u, weights, len(low)) for weights in (own, own * y))
        seen = long(count) + TINY
        off = long(total - count * level) / seen
        chance = LEVEL_ERRORS**2 * variance / (seen * long.size)
        sides.append(level + off * np.maximum(1 - chance / (off**2 + TINY), 0))
        some = short(count)
        squares.append(
            (short(total - count * sides[-1]) ** 2 * short.size)[some > 0] / (variance * some[some > 0])
        )
    excess = max(float(np.median(np.concatenate(squares))) / MEDIAN_DEVIATION**2 / TEXTURE, 1)
    step = np.maximum(sides[1] - sides[0], FAINTEST * contrast)
    return (sides[0] + sides[1] - step) / 2, step, excess
