"""A division of an image into two levels, and what it is worth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..evidence import light as lighting
from ..evidence.light import Light
from ..evidence.noise import NoiseProfile
from ..evidence.sides import CERTAINTY
from ..geometry.contours import contours
from ..geometry.tube import Facing
from . import topology
from .grid import Grid, border

LEVELS_CHARGE = 6.0  # nats more that the first region must pay, as its levels too were chosen on the data
CORE = 0.1  # the least share of a side that must lie clear of the boundary, for its level to be read there
OUTLINE_PLACES = 200  # at which the light along the boundary is averaged
DEGREE_PIXELS = 48  # of the longer side for each degree of light beyond a ramp: what bends sooner is an edge
RAMP_PIXELS = 32  # and a ramp across fewer is a soft edge
AMBIGUOUS = 0.25  # contrasts from the threshold, within which a value is nearer to it than to either level


@dataclass(frozen=True, eq=False)
class Division:
    grid: Grid
    light: Light
    variances: tuple[float, float]  # on the low and the high side, as in `NoiseProfile`
    field: Array  # the smoothed image, less the midpoint of the levels
    high: Array
    gain: float  # nats by which it beats an image with no boundary
    across: bool = False  # whether it was sought as a horizon

    @property
    def ambiguous(self) -> float:
        """The share of the image that is nearer to the threshold than to either level."""
        return float(np.mean(np.abs(self.field[self.grid.cells]) < AMBIGUOUS * np.ptp(self.light.means)))

    def curves(self) -> tuple[list[Array], Facing | None]:
        """Rough curves in pixels, and where the high side lies if they may be one horizon."""
        facing: Facing | None
        if self.across:
            high, facing = topology.as_horizon(self.high)
            curves = [topology.horizon_curve(high, facing)]
        else:
            curves = contours(self.field, self.high)
            facing = topology.facing_of(curves[0], self.high.shape) if len(curves) == 1 else None
        return [np.minimum(xy * self.grid.side, self.grid.sample.lattice[2:]) for xy in curves], facing


def variances_of(grid: Grid, high: Array, noise: NoiseProfile, light: Light) -> tuple[float, float]:
    bright = grid.at(high, noise.xy)
    variances = np.array([noise.within(~bright), noise.within(bright)])
    if grid.sample.binary:
        # In a nearly clean mask the edges pass for noise. But a label varies only as its chance allows,
        # and at worst moves together with the block round it.
        chance = np.clip(light.means, CERTAINTY, 1 - CERTAINTY)
        variances = np.minimum(variances, chance * (1 - chance) * (2 * noise.grain) ** 2)
    return float(variances[0]), float(variances[1])


def light_of(grid: Grid, high: Array, noise: NoiseProfile, cut: float | None, even: bool = False) -> Light:
    """The levels, from cells that the boundary does not touch wherever there are enough."""
    touched, sides = border(high), []
    for side in (~high, high):
        core = (whole := side & grid.known) & ~touched
        sides.append(core if np.count_nonzero(core) > CORE * np.count_nonzero(whole) else whole)
    shape, weights = grid.sample.shape, [grid.sampled(side) * grid.sampled(grid.count) for side in sides]
    if cut is None and not even and weights[0].any() and weights[1].any():
        outline = np.flatnonzero(touched)
        y, x = (
            np.add(np.divmod(outline[:: len(outline) // OUTLINE_PLACES + 1], high.shape[1]), 0.5) * grid.side
        )
        along = lighting.terms(shape, x, y).mean(axis=0)
        data = grid.terms, grid.sampled(grid.mean), np.add(*weights)
        light = lighting.estimate(shape, *data, weights[1] > 0, along, noise.variance)
        if light.uneven and light.means[1] > light.means[0]:
            return light
    low, top = map(grid.mean_over, sides)
    return Light.even(shape, low, top).about(cut)


def net_gain(grid: Grid, light: Light, high: Array, variance: float, even: bool = False) -> float:
    """Nats saved against the best smooth light with no boundary, or an `even` one, after all charges."""
    most = (
        min(1 + max(light.shape) // DEGREE_PIXELS, lighting.DEGREE) if max(light.shape) >= RAMP_PIXELS else 0
    )
    models = [np.arange(lighting.term_count(degree)) for degree in range(1 if even else most + 1)]
    _, smooth = lighting.best_model(
        grid.terms, grid.sampled(grid.mean), grid.sampled(grid.count), models, variance
    )
    plain = grid.mean - grid.surface(smooth)
    residual = grid.mean - grid.surface(light.low) - grid.surface(light.contrast) * high
    saved = float(((plain * plain - residual * residual) * grid.count).sum(dtype=float)) / (2 * variance)
    terms = (light.size - 1 - len(smooth)) * np.log(grid.sample.sums.size) / 2
    return float(saved - grid.outline_cost(grid.edges(high)) - terms - grid.region_cost - LEVELS_CHARGE)
