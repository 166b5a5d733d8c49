"""Noisy images and labelled points whose true region is known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .base import Array, InputError
from .evidence.points import Points

TAU = 2 * np.pi
WALK_STEPS = 8192  # a Brownian path stays rough down to one pixel of the widest usual image
BAND = 32  # rows drawn by one generator, so that any rows can be redrawn alone
GRAIN = (1, 4, 6, 4, 1)  # blur of correlated noise: neighbours correlate at 0.8, as in ultrasound


@dataclass(frozen=True)
class Shape:
    geometry: str
    inside: Callable[[Array, Array, Generator], Array]  # on the unit square, varied by the generator
    smoothness: float = np.inf  # the Hölder exponent of its boundary


def _line(x: Array, y: Array, rng: Generator) -> Array:
    return y > np.interp(x, (0, 1), rng.uniform(0.25, 0.75, 2))


def _wave(x: Array, y: Array, rng: Generator) -> Array:
    first, second = rng.uniform(0, TAU, 2)
    return np.asarray(y > 0.5 + 0.16 * np.sin(TAU * x + first) + 0.06 * np.sin(2.5 * TAU * x + second))


def _terraces(x: Array, y: Array, rng: Generator) -> Array:
    edges = (np.arange(1, 5) + rng.uniform(-0.35, 0.35, 4)) / 5
    return y > rng.permutation(np.linspace(0.3, 0.7, 5))[np.searchsorted(edges, x)]


def _zigzag(x: Array, y: Array, rng: Generator) -> Array:
    corners = np.r_[0, (np.arange(1, 4) + rng.uniform(-0.3, 0.3, 3)) / 4, 1]
    return y > np.interp(x, corners, 0.5 + rng.uniform(0.06, 0.2, 5) * (1, -1, 1, -1, 1))


def _brownian(x: Array, y: Array, rng: Generator) -> Array:
    walk = rng.normal(0, 0.3 / np.sqrt(WALK_STEPS), WALK_STEPS).cumsum()
    heights = np.clip(0.5 + walk - (walk.min() + walk.max()) / 2, 0.05, 0.95)
    return np.asarray(y > np.interp(x, np.linspace(0, 1, WALK_STEPS), heights))


def _turned(x: Array, y: Array, rng: Generator) -> Array:
    """Complex coordinates about a place near the middle, turned at random."""
    centre = complex(*rng.uniform(0.47, 0.53, 2))
    return np.asarray((x + 1j * y - centre) * np.exp(1j * rng.uniform(0, TAU)))


def _disc(x: Array, y: Array, rng: Generator) -> Array:
    return np.asarray(np.abs(_turned(x, y, rng)) < 0.3)


def _ellipse(x: Array, y: Array, rng: Generator) -> Array:
    z = _turned(x, y, rng)
    return np.asarray(np.hypot(z.real / 0.38, z.imag / 0.22) < 1)


def _triangle(x: Array, y: Array, rng: Generator) -> Array:
    z = _turned(x, y, rng)
    return np.asarray(np.max([(z * np.exp(1j * TAU * side / 3)).real for side in range(3)], axis=0) < 0.21)


def _star(x: Array, y: Array, rng: Generator) -> Array:
    z = _turned(x, y, rng)
    return np.asarray(np.abs(z) < 0.3 + 0.08 * np.sin(5 * np.angle(z)))


def _horseshoe(x: Array, y: Array, rng: Generator) -> Array:
    z = _turned(x, y, rng)
    return np.asarray((np.abs(np.abs(z) - 0.29) < 0.1) & (np.abs(np.angle(z)) > 0.6))


def _ring(x: Array, y: Array, rng: Generator) -> Array:
    z = _turned(x, y, rng)
    return np.asarray((np.abs(z) < 0.4) & (np.abs(z - 0.04) > 0.19))


def _blobs(x: Array, y: Array, rng: Generator) -> Array:
    z = _turned(x, y, rng)
    discs = [np.abs(z - 0.27 * np.exp(1j * TAU * k / 3)) < 0.11 + 0.03 * k for k in range(3)]
    return np.asarray(np.any(discs, axis=0))


SHAPES = {
    "wave": Shape("horizon", _wave),
    "line": Shape("horizon", _line),
    "terraces": Shape("horizon", _terraces, 1),
    "zigzag": Shape("horizon", _zigzag, 2),
    "brownian": Shape("horizon", _brownian, 0.5),
    "disc": Shape("outline", _disc),
    "ellipse": Shape("outline", _ellipse),
    "triangle": Shape("outline", _triangle, 2),
    "star": Shape("outline", _star),
    "horseshoe": Shape("outline", _horseshoe, 2),
    "ring": Shape("regions", _ring),
    "blobs": Shape("regions", _blobs),
}


@dataclass(frozen=True)
class Noise:
    """What is laid over a mask. The draw is the same whatever the mask, so painting disturbs nothing."""

    kind: str = "binary"
    levels: tuple[float, float] = (0.3, 0.7)  # the mean off the mask, and on it
    seed: int = 0

    def over(self, mask: Array, rows: slice = slice(None)) -> Array:
        """These rows of the noisy image."""
        if self.kind not in NOISES:
            raise InputError(f"There is no noise called {self.kind!r}; choose from {', '.join(NOISES)}.")
        kind = NOISES[self.kind]
        if not all(kind.least <= level <= kind.most for level in self.levels):
            raise InputError(f"Levels of {self.kind} noise lie between {kind.least:g} and {kind.most:g}.")
        start, stop, _ = rows.indices(len(mask))

        def field(draw: Callable[[Generator, tuple[int, int]], Array], extra: int = 0) -> Array:
            bands = range(start // BAND, (stop + extra) // BAND + 1)
            size = (BAND, mask.shape[1] + extra)
            drawn = np.concatenate([draw(np.random.default_rng([self.seed, 1, b]), size) for b in bands])
            return drawn[start % BAND :][: stop - start + extra]

        low, high = (np.float32(level) for level in self.levels)
        return kind.draw(np.where(mask[rows], high, low), field, self.levels)


Field = Callable[..., Array]  # lays a generator's draws over the rows, with `extra` rows and columns


@dataclass(frozen=True)
class Kind:
    label: str
    least: float  # the range that a level may take
    most: float
    levels: tuple[float, float]  # a pair at which a boundary is faint but plain
    draw: Callable[[Array, Field, tuple[float, float]], Array]  # values with the given means


def _binary(mean: Array, field: Field, levels: tuple[float, float]) -> Array:
    return (field(lambda rng, size: rng.random(size, np.float32)) < mean).view(np.uint8)


def _gaussian(mean: Array, field: Field, levels: tuple[float, float]) -> Array:
    return np.asarray(mean + field(lambda rng, size: rng.standard_normal(size, np.float32)))


def _photons(mean: Array, field: Field, levels: tuple[float, float]) -> Array:
    low, high = (field(lambda rng, size, level=level: rng.poisson(level, size)) for level in levels)
    return np.where(mean == np.float32(levels[1]), high, low).astype(np.uint16)


def _speckle(mean: Array, field: Field, levels: tuple[float, float]) -> Array:
    return np.asarray(mean * field(lambda rng, size: rng.standard_exponential(size, np.float32)))


def _correlated(mean: Array, field: Field, levels: tuple[float, float]) -> Array:
    grain = field(lambda rng, size: rng.standard_normal(size, np.float32), len(GRAIN) - 1)
    weights = np.divide(GRAIN, np.linalg.norm(GRAIN)).astype(np.float32)
    for length in mean.shape:
        grain = np.sum([weight * grain[k : k + length] for k, weight in enumerate(weights)], axis=0).T
    return np.asarray(mean + grain)


NOISES = {
    "binary": Kind("Black and white", 0, 1, (0.3, 0.7), _binary),
    "gaussian": Kind("Gaussian", -1e6, 1e6, (0, 1), _gaussian),
    "photons": Kind("Photon counts", 0, 1e4, (1, 2), _photons),
    "speckle": Kind("Speckle", 0, 1e6, (1, 2.5), _speckle),
    "correlated": Kind("Correlated", -1e6, 1e6, (0, 2), _correlated),
}


def inside(shape: str | Array, x: Array, y: Array, seed: int = 0) -> Array:
    """Which places of the unit square lie in a named shape, or in a mask stretched over the square."""
    if not isinstance(shape, str):
        row, column = (np.clip(at * n, 0, n - 1).astype(int) for at, n in zip((y, x), shape.shape))
        return np.asarray(shape[row, column], bool)
    if shape not in SHAPES:
        raise InputError(f"There is no shape called {shape!r}; choose from {', '.join(SHAPES)}.")
    return SHAPES[shape].inside(x, y, np.random.default_rng([seed, 0]))


def region(shape: str | Array, size: tuple[int, int] = (256, 256), seed: int = 0) -> Array:
    """The true mask of a shape, with `size` rows and columns."""
    y, x = ((np.arange(count) + 0.5) / count for count in size)
    return inside(shape, x[None], y[:, None], seed)


def noisy(mask: Array, levels: tuple[float, float], noise: str = "binary", seed: int = 0) -> Array:
    """An image whose mean is `levels[1]` on the mask and `levels[0]` off it."""
    return Noise(noise, levels, seed).over(mask)


def scatter(shape: str | Array, levels: tuple[float, float], count: int = 1500, seed: int = 0) -> Points:
    """Uniform points of the unit square, labelled 1 with probability `levels[1]` in the shape."""
    x, y, lot = np.random.default_rng([seed, 2]).random((count, 3)).T
    return Points(x, y, lot < np.where(inside(shape, x, y, seed), levels[1], levels[0]))
