"""Curves with a few parameters, fitted by Gauss-Newton steps between the updates of the sites."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import Array
from ..geometry.tube import Tube
from . import propagation
from .propagation import MovingMean, Sites, Strip

# From P parameters, in pixels, to the offset of each of N columns and its (N, P) derivatives.
Offsets = Callable[[Array], tuple[Array, Array]]

STEPS = 3  # of Gauss-Newton, which is enough from a start that follows the spline
LEAST_VARIANCE = 1e-9
# The misfit from the spline that noise can explain: so much for each degree of freedom less, and outright.
MISFIT_EACH, MISFIT = 3, 35


@dataclass(frozen=True, eq=False)
class Edge:
    """One curve's tube and strip, with the spline that other models start from."""

    tube: Tube
    strip: Strip
    sites: Sites
    mean: Array  # the spline's offsets
    leverage: Array  # its degrees of freedom in each column

    @property
    def dimension(self) -> float:
        return float(self.leverage.sum())

    @cached_property
    def window(self) -> MovingMean:
        return propagation.lay_out(self.tube).window()

    @property
    def closed(self) -> bool:
        return bool(self.tube.closed[0])

    def allows(self, offset: Array, dimension: float) -> bool:
        """Whether a curve keeps as near to the spline as the spline's own noise could explain."""
        misfit = self.sites.precision @ (offset - self.mean) ** 2
        return bool(misfit < MISFIT_EACH * max(self.dimension - dimension, 0) + MISFIT)


@dataclass(frozen=True, eq=False)
class Posterior:
    parameters: Array
    covariance: Array
    mean: Array
    variance: Array
    sites: Sites
    area_variance: float

    @property
    def predictive(self) -> float:
        return float(self.sites.predictive.sum())


def posterior(edge: Edge, offsets: Offsets, parameters: Array, sites: Sites, rounds: int) -> Posterior:
    """Expectation propagation, from these parameters and sites."""
    for turn in range(rounds):
        offset, slopes = offsets(parameters)
        step, covariance = _step(edge, sites.precision, sites.information, offset, slopes)
        parameters = parameters + step
        mean = offsets(parameters)[0] if turn == rounds - 1 else offset + slopes @ step
        variance = (slopes @ covariance * slopes).sum(axis=1).clip(LEAST_VARIANCE, edge.strip.reach**2)
        sites = propagation.update(edge.strip, sites, mean, variance, edge.window)
    swept = edge.tube.seen @ slopes * edge.tube.spacing[0]
    return Posterior(parameters, covariance, mean, variance, sites, abs(float(swept @ covariance @ swept)))


def project(edge: Edge, offsets: Offsets, parameters: Array, readings: Array) -> tuple[Array, Array]:
    """The parameters that best follow these readings of the offsets, and their covariance."""
    precision = edge.sites.precision
    for _ in range(STEPS):
        step, covariance = _step(edge, precision, precision * readings, *offsets(parameters))
        parameters = parameters + step
    return parameters, covariance


def _step(
    edge: Edge, precision: Array, information: Array, offset: Array, slopes: Array
) -> tuple[Array, Array]:
    """A step of the strip's reach costs half a nat, which fixes any parameter that the curve leaves free."""
    covariance = np.linalg.inv(slopes.T * precision @ slopes + np.eye(slopes.shape[1]) / edge.strip.reach**2)
    return covariance @ (slopes.T @ (information - precision * offset)), covariance
