"""How hard a problem is: its margin, the rate which that implies, and hold-out's remainder.

The margin h is the least value of |2P - 1|. Ranked from the least sure point to the surest, that value rises
from h; and if h is 0, it rises like the rank to the power kappa - 1, kappa being Tsybakov's exponent. Such a
rise is fitted to how often labels agree with their side, and the intervals are those of its likelihood.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import spatial, special

from . import registry
from .base import TINY, Z95, Array, InputError
from .charts.plane import OWN, Chart, Model
from .evidence.points import Points, sample_of
from .evidence.sample import Sample
from .families import gaussian_process
from .fitting import Fitter
from .geometry.curves import subdivide
from .result import Fit
from .rules.holdout import remainder
from .settings import Settings

MOST_POINTS = 20_000  # these give the margin as finely as it is tried
MARGINS = np.linspace(0, 1, 51)  # that are tried, for the foot of the rise and for its top
POWERS = 2 ** np.linspace(-1.25, 2.5, 16)  # and values of kappa - 1
KNEES, WIDEST = 12, 40  # so many spans of the rise, in shares of the points; the widest never levels off
# Where a steady margin fits, only a rise this broad, and not steep at first, widens its interval:
# some narrow dip always fits as well.
BROAD = 1 / 3
# A curve of dimension D puts about D/(2h²) points on the wrong side. Six times as many nearest to it are left
# out, and a rise must span four times those to be told from a jump.
DOUBTFUL, MOST_DOUBTFUL, RESOLVED = 3, 0.12, 4
ROUNDING = 2  # cells of the lattice, within which a side is in doubt however many the points
NEAR = 1 / 3  # the share of the points, nearest to the boundary, that give that h
FOLDS = 4  # each is ranked by what the others say of its places
GROUPS, SHOWN_GROUPS = 30, 10  # of ranks, in the likelihood and in the plot
LOWEST = 0.5 ** np.arange(6)  # the shares of the ranks whose mean may bound h
FEWEST = 40  # points; fewer leave every margin possible
PRECISION = 1 / 500  # of the frame, to which distances from the boundary are taken
# Nats below the best fit. One ranking and a rise of just this form would need 1.9 for a 95% interval; this
# allows for the lower of two rankings, and for other forms. Set on simulated scenes.
LIKELY = 3.5


class Rise(NamedTuple):
    """The mean margin in groups of points, against the share of the points that are less sure."""

    share: Array
    margin: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class MarginEstimate:
    h: float  # the least |2P - 1|; 0 if the data allow that but no steady margin. For an image, b - a
    interval: tuple[float, float]  # holds h 95 times in 100
    kappa: float = 1  # Tsybakov's exponent, which is 1 when h is positive
    kappas: tuple[float, float] = 1, 1  # its interval, if h is 0
    resolution: float = 0  # the share of the points that the narrowest rise in that interval spans
    rise: Rise | None = None
    ranking: str = "nearest to the boundary first"
    # What hold-out may lose beyond three times the best candidate's excess risk; NaN without it.
    remainder: float = np.nan
    text: str = ""

    @property
    def exponent(self) -> float:
        """With enough data, the excess risk of a fixed model falls like n to this power."""
        return -self.kappa / (2 * self.kappa - 1)


def margin(fitter: Fitter, settings: Settings) -> MarginEstimate:
    """The margin belongs to the data, so among points it is read beside Auto's boundary."""
    fit, points = fitter.fit(settings), isinstance(fitter.data, Points)
    best = fitter.fit(replace(registry.automatic(settings), delete=())) if points else fit
    if not best.found:
        raise InputError("There is no boundary whose margin could be estimated.")
    sample = fitter.problem(fit.settings).sample
    if points:
        found: MarginEstimate = fitter.posed(best.settings).margin.get(
            (best.curves, sample), partial(estimate, best, sample)
        )
        text = _words(found, fit.chosen.dimension / sample.n if fit.chosen else np.nan, best.cut)
    else:
        gap = (fit.levels[1] - fit.levels[0]) / sample.span
        found = MarginEstimate(gap, (gap, gap))
        text = (
            f"In an image, what matters is the gap between the levels: b − a is {gap:.2f} of the scale. "
            "A model's wrong area falls like 1/(n(b − a)²), so half the gap needs four times the pixels."
        )
    if fitter.rule(fit.settings) != "holdout":
        return replace(found, text=text)

    held, count = max(round(sample.n * settings.holdout_share), 1), len(fit.candidates)
    by_error = points or (fit.mean and fit.settings.family != registry.ALL)
    extra = remainder(held, found.interval[0] if by_error else None, count)
    text += (
        f" Choosing among {count} candidates on {held:,} held-out {'points' if points else 'pixels'} gives "
        f"at most three times the best one's excess {'risk' if by_error else 'contrast'}, plus {extra:.2g}."
    )
    return replace(found, remainder=extra, text=text + " With so few that promises nothing." * (extra >= 0.5))


def _words(found: MarginEstimate, dimension_over_n: float, cut: float | None) -> str:
    (low, high), level = found.interval, "1/2" if cut == 0.5 else f"{cut:g}"
    if low == 0:
        steepest, gentlest = found.kappas
        text = (
            f"The margin h is between 0 and {high:.2f} (95% interval), so these data cannot tell a jump of "
            f"up to that from a chance that passes smoothly through {level}."
        )
        if found.h:
            return f"{text} A steady margin of {found.h:.2f} fits them."
        if steepest - 1 <= POWERS[0] and gentlest - 1 >= POWERS[-1]:
            return text
        return (
            f"{text} If it is smooth, Tsybakov's exponent κ is about {found.kappa:.1f} ({steepest:.1f} to "
            f"{gentlest:.1f}), and a model's excess risk falls like n^{found.exponent:.2f}."
        )
    text = (
        f"The chance of a 1 jumps across {level}: the margin h, where it is least, is about {found.h:.2f} "
        f"(95% interval {low:.2f} to {high:.2f}). That allows for a dip over "
        f"{max(found.resolution, 0.01):.0%} of the points or more; a narrower one could go unseen."
    )
    limit = float(np.sqrt(dimension_over_n))
    if low > limit:
        return f"{text} As h is above √(D/n) = {limit:.2f}, this model can reach the fast rate D/(nh)."
    if high < limit:
        return f"{text} As h is below √(D/n) = {limit:.2f}, this model has only the slow rate √(D/n)."
    return text + f" The data cannot tell whether h exceeds √(D/n) = {limit:.2f}, as the fast rate needs." * (
        not np.isnan(limit)
    )


def estimate(fit: Fit, sample: Sample) -> MarginEstimate:
    """Points are ranked twice: by their distance from the boundary, and by the noise at their place.

    A ranking that misses where the margin is least overstates it, so the lower reading stands.
    """
    assert sample.xy is not None
    assert sample.label is not None
    assert fit.chosen
    assert fit.cut
    if sample.n < FEWEST:
        raise InputError(f"A margin cannot be told from fewer than {FEWEST} points.")
    rng = np.random.default_rng(fit.settings.seed)
    taken = rng.permutation(sample.n)[:MOST_POINTS]
    xy, extent = sample.xy[taken], np.subtract(fit.frame[2:], fit.frame[:2])
    high = fit.predict(*xy.T)
    agrees, even = high == sample.label[taken], np.where(high, fit.cut, 1 - fit.cut)
    dense = np.concatenate([subdivide(curve.xy / extent, PRECISION) for curve in fit.curves])
    apart = spatial.KDTree(dense).query(xy / extent)[0]
    distance = _ranks(apart)

    near = max(2 * (agrees - even)[distance < NEAR].mean(), TINY)
    dimension = sum(curve.chosen.dimension for curve in fit.curves[: 1 if fit.mean else None] if curve.chosen)
    doubtful = min(DOUBTFUL * np.nan_to_num(dimension, nan=np.inf) / (len(xy) * near**2), MOST_DOUBTFUL)
    doubtful = max(doubtful, min(np.mean(apart < ROUNDING / sample.shape[0]), MOST_DOUBTFUL))
    sure = distance > doubtful
    xy, high, agrees, even = xy[sure], high[sure], agrees[sure], even[sure]
    resolution = RESOLVED * doubtful
    by_distance = _read(distance[sure], agrees, even, resolution)
    if by_distance.interval[0] == 0 and not by_distance.h:  # only this ranking reaches to the boundary
        return by_distance
    rank = _by_place(xy, high, agrees, even)
    by_place, (least, most) = _read(rank, agrees, even, resolution), _lowest(rank, agrees - even)
    by_place = replace(
        by_place,
        h=least if by_place.interval[0] else by_place.h,
        interval=(min(by_place.interval[0], least), max(by_place.interval[1], most)),
        ranking="those in the noisiest places first",
    )
    lower = min(by_distance, by_place, key=lambda found: found.interval[1])
    return replace(lower, interval=(min(by_distance.interval[0], by_place.interval[0]), lower.interval[1]))


def _ranks(values: Array) -> Array:
    """The share of the values that lie below each."""
    return np.asarray((values.argsort(kind="stable").argsort() + 0.5) / len(values))


def _by_place(xy: Array, high: Array, agrees: Array, even: Array) -> Array:
    """Ranks by the margin that a smooth fit to the other points of the same side expects."""
    fold, expected, ranks = np.arange(len(xy)) % FOLDS, -even, np.empty(len(xy))
    for k in range(FOLDS):
        for side in (high, ~high):
            known, asked = side & (fold != k), side & (fold == k)
            if known.any():
                sample = sample_of(Points(xy[known, 0], xy[known, 1], agrees[known]))
                chart = Chart(data=sample, levels=(0, 1), cut=0.5)
                (smooth,) = gaussian_process.propose(chart, [Model(registry.SOFT, OWN)])
                assert smooth.surface
                expected[asked] += smooth.surface.at(*sample.to_lattice(xy[asked]).T)
        ranks[fold == k] = _ranks(expected[fold == k])
    return ranks


def _read(rank: Array, agrees: Array, even: Array, resolution: float) -> MarginEstimate:
    """`even` is the chance that a label agrees with its side where the margin is 0."""
    keys, group = np.unique(np.c_[(np.sqrt(rank) * GROUPS).astype(int), even], axis=0, return_inverse=True)
    counts = np.bincount(group)
    right, share = np.bincount(group, agrees), np.bincount(group, rank) / counts

    def nats(margins: Array) -> Array:
        chance = np.minimum(keys[:, 1] + margins / 2, 1)
        return np.asarray(
            (special.xlogy(right, chance) + special.xlog1py(counts - right, -chance)).sum(axis=-1)
        )

    knees = np.geomspace(resolution, WIDEST, KNEES)
    knee, power = (axis[..., None] for axis in np.ix_(knees / 2, POWERS))
    risen = np.tanh((share / knee) ** power) / np.tanh(knee**-power)  # a logistic chance has the power 1
    table = np.array(  # by h, knee and power, at the best top
        [nats(h + (MARGINS[h <= MARGINS, None, None, None] - h) * risen).max(axis=0) for h in MARGINS]
    )
    steady = nats(MARGINS[:, None])
    if is_steady := steady.max() >= table.max() - LIKELY:
        resolution, table = max(resolution, BROAD), table[..., POWERS >= 1]
    table = table[:, knees >= resolution].max(axis=1)
    by_h, by_power, half_step = table.max(axis=1), table[0], MARGINS[1] / 2
    likely = MARGINS[by_h >= by_h.max() - LIKELY]
    interval = max(float(likely[0] - half_step), 0), min(float(likely[-1] + half_step), 1)
    found = MarginEstimate(0, interval, resolution=resolution, rise=_rise(rank, agrees - even))
    if is_steady or likely[0]:
        return replace(found, h=float(MARGINS[(steady if is_steady else by_h).argmax()]))
    powers, step = POWERS[by_power >= by_power.max() - LIKELY], POWERS[1] / POWERS[0]
    kappas = 1 + powers[0] / step, 1 + powers[-1] * step  # the next ones tried
    return replace(found, kappa=1 + POWERS[by_power.argmax()], kappas=kappas)


def _lowest(rank: Array, excess: Array) -> tuple[float, float]:
    """The mean margin of the lowest ranks, and its upper limit, which bounds h whatever the rise's form."""
    groups = [2 * excess[rank < share] for share in LOWEST if share * len(rank) >= FEWEST] or [2 * excess]
    most, mean = min((own.mean() + np.sqrt(2 * LIKELY * own.var() / len(own)), own.mean()) for own in groups)
    return max(float(mean), 0), float(np.clip(most, 0, 1))


def _rise(rank: Array, excess: Array) -> Rise:
    groups = np.array_split(rank.argsort(), SHOWN_GROUPS)
    share, mean, error = np.transpose(
        [
            (rank[own].mean(), 2 * excess[own].mean(), 2 * excess[own].std() / np.sqrt(len(own)))
            for own in groups
        ]
    )
    return Rise(share, mean, mean - Z95 * error, np.minimum(mean + Z95 * error, 1))
