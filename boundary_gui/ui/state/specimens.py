"""Simulated images that look like a laboratory's. They need only numpy, since the first paint shows them."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from ...engine.base import Array
from ...engine.simulation import TAU

SIZE = (256, 384)
Y, X = np.ogrid[: SIZE[0], : SIZE[1]]


def scratch(frame: int) -> Array:
    """Phase contrast: two sheets of cells, which differ from the gap only in grain, and creep across it."""
    lasting, rng = np.random.default_rng(0), np.random.default_rng([1, frame])
    half = 95 - 6.5 * frame
    left, right = (X.mean() + way * half + 6 * _grain(lasting, 12)[:, :1] for way in (-1, 1))
    cells = _blurred((left > X) | (right < X), 1) * 26 * _grain(rng, 1.3)
    return _bytes(rng.normal(120 + cells + 10 * X / SIZE[1], 3))


def nuclei() -> Array:
    """Fluorescence, with photon noise: ovals of unequal brightness, of which many touch."""
    rng, centres = np.random.default_rng(2), list[complex]()
    light = np.zeros(SIZE, np.float32)
    for x, y in rng.uniform(20, np.subtract(SIZE[::-1], 20), (110, 2)):
        if all(abs(complex(x, y) - other) > 25 for other in centres):
            centres.append(complex(x, y))
            box = np.s_[int(y) - 20 : int(y) + 20, int(x) - 20 : int(x) + 20]
            z = (X[:, box[1]] - x + 1j * (Y[box[0]] - y)) * np.exp(1j * rng.uniform(0, TAU))
            radius = np.hypot(z.real / rng.uniform(14, 18), z.imag / rng.uniform(11, 14))
            light[box] = np.maximum(light[box], rng.uniform(40, 75) * (radius < 1) * (1 - 0.3 * radius**2))
    return _bytes(rng.poisson(6 + _blurred(light, 1)))


def coating() -> Array:
    """An electron micrograph of a section: resin, an oxide and a bond coat, on metal."""
    rng = np.random.default_rng(3)
    depths = (depth + rough * _grain(rng, 14)[:1] for depth, rough in ((60, 5), (112, 7), (185, 4)))
    shades = np.take((35, 105, 160, 210), sum(depth < Y for depth in depths))
    return _bytes(rng.normal(_blurred(shades, 1), 16))


def fibres() -> Array:
    """Two fabrics of one brightness: a patch of fine grain among coarse."""
    rng = np.random.default_rng(4)
    patch = np.hypot((X - 200) / 120, (Y - 128) / 78) + 0.09 * _grain(rng, 18) < 1
    return _bytes(128 + 30 * np.where(patch, _grain(rng, 0.7), _grain(rng, 1.8)))


def _blurred(values: Array, width: float) -> Array:
    """By a Gaussian whose standard deviation is `width` pixels."""
    for length in values.shape:
        apart = np.subtract.outer(*[np.arange(length, dtype=np.float32)] * 2)
        weights = np.exp(-np.minimum((apart / width) ** 2 / 2, 30))
        values = (weights / weights.sum(axis=1, keepdims=True) @ values.astype(np.float32)).T
    return values


def _grain(rng: Generator, width: float) -> Array:
    """Blurred noise with a standard deviation of 1."""
    grain = _blurred(rng.standard_normal(SIZE, np.float32), width)
    return np.asarray(grain / grain.std())


def _bytes(values: Array) -> Array:
    return np.asarray(np.clip(values.round(), 0, 255), np.uint8)
