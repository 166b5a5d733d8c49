"""How hard a problem is: its margin, the rate which that implies, and hold-out's remainder."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import spatial, special

from .base import Array, InputError
from .evidence.points import Points
from .fitting import Fitter
from .geometry.curves import subdivide
from .result import Fit
from .rules.holdout import remainder
from .settings import Settings

NEAREST = 0.05  # the share of points so near the fitted boundary that their side is in doubt
GROUPS = 40  # of points, by their distance from the boundary
POWERS = np.geomspace(0.2, 3, 25)  # values of kappa - 1 that are tried
# And of where the margin levels off, and how high.
KNEES, TOPS = np.linspace(0.25, 1, 7), np.linspace(0, 1, 51)
PRECISION = 1 / 500  # of the frame, to which distances from the boundary are taken
EVIDENCE = 4.0  # nats by which a vanishing margin must beat a steady one: about 2% by chance
MOST_POINTS = 100_000  # these give the margin to a few thousandths


@dataclass(frozen=True)
class MarginEstimate:
    h: float  # the least |2P - 1|, which is 0 if P passes smoothly through 1/2; for an image, b - a
    kappa: float  # Tsybakov's exponent, 1 when h is positive
    exponent: float  # the excess risk of a fixed model falls like n to this power
    # What hold-out may lose beyond three times the best candidate's excess risk; NaN without it.
    remainder: float
    text: str


def margin(fitter: Fitter, settings: Settings) -> MarginEstimate:
    fit = fitter.fit(settings)
    if not fit.found:
        raise InputError("There is no boundary whose margin could be estimated.")
    sample, points = (
        fitter.problem(fit.settings).sample,
        fitter.data if isinstance(fitter.data, Points) else None,
    )
    h, kappa = _estimate(fit, points) if points else ((fit.levels[1] - fit.levels[0]) / sample.span, 1)
    fast = not points or h > np.sqrt((fit.chosen.dimension if fit.chosen else 1) / sample.n)
    exponent = -kappa / (2 * kappa - 1) if fast or kappa > 1 else -0.5
    if not points:
        text = (
            f"In an image, what matters is the gap between the levels: b − a is {h:.2f} of the scale. "
            "A model's wrong area falls like 1/(n(b − a)²), so half the gap needs four times the pixels."
        )
    elif kappa > 1:
        text = (
            "The chance of a 1 passes smoothly through 1/2, so the margin h is 0. Tsybakov's exponent κ is "
            f"about {kappa:.1f}, so a model's excess risk falls like n^{exponent:.2f}."
        )
    else:
        rate = "above √(D/n), so a model's excess risk falls at the fast rate D/(nh)"
        if not fast:
            rate = "below √(D/n), so a model's excess risk falls only at the slow rate √(D/n)"
        text = f"The chance of a 1 jumps at the boundary, with a margin h of about {h:.2f}. That is {rate}."
    if fitter.rule(fit.settings) != "holdout":
        return MarginEstimate(h, kappa, exponent, np.nan, text)

    held, count = max(round(sample.n * settings.holdout_share), 1), len(fit.candidates)
    by_error = points or fit.mean
    extra = remainder(held, h if by_error else None, count)
    text += (
        f" Choosing among {count} candidates on {held:,} held-out {'points' if points else 'pixels'} gives "
        f"at most three times the best one's excess {'risk' if by_error else 'contrast'}, plus {extra:.2g}."
    )
    return MarginEstimate(
        h, kappa, exponent, extra, text + " With so few that promises nothing." * (extra >= 0.5)
    )


def _estimate(fit: Fit, points: Points) -> tuple[float, float]:
    """h and kappa, from how often labels agree with their side as the boundary comes near.

    Under Tsybakov's condition, |2P - 1| grows like q^(kappa - 1) over the share q of points nearest to it.
    """
    step = -(-len(points.x) // MOST_POINTS)
    x, y, label = points.x[::step], points.y[::step], points.label[::step] > 0
    extent = np.subtract(fit.frame[2:], fit.frame[:2])
    dense = np.concatenate([subdivide(curve.xy / extent, PRECISION) for curve in fit.curves])
    order = np.argsort(spatial.KDTree(dense).query(np.c_[x, y] / extent)[0])[int(NEAREST * len(x)) :]
    high = fit.predict(x, y)[order]
    agrees = high == label[order]
    groups = np.array_split(agrees, min(GROUPS, len(agrees)))
    right, counts = np.array([(group.sum(), len(group)) for group in groups]).T
    share = NEAREST + (1 - NEAREST) * (counts.cumsum() - counts / 2) / counts.sum()

    def likelihood(margins: Array) -> Array:
        chance = (1 + margins) / 2
        return np.asarray(
            (special.xlogy(right, chance) + special.xlog1py(counts - right, -chance)).sum(axis=-1)
        )

    # The margin rises as a power until it reaches its top, a quarter of the way out at the soonest.
    power, knee, top = (axis[..., None] for axis in np.ix_(POWERS, KNEES, TOPS))
    vanishing = likelihood(top * np.minimum(share / knee, 1) ** power).max(axis=(1, 2))
    if vanishing.max() > likelihood(np.array(2 * agrees.mean() - 1)) + EVIDENCE:
        return 0, 1 + float(POWERS[vanishing.argmax()])
    return max(min(2 * float(agrees[side].mean()) - 1 for side in (high, ~high) if side.any()), 0), 1
