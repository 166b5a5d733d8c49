"""Curves with a few parameters, fitted by Gauss-Newton steps between the sites' updates.

Conics and sums of a few harmonics are the low-order models of the `smooth` family.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base import Array
from ..charts.tube import Tube
from . import sites as ep
from .proposal import Proposal, Z, outline
from .sites import Sites, Strip, Window

Model = Callable[[Array], tuple[Array, Array]]  # parameters to each column's offset and its derivatives
HARMONICS = 16
STANDS_OUT = 11.0  # summed squared z-scores of a harmonic's two terms: noise passes it once in 250
HARMONIC_CHARGE = 2.0  # nats for picking one, on all the columns


@dataclass(frozen=True, eq=False)
class Problem:
    """One curve's tube and strip, with the spline that is to be bettered."""

    tube: Tube
    strip: Strip
    window: Window
    sites: Sites
    mean: Array
    dimension: float
    merit: float

    def hopeless(self, offset: Array, dimension: float) -> bool:
        """Whether a curve strays further from the spline than the spline's own noise could explain."""
        misfit = self.sites.weight @ (offset - self.mean) ** 2
        return not misfit < 3 * max(self.dimension - dimension, 0) + 25


@dataclass(frozen=True, eq=False)
class Solution:
    parameters: Array
    covariance: Array
    mean: Array
    variance: Array
    sites: Sites
    area_variance: float

    @property
    def held_out(self) -> float:
        return float(self.sites.held_out.sum())


def solve(problem: Problem, model: Model, parameters: Array, sites: Sites, rounds: int) -> Solution:
    strip = problem.strip
    for turn in range(rounds):
        offset, slopes = model(parameters)
        step, covariance = _step(problem, sites.weight, sites.pull, offset, slopes)
        parameters = parameters + step
        mean, variance = (
            offset + slopes @ step,
            (slopes @ covariance * slopes).sum(axis=1).clip(1e-9, strip.reach**2),
        )
        if turn == rounds - 1:
            mean = model(parameters)[0]
        sites = ep.update(strip, sites, mean, variance, problem.window)
    swept = slopes.sum(axis=0) * problem.tube.spacing[0]
    return Solution(parameters, covariance, mean, variance, sites, abs(float(swept @ covariance @ swept)))


def _project(problem: Problem, model: Model, parameters: Array, pull: Array) -> tuple[Array, Array]:
    """The parameters that best follow the sites with this `pull`, and their covariance."""
    for _ in range(3):
        offset, slopes = model(parameters)
        step, covariance = _step(problem, problem.sites.weight, pull, offset, slopes)
        parameters = parameters + step
    return parameters, covariance


def _step(problem: Problem, weight: Array, pull: Array, offset: Array, slopes: Array) -> tuple[Array, Array]:
    """Parameters are in pixels, and a step of the strip's reach costs half a nat, which fixes any gauge."""
    covariance = np.linalg.inv(slopes.T * weight @ slopes + np.eye(slopes.shape[1]) / problem.strip.reach**2)
    return covariance @ (slopes.T @ (pull - weight * offset)), covariance


def _propose(
    problem: Problem, model: Model, parameters: Array, note: str, size: int, charge: float
) -> Proposal | None:
    parameters, _ = _project(problem, model, parameters, problem.sites.weight * problem.mean)
    if problem.hopeless(model(parameters)[0], size):
        return None
    found = solve(problem, model, parameters, problem.sites, 6)
    half = Z * np.sqrt(found.variance)
    (rows,) = outline(problem.tube, found.mean, found.mean - half, found.mean + half)
    gain = float(problem.strip.at(found.mean).sum())
    return Proposal("smooth", note, size, size, gain, found.held_out, charge, rows, found.area_variance)


def conic(problem: Problem) -> Proposal | None:
    """An ellipse, or an arc of any conic."""
    tube = problem.tube
    centre, radius = tube.xy.mean(axis=0), float(tube.xy.std(axis=0).max())
    nx, ny = tube.normal.T

    def terms(offset: Array) -> tuple[Array, Array]:
        x, y = ((tube.at(offset) - centre) / radius).T
        along = np.array([2 * x * nx, x * ny + y * nx, 2 * y * ny, nx, ny, 0 * x])
        return np.array([x * x, x * y, y * y, x, y, 1 + 0 * x]).T, along.T / radius

    values, slopes = terms(problem.mean)
    bends = np.array([nx * nx, nx * ny, ny * ny]).T / radius**2
    start = np.linalg.eigh(values.T @ values)[1][:, 0]
    start /= np.mean(slopes @ start) or 1

    def model(q: Array) -> tuple[Array, Array]:
        a, b, c = bends @ q[:3], np.maximum(slopes @ q, 0.02), values @ q
        root = np.sqrt(np.maximum(b * b - 4 * a * c, b * b / 16))
        offset = problem.mean - 2 * c / (b + root)
        return offset, -terms(offset)[0] / root[:, None]

    return _propose(problem, model, start, "an ellipse" if tube.closed[0] else "a conic arc", 5, 0)


def harmonics(problem: Problem) -> Proposal | None:
    """A star-shaped outline whose radius is a sum of the few harmonics that stand out from the noise."""
    tube, sites = problem.tube, problem.sites
    if not tube.closed[0]:
        return None
    place, normal = tube.at(problem.mean) @ (1, 1j), tube.normal @ (1, 1j)
    ring = np.append(place, place[0])
    cross = (ring[:-1].conj() * ring[1:]).imag
    middle = (ring[:-1] + ring[1:]) @ cross / (3 * cross.sum() or 1)
    if (np.sign(cross.sum()) * ((place - middle).conj() * normal).real > -0.2 * np.abs(place - middle)).any():
        return None
    orders = np.arange(2, min(HARMONICS, len(place) // 6) + 1)

    def model_of(orders: Array) -> Model:
        def model(q: Array) -> tuple[Array, Array]:
            arm = place - complex(*q[:2])
            radius, out = np.abs(arm), arm / np.abs(arm)
            waves = out[:, None] ** orders
            sizes = q[3::2] - 1j * q[4::2]
            slope = out * (1 - 1j * (waves @ (1j * orders * sizes)).real / radius)
            across = (slope.conj() * normal).real
            across = np.copysign(np.maximum(np.abs(across), 0.3), across)
            slopes = np.column_stack([slope.real, slope.imag, np.ones(len(arm)), waves.view(float)])
            return problem.mean + (q[2] + (waves @ sizes).real - radius) / across, slopes / across[:, None]

        return model

    start = np.r_[middle.real, middle.imag, np.abs(place - middle).mean(), np.zeros(2 * len(orders))]
    start, covariance = _project(problem, model_of(orders), start, sites.pull)
    kept = (start**2 / covariance.diagonal())[3:].reshape(-1, 2).sum(axis=1) > STANDS_OUT
    start, count = np.r_[start[:3], start[3:][np.repeat(kept, 2)]], int(kept.sum())
    note = f"a circle with {count} harmonic{'s' * (count != 1)}" if count else "a circle"
    return _propose(problem, model_of(orders[kept]), start, note, len(start), HARMONIC_CHARGE * count)
