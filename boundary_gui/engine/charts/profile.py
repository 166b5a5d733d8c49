"""The edge's profile across a tube: the levels beside each column, and the blur of the step between them.

The boundary lies at half height. So whatever is not known of the levels is not known of the curve either.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..base import MEDIAN_DEVIATION, TINY, Array
from ..evidence.sides import GAUSSIAN_SPAN, Evidence
from ..geometry.tables import chunks
from ..geometry.tube import Tube
from ..progress import in_parallel, report
from ..solvers.propagation import MovingMean, lay_out
from .step import FAINTEST, Readings, Step

BINS = 8  # to a pixel of offset
ENOUGH = 200_000  # pixels, to show the mean section across an edge
PILE = 10  # times as many values at a limit as at the next one, which counts do below a mean of 0.1

# Set on simulated scenes and real images.
UNSURE = 0.25  # of the reach: nearer pixels may be on the wrong side, and say nothing of the levels
POOLING = 3  # bandwidths, plus twice as many pixels, to each side of a column: where its levels are read
PATCH = 2  # grains and pixels to each side of a column, over which the noise is summed
TEXTURE = 3  # times the noise, that the scatter may be before a curve is smoothed more: detail is there too
LEVEL = 1.5  # times the noise: the most scatter of sides that count as level; simulated ones stay below
SLANT = 1.2  # a mean squared slope, over that of differences a stretch apart
HIDDEN = 0.5  # of that standard error: the typical blur of an edge that passes for sharp
SCATTER_ERROR = 4  # over the root of their number: 1.7 standard errors of the log of a median of squares
SPREAD_ERROR = 0.5  # likewise: a third of a standard error of a mean of squares


@dataclass(frozen=True, eq=False)
class Pixels:
    """Those in a tube: the column and the offset of each, and the sum and the number of its values."""

    u: Array
    v: Array
    sums: Array
    counts: Array

    def within(self, reach: float) -> Pixels:
        near = np.abs(self.v) < reach
        return Pixels(self.u[near], self.v[near], self.sums[near], self.counts[near])

    def less(self, light: Profile, step: Step) -> Array:
        """Each sum, less a step that is measured from the light's levels."""

        def rest(part: slice) -> Array:
            low, contrast = (level.take(self.u[part]) for level in (light.low, light.contrast))
            return np.asarray(self.sums[part] - low - contrast * step.at(self.v[part]))

        return np.concatenate(in_parallel(rest, chunks(len(self.u), 1)))

    def thinned(self, most: int) -> Pixels:
        some = np.s_[:: len(self.u) // most | 1]  # an odd step falls evenly on the pixels of a block
        return Pixels(self.u[some], self.v[some], self.sums[some], self.counts[some])


@dataclass(frozen=True, eq=False)
class Profile:
    """In column u, the mean at offset v is `low[u] + contrast[u] * ndtr(v / blur)`."""

    low: Array
    contrast: Array
    blur: float = 0
    cut_short: bool = False  # whether the section was still climbing at its ends
    nats: float = 0  # that the blur gains over a sharp edge
    excess: float = 1  # the variance of sums beside the curves, over what the noise would give them
    tempering: float = 1  # the part of that which weakens the likelihood; the rest only widens the band
    # Standard errors of the edge's offset that come of not knowing its half height:
    drift: float = 0  # shared by all columns
    wander: Array | float = 0  # of each column, shared by those within a `stretch` of pixels
    stretch: float = 0
    doubt: Array | float = 0  # the standard error of each contrast, as a share of it
    clipped: Array | float = 0  # the share of a column's high side that is saturated, less that of its low


def measure(evidence: Evidence, tube: Tube, pixels: Pixels, error: float) -> Profile:
    """The profile round curves whose standard error is about `error` pixels."""
    light = Profile(*evidence.light.at(*tube.xy.T))
    sides = _Sides.of(tube, pixels, UNSURE * np.abs(pixels.v).max(initial=0))
    counts, totals = sides.sums(pixels.counts), sides.sums(pixels.sums)
    if not counts.all(axis=0).any():
        return light
    if evidence.adapt:
        light = _borne_out(light, counts, totals)
    whole = _readings(evidence, light, some := pixels.thinned(ENOUGH))
    # Labels that are cut off their half height draw a first curve away from a hard edge, which must not pass
    # for a soft one.
    aside = 0 if evidence.cut is None else whole.jump(Step(0, 1, 0, 0))
    whole = replace(whole, offsets=whole.offsets - aside)
    seen, part = whole.fit(evidence.adapt)
    step, nats = part.believed(seen, error)
    # Where the sides are not level, the section cannot say where its half height is. The light's stands.
    dispute = step.foot + (step.rise - 1) / 2 if seen.slope or part is not whole else 0
    step = step._replace(foot=step.foot - dispute)
    low, contrast = light.low + step.foot * light.contrast, step.rise * light.contrast
    clipped = 0 if evidence.sample.binary else _clipped(pixels.sums, sides, counts)
    nats *= len(pixels.u) / len(some.u)
    found = Profile(low, contrast, step.blur, not part.levels_off(seen), nats, clipped=clipped)
    # Pixels for each contrast off the half height, that the edge moves if it is softer than was believed.
    slide = GAUSSIAN_SPAN * np.hypot(HIDDEN * error, seen.blur)
    if not evidence.adapt:
        return _at_given_cut(evidence.cut, light, found, slide)

    rest = pixels.less(light, step._replace(blur=seen.blur))
    if part is not whole:  # beyond the step, only the changes along the curves count
        rest -= np.where(pixels.v > 0, *(sides.sums(rest).sum(axis=1) / counts.sum(axis=1))[::-1])
    rests = sides.sums(rest)
    excess = _excess(evidence, tube, counts, rests, PATCH)
    tempering = max(excess / TEXTURE, min(excess, 1))
    if excess > TEXTURE:  # the correlation reaches beyond such a patch
        excess = max(excess, _excess(evidence, tube, counts, rests, 2 * PATCH))
    found = replace(found, excess=excess, tempering=tempering)
    # An error in the half height moves an edge by so many pixels for each contrast.
    lever = GAUSSIAN_SPAN * np.hypot(step.blur, error)
    slopes = [sides.sums(pixels.v * each) for each in (1, pixels.v, rest)] if evidence.level else []
    del sides, rest
    found = _local(evidence, tube, found, [counts, rests, *slopes], lever)
    # A sharp edge's likelihood favours neither level at a height other than the half.
    _, middle, _ = evidence.ratio(found.low, found.contrast)
    lopsided = np.mean((middle - found.low) / found.contrast - 0.5) * (not step.blur)
    aside = part.jump(seen) if step.blur and excess > LEVEL else 0  # where marks hold the curves off it
    errors = [found.drift, slide * lopsided, lever * dispute / step.rise, aside]
    return replace(found, drift=float(np.linalg.norm(errors)))


@dataclass(frozen=True, eq=False)
class _Sides:
    """The pixels that are far enough from the curves to show a level."""

    place: Array  # of each pixel, among the columns' low sides, their middles and their high sides
    columns: int

    @staticmethod
    def of(tube: Tube, pixels: Pixels, unsure: float) -> _Sides:
        part = np.add(pixels.v >= -unsure, pixels.v > unsure, dtype=np.intp)
        return _Sides(part * len(tube.xy) + pixels.u, len(tube.xy))

    def sums(self, values: Array) -> Array:
        """On the low and the high side of each column."""
        report()
        return np.bincount(self.place, values, 3 * self.columns).reshape(3, -1)[[0, -1]]


def _clipped(values: Array, sides: _Sides, counts: Array) -> Array:
    """Values pile up at a limit that cuts them off; a count that is often 0 is 1 nearly as often."""
    shares = np.zeros(counts.shape)
    for limit in (0, 1):
        if not (at := values == limit).any():
            continue
        gaps = np.abs(values - limit)
        if np.count_nonzero(at) > PILE * np.count_nonzero(gaps == gaps.min(initial=1, where=~at)):
            shares[limit] = sides.sums(at)[limit] / np.maximum(counts[limit], 1)
    return np.asarray(shares[1] - shares[0])


def _borne_out(light: Profile, counts: Array, totals: Array) -> Profile:
    """The light, varying along the curves only as far as the pixels beside them do.

    It is fitted with a sharp edge, and can mistake a blur for unevenness.
    """
    (low, high), weights = totals / (counts + TINY), counts.prod(axis=0) / (counts.sum(axis=0) + TINY)

    def kept(level: Array, readings: Array) -> Array:
        swing = level - weights @ level / (weights.sum() + TINY)
        unseen = 1 - weights @ (swing * readings) / (weights @ swing**2 + TINY)
        return np.asarray(level - swing * np.clip(unseen, 0, 1))

    contrast = kept(light.contrast, high - low)
    return Profile(kept(light.low + light.contrast / 2, (low + high) / 2) - contrast / 2, contrast)


def _at_given_cut(cut: float | None, light: Profile, found: Profile, slide: float) -> Profile:
    """A soft edge's step, centred on the labels' `cut` or between given levels; or a hard edge's light."""
    middle = light.low + light.contrast / 2 if cut is None else cut
    given = (
        replace(found, low=middle - found.contrast / 2)
        if found.blur
        else replace(light, clipped=found.clipped)
    )
    if cut is None:
        return given
    # The cut and the half height part only on a soft edge, and either kind may have passed for the other.
    return replace(given, drift=slide * abs(float(np.mean((cut - found.low) / found.contrast)) - 0.5))


def _readings(evidence: Evidence, light: Profile, pixels: Pixels) -> Readings:
    """Of all columns at once."""
    first, contrast = np.floor(pixels.v.min() * BINS), light.contrast[pixels.u]
    place = (pixels.v * BINS - first).astype(np.intp)
    weights = np.bincount(place, pixels.counts * contrast**2)
    totals = np.bincount(place, (pixels.sums - pixels.counts * light.low[pixels.u]) * contrast)
    offsets = (np.arange(len(weights)) + first + 0.5) / BINS
    precision = weights / evidence.variance(np.array(0.5))
    return Readings(offsets, totals / (weights + TINY), precision, float(np.abs(offsets).max()))


def _window(tube: Tube, pixels: float) -> MovingMean:
    return lay_out(tube).window(np.ceil(pixels / tube.spacing).astype(int)[tube.curve])


def _excess(evidence: Evidence, tube: Tube, counts: Array, rests: Array, patch: float) -> float:
    """From how each patch beside a curve differs from its neighbours, which uneven light leaves alone.

    The image's noise was read before the edges were known, and may have missed its own correlation.
    """
    near, far = (_window(tube, k * patch * (evidence.grain + 1)) for k in (1, 3))
    squares = []
    for count, rest, variance in zip(counts, rests, evidence.variances):
        (n, part), (m, whole) = ((w(count) * w.size, w(rest) * w.size) for w in (near, far))
        some = (n > 0.5) & (m > n + 0.5)
        share = n[some] / m[some]
        squares.append((part[some] - share * whole[some]) ** 2 / (n[some] * (1 - share) * variance + TINY))
    if not len(found := np.concatenate(squares)):
        return 1
    log, patches = np.log(np.median(found) / MEDIAN_DEVIATION**2 + TINY), len(found) / near.size.mean()
    return max(
        float(np.exp(log * max(1 - SCATTER_ERROR**2 / (patches * log**2 + TINY), 0))), 1 / evidence.grain
    )


def _local(evidence: Evidence, tube: Tube, step: Profile, moments: list[Array], lever: float) -> Profile:
    """The step with each column's own levels, by empirical Bayes: as far as they vary more than by chance.

    `moments` are sums on each side of each column: of 1 and the residual and, if the sides are level, of v,
    v² and v times the residual.
    """
    pooling = POOLING * (2 + evidence.bandwidth)
    window, stretch = _window(tube, pooling), 2 * pooling
    seen = np.array([window(side) for side in moments[0]])
    offs, *slopes = (np.array([window(side) for side in sums]) / (seen + TINY) for sums in moments[1:])
    variances = step.excess * np.array(evidence.variances) + TINY
    chances, slant = variances[:, None] / (seen * window.size + TINY), 0
    if slopes:  # a level is read at some depth, and may slope across the curve as much as it does along it
        depths, squares, products = slopes
        levels = offs + np.array([step.low, step.low + step.contrast])
        prior = SLANT * _changes(tube, window, levels, chances) / stretch**2
        doubt = prior / (1 + prior * (squares - depths**2) / chances)
        offs = offs - depths * doubt * (products - depths * offs) / chances
        slant = (depths**2 * doubt).sum(axis=0)

    middle, middle_error = _shrunk(offs.mean(axis=0), (chances.sum(axis=0) + slant) / 4, window)
    change, change_error = _shrunk(offs[1] - offs[0], chances.sum(axis=0), window)
    contrast = np.maximum(step.contrast + change, FAINTEST * step.contrast)
    # Where the contrast varies, either level may be the cause, so the half height cannot be taken as even.
    middle_error = np.maximum(middle_error, change_error / 2)
    # Such errors are alike over about two stretches, and average out over the rest.
    stretches = max(tube.sizes @ tube.spacing / (2 * stretch), 1)
    shared = (variances @ (1 / moments[0].sum(axis=1)) + np.mean(slant + change_error**2) / stretches) / 4
    return replace(
        step,
        low=step.low + middle + (step.contrast - contrast) / 2,
        contrast=contrast,
        nats=step.nats / step.excess,
        drift=float(lever * np.sqrt(shared * np.mean(contrast**-2))),
        wander=lever * middle_error / contrast,
        stretch=stretch,
        doubt=np.minimum(change_error / contrast, 0.5),
    )


def _changes(tube: Tube, window: MovingMean, levels: Array, chances: Array) -> Array:
    """For each side, the mean squared change of its level over the length of the window."""
    along = np.arange(len(tube.xy)) - tube.starts[tube.curve]
    behind, ahead = (tube.column(tube.curve, along + way * ((window.size + 1) // 2)) for way in (-1, 1))
    sides = zip(levels[:, ahead] - levels[:, behind], chances[:, ahead] + chances[:, behind])
    return np.array([[_spread(change, chance, window, 0)] for change, chance in sides])


def _spread(readings: Array, chance: Array, window: MovingMean, errors: float) -> float:
    """The mean square of what is read, less what `chance` adds to it, and so many `errors` of that."""
    doubt = errors / np.sqrt((1 / window.size).sum())
    return max(float((readings**2 / chance - 1 - doubt).sum() / (1 / chance).sum()), 0)


def _shrunk(readings: Array, chance: Array, window: MovingMean) -> tuple[Array, Array]:
    """The posterior mean and standard deviation of what is read."""
    surely, likely = (_spread(readings, chance, window, errors) for errors in (SPREAD_ERROR, 0))
    return readings * surely / (surely + chance), np.sqrt(chance * likely / (likely + chance))
