"""Line-edge and line-width roughness: each row's own edge, less the share of its scatter that is noise.

A fitted front is smoother than the edge, and an edge found row by row is rougher, by the noise. Noise that
differs from row to row adds a flat floor to the edge's power spectrum, which is measured and taken away.
"""

from __future__ import annotations

import numpy as np

from ..base import Array

REACH = 8.0  # pixels to each side of a front that make up the edge's profile, unless another front is nearer
STEP = 0.25  # pixels between the samples of a profile, fine enough for its slope at a sharp edge
SOFTENING = 0.7  # pixels by which the profile is blurred before it serves as a matched filter
PASSES = 3  # of finding the edge about the last one found; more change nothing on simulated lines
WIDTHS = (1, 2, 4, 8, 16, 32)  # rows, of the kernels that may say from other rows where to look in each
FEWEST_ROWS = 32  # fewer leave too few frequencies to tell a floor
EXPONENTS = (1, 3)  # of the spectrum's fall: from an edge with exponential correlation to a smooth one
SHORTEST = 2  # rows; roughness that is correlated over fewer cannot be told from noise
LEAST_SHARE = 1e-6  # of the variance, that is noise or that is not, which keeps logarithms finite
SURE = 4  # standard errors of the noise's variance, below which an edge's has no correlation length


def row_edges(values: Array, front: Array, room: float) -> Array | None:
    """The edge in each row of `values`, near the x that `front` gives it; NaN where either is missing.

    The rows, lined up on the front, average to the edge's profile, be it a step, a line or a glow. A row's
    shift is how much of that profile's slope is left in it. None if single rows do not show the edge.
    """
    from scipy import ndimage

    reach = min(REACH, room)
    across = np.arange(-(reach // STEP), reach // STEP + 1) * STEP
    (rows,) = np.nonzero(np.isfinite(front))
    if len(rows) < FEWEST_ROWS or reach < 1:
        return None
    guess = front = front[rows]
    for _ in range(PASSES):
        places = np.broadcast_arrays(rows[:, None], guess[:, None] + across - 0.5)
        strip = ndimage.map_coordinates(values, places, float, order=1, mode="nearest")
        known = np.isfinite(strip).all(axis=1)
        if known.sum() < FEWEST_ROWS:
            return None
        profile = strip[known].mean(axis=0)
        weights = ndimage.gaussian_filter1d(profile, SOFTENING / STEP, order=1, mode="nearest")
        weights -= weights.mean()  # so that a brighter row is not a shifted one
        if not (gain := weights @ np.gradient(profile, STEP)) > 0:
            return None
        shifts = (profile - strip) @ weights / gain
        if shifts[known].std() > reach / 2:
            return None
        edge = guess + shifts
        guess = _from_neighbours(np.where(known, edge, front))
    edges = np.full(len(values), np.nan)
    edges[rows[known]] = edge[known]
    return edges


def _from_neighbours(edge: Array) -> Array:
    """Each row's edge as the others best predict it. Its own noise, lined up, would sharpen the profile."""
    from scipy import ndimage

    guesses = []
    for width in WIDTHS:
        lags = np.arange(-3 * width, 3 * width + 1)
        kernel = np.exp(-0.5 * (lags / width) ** 2) * (lags != 0)
        guesses.append(np.asarray(ndimage.convolve1d(edge, kernel / kernel.sum(), mode="mirror")))
    return min(guesses, key=lambda guess: np.square(guess - edge).sum())


def roughness(places: Array) -> tuple[float, float, float] | None:
    """Of values about their straight line: the true deviation, the noise's, and the correlation length.

    That is the lag, in rows, at which the true part's autocovariance falls to 1/e; NaN if noise hides it.
    """
    (rows,) = np.nonzero(np.isfinite(places))
    if len(rows) < FEWEST_ROWS:
        return None
    residuals = np.zeros(np.ptp(rows) + 1)
    residuals[rows - rows[0]] = places[rows] - np.polynomial.Polynomial.fit(rows, places[rows], 1)(rows)
    power = abs(np.fft.rfft(residuals, 2 * len(residuals))) ** 2 / len(rows)
    noise = _floor(power)
    covariance = np.fft.irfft(power - noise)[: len(residuals)]
    variance, length = max(covariance[0], 0), np.nan
    if variance > SURE * noise * np.sqrt(2 / len(rows)):
        lag = int(np.argmax(covariance < variance / np.e))
        length = lag - (variance / np.e - covariance[lag]) / (covariance[lag - 1] - covariance[lag])
    return float(np.sqrt(variance)), float(np.sqrt(noise)), float(length)


def _floor(power: Array) -> float:
    """The flat part of a periodogram. The rest is a power law with a knee, by Whittle's likelihood."""
    from scipy import optimize

    if not (mean := power.mean()):
        return 0
    power, squared = power[1:] / mean, (2 * np.sin(np.linspace(0, np.pi / 2, len(power))[1:])) ** 2

    def loss(guess: Array) -> float:
        floor, variance, length, exponent = np.exp(guess)
        shape = (1 + length**2 * squared) ** -exponent
        spectrum = floor + variance * shape / shape.mean()
        return float(np.mean(np.log(spectrum) + power / spectrum))

    shares = (LEAST_SHARE, 2)
    bounds = np.log([shares, shares, (SHORTEST, len(power)), EXPONENTS])
    start = np.log([max(power[len(power) // 2 :].mean(), LEAST_SHARE), 1 / 2, np.sqrt(len(power)), 1])
    return float(mean * np.exp(optimize.minimize(loss, start, bounds=bounds).x[0]))
