"""Line-edge and line-width roughness: each row's own edge, less the share of its scatter that is noise.

A fitted front is smoother than the edge, and an edge found row by row is rougher, by the noise. Noise adds
a floor to the edge's power spectrum. Its shape is read beside the edge, and its height fitted and taken away.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..base import Array
from ..progress import report

REACHES = (8.0, 16.0, 32.0)  # pixels to each side of a front that may make up its profile, for sharp to soft
BESIDE = (-1.25, -0.9, 0.9, 1.25)  # reaches from the edge: clear of it, of the next one, and of each other
MOST_LAGS = 8  # rows over which noise may be correlated, as far as within one of JPEG's blocks
STEP = 0.25  # pixels between the samples of a profile, fine enough for its slope at a sharp edge
SOFTENING = 1 / 12  # of the reach, by which the profile is blurred before it serves as a matched filter
PASSES = 3  # of finding the edge about the last one found; more change nothing on simulated lines
WIDTHS = (1, 2, 4, 8, 16, 32)  # rows, of the kernels that may say from other rows where to look in each
FEWEST_ROWS = 32  # fewer leave too few frequencies to tell a floor
EXPONENTS = (1, 3)  # of the spectrum's fall: from an edge with exponential correlation to a smooth one
SHORTEST = 2  # rows; roughness that is correlated over fewer cannot be told from noise
LEAST_SHARE = 1e-6  # of the variance, that is noise or that is not, which keeps logarithms finite
UNEVEN = 0.3  # by about which the log of the noise's variance may differ on the edge and beside it
SURE = 4  # standard errors of the noise's variance, below which an edge's has no correlation length


def row_edges(values: Array, front: Array, room: float) -> Array | None:
    """The edge in each row of `values`, near the x that `front` gives it; NaN where either is missing.

    Below it is what the same filter finds at each place `BESIDE` the edge, where there is only noise.
    `room` is half the distance to the next front. None if single rows do not show the edge.
    """
    (rows,) = np.nonzero(np.isfinite(front))
    if len(rows) < FEWEST_ROWS or room < 1:
        return None
    guess = front = front[rows]
    tried = (_matched(values, rows, guess, reach) for reach in {min(reach, room) for reach in REACHES})
    found = min(filter(None, tried), key=lambda each: np.nanstd(each.shifts), default=None)
    for _ in range(PASSES - 1):
        if found:
            guess = _from_neighbours(np.where(np.isnan(found.shifts), front, guess + found.shifts))
            found = _matched(values, rows, guess, found.reach)
    if not found:
        return None
    aside = (_strip(values, rows, guess + share * found.reach, found.reach) for share in BESIDE)
    edges = np.full((1 + len(BESIDE), len(values)), np.nan)
    edges[:, rows] = guess + found.shifts, *(strip @ found.weights for strip in aside)
    return edges


class Match(NamedTuple):
    reach: float
    weights: Array  # that turn a row's profile into its shift
    shifts: Array


def _strip(values: Array, rows: Array, middle: Array, reach: float) -> Array:
    from scipy import ndimage

    report()
    across = np.arange(-(reach // STEP), reach // STEP + 1) * STEP
    places = np.broadcast_arrays(rows[:, None], middle[:, None] + across - 0.5)
    return np.asarray(ndimage.map_coordinates(values, places, float, order=1, mode="nearest"))


def _matched(values: Array, rows: Array, guess: Array, reach: float) -> Match | None:
    """The rows, lined up on the guess, average to the edge's profile, be it a step, a line or a glow.

    A row's shift is how much of that profile's slope is left in it.
    """
    from scipy import ndimage

    strip = _strip(values, rows, guess, reach)
    known = np.isfinite(strip).all(axis=1)
    if known.sum() < FEWEST_ROWS:
        return None
    profile = strip[known].mean(axis=0)
    weights = ndimage.gaussian_filter1d(
        profile, SOFTENING * max(reach, REACHES[0]) / STEP, order=1, mode="nearest"
    )
    weights -= weights.mean()  # so that a brighter row is not a shifted one
    if not (gain := weights @ np.gradient(profile, STEP)) > 0:
        return None
    shifts = (profile - strip) @ weights / gain
    return Match(reach, weights / gain, shifts) if shifts[known].std() < reach / 2 else None


def _from_neighbours(edge: Array) -> Array:
    """Each row's edge as the others best predict it. Its own noise, lined up, would sharpen the profile."""
    from scipy import ndimage

    guesses = []
    for width in WIDTHS:
        lags = np.arange(-3 * width, 3 * width + 1)
        kernel = np.exp(-0.5 * (lags / width) ** 2) * (lags != 0)
        guesses.append(np.asarray(ndimage.convolve1d(edge, kernel / kernel.sum(), mode="mirror")))
    return min(guesses, key=lambda guess: np.square(guess - edge).sum())


def roughness(edges: Array) -> tuple[float, float, float] | None:
    """Of `row_edges`, about their line: the true deviation, the noise's, and the correlation length.

    That is the lag, in rows, at which the true part's autocovariance falls to 1/e; NaN if noise hides it.
    """
    places = edges[0]
    (rows,) = np.nonzero(np.isfinite(places))
    if len(rows) < FEWEST_ROWS:
        return None
    residuals = np.zeros(np.ptp(rows) + 1)
    residuals[rows - rows[0]] = places[rows] - np.polynomial.Polynomial.fit(rows, places[rows], 1)(rows)
    power = abs(np.fft.rfft(residuals, 2 * len(residuals))) ** 2 / len(rows)
    colour, beside = _colour(edges[1:], len(residuals))
    noise = _floor(power, colour, beside)
    covariance = np.fft.irfft(power - noise * colour)[: len(residuals)]
    variance, length = max(covariance[0], 0), np.nan
    if variance > SURE * noise * np.sqrt(2 * np.mean(colour**2) / len(rows)):
        lag = int(np.argmax(covariance < variance / np.e))
        length = lag - (variance / np.e - covariance[lag]) / (covariance[lag - 1] - covariance[lag])
    return float(np.sqrt(variance)), float(np.sqrt(noise)), float(length)


def _colour(noise: Array, rows: int) -> tuple[Array, float]:
    """The spectrum, of mean 1, of the autoregression that the BIC picks for the noise; and its variance."""
    from scipy import linalg

    known = np.isfinite(noise)
    means = np.nansum(noise, axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    noise, count = np.where(known, noise - means, 0), known.sum()
    sums = np.array([np.vdot(noise[:, k:], noise[:, : noise.shape[1] - k]) for k in range(MOST_LAGS + 1)])
    if not sums[0]:
        return np.ones(rows + 1), 0
    models = [
        np.append(1, -linalg.solve_toeplitz(sums[:k], sums[1 : k + 1])) for k in range(1, MOST_LAGS + 1)
    ]
    best = min(
        [np.ones(1), *models], key=lambda a: count * np.log(a @ sums[: len(a)]) + len(a) * np.log(count)
    )
    spectrum = abs(np.fft.rfft(best, 2 * rows)) ** -2
    return spectrum / spectrum.mean(), float(sums[0] / count)


def _floor(power: Array, colour: Array, beside: float) -> float:
    """How much of a periodogram has this colour. The rest is a power law with a knee; Whittle's fit.

    Smeared noise looks like fine roughness, so the variance `beside` the edge serves as a prior.
    """
    from scipy import optimize

    if not (mean := power.mean()):
        return 0
    power, squared = power[1:] / mean, (2 * np.sin(np.linspace(0, np.pi / 2, len(power))[1:])) ** 2

    expected = np.clip(beside / mean, LEAST_SHARE, 1)

    pull = bool(beside) / UNEVEN**2

    def loss(guess: Array) -> tuple[float, Array]:
        """With its gradient, in the logarithms of the four unknowns."""
        floor, variance, length, exponent = np.exp(guess)
        knee, off = 1 + length**2 * squared, np.log(floor / expected)
        shape = knee**-exponent / np.mean(knee**-exponent)
        noise, edge = floor * colour[1:], variance * shape
        spectrum, bends = noise + edge, -exponent * np.array([2 - 2 / knee, np.log(knee)])
        slopes = np.vstack([noise, edge, edge * (bends - (bends * shape).mean(axis=1, keepdims=True))])
        gradient = slopes @ ((spectrum - power) / spectrum**2) + (2 * pull * off, 0, 0, 0)
        return (np.sum(np.log(spectrum) + power / spectrum) + pull * off**2) / len(power), gradient / len(
            power
        )

    shares = (LEAST_SHARE, 2)
    bounds = np.log([shares, shares, (SHORTEST, len(power)), EXPONENTS])
    start = np.log([expected, 1 / 2, np.sqrt(len(power)), 1])
    return float(mean * np.exp(optimize.minimize(loss, start, jac=True, bounds=bounds).x[0]))
