"""A division of an image into two levels, and what it is worth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..contours import contours
from . import light as lighting
from . import topology
from .grid import Grid, border, edges
from .light import Light
from .noise import Noise
from .topology import Way

DOUBT = 6.0  # nats more that the first region must pay, as its levels too were chosen on the data


@dataclass(frozen=True, eq=False)
class Division:
    grid: Grid
    light: Light
    variances: tuple[float, float]  # on the low and the high side, as `Noise.variance`
    field: Array  # the smoothed image, less the midpoint of the levels
    high: Array
    gain: float  # nats by which it beats an image with no boundary
    across: bool = False  # whether it was sought as a horizon

    @property
    def doubtful(self) -> float:
        """The share of the image that is nearer to the threshold than to either level."""
        return float(np.mean(np.abs(self.field[self.grid.cells]) < np.ptp(self.light.means) / 4))

    def curves(self) -> tuple[list[Array], Way | None]:
        """Rough curves, and the way to the high side if they may be one horizon."""
        way: Way | None
        if self.across:
            high, way = topology.as_horizon(self.high)
            curves = [topology.horizon_curve(high, way)]
        else:
            size = np.abs(self.field) + 1e-12
            curves = contours(np.where(self.high, size, -size))
            way = topology.way_of(curves[0], self.high.shape) if len(curves) == 1 else None
        return [np.minimum(xy * self.grid.side, self.grid.pixels.frame[2:]) for xy in curves], way


def variances_of(grid: Grid, high: Array, noise: Noise) -> tuple[float, float]:
    bright = grid.at(high, noise.xy)
    return noise.within(~bright), noise.within(bright)


def levels_of(grid: Grid, high: Array, noise: Noise, cut: float | None, even: bool = False) -> Light:
    """The levels, from cells that the boundary does not touch wherever there are enough."""
    inner, sides = ~border(high), []
    for side in (~high, high):
        whole, core = grid.count * side, grid.count * (side & inner)
        sides.append(core if core.sum() > 0.1 * whole.sum() else whole)
    shape, weights = grid.pixels.unit.shape, [grid.sampled(side) for side in sides]
    if cut is None and not even and weights[0].any() and weights[1].any():
        rim = np.flatnonzero(~inner)
        y, x = (np.add(np.divmod(rim[:: len(rim) // 200 + 1], high.shape[1]), 0.5)) * grid.side
        light = lighting.estimate(
            shape,
            grid.terms,
            grid.sampled(grid.mean),
            np.add(*weights),
            weights[1] > 0,
            lighting.terms(shape, x, y).mean(axis=0),
            noise.variance,
        )
        if light.size > 2 and light.means[1] > light.means[0]:
            return light
    low, top = (float((grid.mean * side).sum(dtype=float) / side.sum(dtype=float)) for side in sides)
    return Light.even(shape, low, top).about(cut)


def net_gain(grid: Grid, light: Light, high: Array, variance: float) -> float:
    """Nats saved against the best smooth light with no boundary, after all charges."""
    low, contrast = grid.surface(light.low), grid.surface(light.contrast)
    # Light that bends within a couple of dozen pixels is an edge.
    models = [np.arange(size) for size in (1, 3, 6, 10, 15)[: 2 + max(light.shape) // 48]]
    _, beta = lighting.best_model(
        grid.terms, grid.sampled(grid.mean), grid.sampled(grid.count), models, variance
    )
    plain, residual = grid.mean - grid.surface(beta), grid.mean - low - contrast * high
    saved = float(((plain * plain - residual * residual) * grid.count).sum(dtype=float)) / (2 * variance)
    terms = (light.size - 1 - len(beta)) * np.log(grid.pixels.unit.size) / 2
    return float(saved - grid.outline_cost(edges(high)) - terms - grid.region_cost - DOUBT)
