"""First curves from a rough mask that was found elsewhere: by another reading of the image, or from marks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..evidence.light import NO_CONTRAST, Light
from ..evidence.noise import LEAST_VARIANCE, NoiseProfile
from ..evidence.sample import Sample
from ..evidence.sides import Evidence
from ..geometry.blur import blur
from ..geometry.contours import contours
from ..geometry.locating import Locator
from ..geometry.surface import count_edges, dilated, small_regions
from ..geometry.tube import STEP, around
from . import topology
from .first import Corridor, FirstCurves
from .grid import REGION_CHARGE

BESIDE = 4  # slacks from the outline, within which the levels are read
ROUNDING = 0.6  # pixels of smoothing, that take the steps off an outline
CROWDED = 0.5  # grains of area to an edge of outline: that of a disc whose radius is little over one
DISTINCT = 3  # standard deviations of a pixel, between the levels
NOISIEST = 4  # slacks: the most that noise is taken to have moved a trusted outline


@dataclass(frozen=True, eq=False)
class RoughMask:
    high: Array  # over the sample's lattice
    slack: float  # about how far its outline may be off, in pixels
    grain: float  # the least distance at which the sample's values can be independent
    trusted: bool = False  # whether the curves must keep near it, whatever stronger edge lies beside


def outlines(sample: Sample, noise: NoiseProfile, mask: RoughMask, geometry: str) -> FirstCurves | None:
    high = np.ascontiguousarray(mask.high)
    sides = [
        sample.sums[side & dilated(~side, int(BESIDE * mask.slack)) & sample.counts] for side in (~high, high)
    ]
    if not all(map(len, sides)):
        return None
    low, top = (float(side.mean(dtype=float)) for side in sides)
    bright = high[noise.xy[:, 1], noise.xy[:, 0]]
    variances, grain, whitening = (noise.within(~bright), noise.within(bright)), noise.grain, noise.whitening
    if CROWDED * noise.grain * count_edges(high) > min(np.count_nonzero(high), np.count_nonzero(~high)):
        # The regions are no wider than the supposed noise's grain, so it is they that were measured.
        # Objects differ from each other too, so the noise is read on the quieter side.
        variances = (max(min(float(side.var()) for side in sides), LEAST_VARIANCE),) * 2
        grain, whitening = 1, 0

    if mask.trusted:
        high = _without_specks(sample, high, (low, top), variances, (BESIDE * mask.slack) ** 2)
    if geometry == "horizon" and not mask.trusted:
        curves = [topology.horizon_curve(*topology.as_horizon(high))]
    else:
        curves = contours(blur(high, ROUNDING) - 0.5, high)
    if not curves:
        return None
    bandwidth, corridor = mask.slack, None
    if mask.trusted:
        # If single pixels tell the sides apart, any great noise that was measured is the regions themselves.
        distinct = top - low > DISTINCT * np.sqrt(np.mean([side.var() for side in sides]))
        noisy = min(noise.bandwidth(top - low), 1 if distinct else NOISIEST * mask.slack)
        bandwidth = max(mask.slack / 2, noisy, 1)
        corridor = Corridor(Locator(around(curves, STEP), 1), max(bandwidth, 2 * noisy))
    light = Light.even(sample.shape, low, max(top, low + NO_CONTRAST))
    evidence = Evidence(sample, light, variances, max(grain, mask.grain), bandwidth, whitening=whitening)
    facing = topology.facing_of(curves[0], sample.shape) if len(curves) == 1 and not corridor else None
    return FirstCurves(curves, evidence, facing, corridor)


def _without_specks(
    sample: Sample, high: Array, levels: tuple[float, float], variances: tuple[float, float], most: float
) -> Array:
    """The mask, less its regions of up to `most` pixels that noise alone could have made somewhere."""
    (low, top), high = levels, high.copy()
    for sign, own in ((1, high.copy()), (-1, ~high)):
        cells, labels, _ = small_regions(own, most + 1)
        places = np.unravel_index(cells, sample.shape)
        rises = np.bincount(labels, (sample.sums[places] - (low + top) / 2) * sample.counts[places])
        weak = sign * rises * (top - low) / min(variances) < REGION_CHARGE + np.log(sample.n)
        high.put(cells[weak[labels]], sign < 0)
    return high
