"""Classifiers of two phases compete on held-out strokes, and then vote by how well they did.

Whole strokes are held out, never pixels, since neighbours give each other away.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from ..base import Array
from ..lessons import Classifier
from ..progress import report
from .classifiers import fit, log_odds
from .cues import SCALES, Cues
from .strokes import numbered

SAMPLES = 250  # of each phase; more cells of the same strokes say nothing new
FOLDS = 8  # of each phase, at most
LOUDEST = 6.0  # log-odds, to which one voter is held
SUREST = 3.0  # log-odds, to which the vote is held: a few strokes justify no more than 95%
# The next three were set on real images; leaving out the first or the last makes 3% more errors.
COARSENESS = 0.02  # held-out error charged for each step of scale, since strokes never show how blur harms
TOLERANCE = 0.04  # excess of held-out error that divides a weight by e...
RELATIVE_TOLERANCE = 0.3  # ...with this share of the least error
FAINTEST = 0.1  # of the best weight, below which a classifier is not worth computing
LEFT_IN = 1e-9  # the weight that a held-out cell keeps, since a phase of one cell cannot be left out


@dataclass(frozen=True, eq=False)
class MarkedCells:
    """Marked cells of two phases, from any number of images."""

    features: dict[str, Array]  # each (maps, n)
    first: Array  # whether a cell is of the first phase
    fold: Array  # from 0 up; a fold holds strokes of one phase


def between(
    phases: tuple[int, ...], images: Sequence[tuple[Cues, Array]]
) -> tuple[tuple[Classifier, ...], float]:
    """From cues and cells' marks: the classifiers of each pair of phases, and their votes' mean error."""
    stroked = [(cues, marks, numbered(marks)) for cues, marks in images]
    classifiers, errors = zip(*(_compete(_sample(stroked, pair), pair) for pair in combinations(phases, 2)))
    return tuple(one for pair in classifiers for one in pair), float(np.mean(errors))


def _entrants(coloured: bool) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """Each set of features: its name, its step of scale, and its members."""
    level = ("brightness", "colour") if coloured else ("brightness",)
    both = (*level, "texture")
    for step, scale in enumerate(SCALES):
        sets = [("brightness",), level, ("texture",), both, *[(*both, "direction")] * (step > 0)]
        for cues in dict.fromkeys(sets):
            yield f"{scale} {', '.join(cues)}", step, tuple(f"{scale} {cue}" for cue in cues)
        if step:
            members = tuple(f"{finer} {cue}" for finer in list(SCALES)[: step + 1] for cue in both)
            yield f"fine to {scale} {', '.join(both)}", step, members


def _sample(images: Sequence[tuple[Cues, Array, Array]], phases: tuple[int, int]) -> MarkedCells:
    """From each image's cues, and its cells' marks and stroke numbers."""
    names = dict.fromkeys(name for *_, members in _entrants(len(images[0][0].planes) > 1) for name in members)
    columns: dict[str, list[Array]] = {name: [] for name in names}
    folds = []
    for phase in phases:
        stride = sum(np.count_nonzero(marks == phase) for _, marks, _ in images) // SAMPLES + 1
        numbers = []
        for index, (cues, marks, strokes) in enumerate(images):
            cells = np.flatnonzero(marks == phase)[::stride]
            numbers.append(strokes.flat[cells].astype(int) * len(images) + index)
            for name in names:
                columns[name].append(np.array([f.flat[cells] for f in cues.features((name,))], float))
        stroke = np.unique(np.concatenate(numbers), return_inverse=True)[1]
        if not stroke.any():  # a lone stroke is held out by halves
            stroke = 2 * np.arange(len(stroke)) // len(stroke)
        folds.append(stroke % FOLDS)
    return MarkedCells(
        {name: np.hstack(parts) for name, parts in columns.items()},
        np.arange(sum(map(len, folds))) < len(folds[0]),
        np.r_[folds[0], folds[1] + folds[0].max() + 1],
    )


def _compete(marked: MarkedCells, phases: tuple[int, int]) -> tuple[list[Classifier], float]:
    """Every classifier with its weight and held-out error, and the held-out error of their vote."""
    weights = _weights(marked)

    def error(held_out: Array) -> float:
        return float(weights[-1] @ (expit(held_out) - marked.first) ** 2)

    classifiers, guesses, scores = [], [], []
    for name, step, members in _entrants("fine colour" in marked.features):
        features = np.vstack([marked.features[member] for member in members])
        for kind in ("linear", "density"):
            report()
            fitted = fit(kind, features, marked.first, weights)
            guess = log_odds(kind, fitted, features)[marked.fold, np.arange(len(marked.fold))]
            guesses.append(guess.clip(-LOUDEST, LOUDEST))
            classifiers.append(
                Classifier(f"{name} ({kind})", phases, 0.0, error(guesses[-1]), kind, members, fitted[-1])
            )
            scores.append(classifiers[-1].error + COARSENESS * step)
    shares = np.exp((min(scores) - np.array(scores)) / (TOLERANCE + RELATIVE_TOLERANCE * min(scores)))
    shares[shares < FAINTEST] = 0
    shares /= shares.sum()
    weighed = [replace(one, weight=float(share)) for one, share in zip(classifiers, shares)]
    return weighed, error(shares @ np.array(guesses))


def vote(classifiers: Sequence[Classifier], cues: Cues) -> Array:
    """The weighted log-odds of each cell."""
    total = np.zeros(cues.brightness.size, np.float32)
    for one in classifiers:
        if one.weight:
            report()
            features = np.array([feature.ravel() for feature in cues.features(one.features)])
            total += one.weight * log_odds(one.kind, one.coefficients, features).clip(-LOUDEST, LOUDEST)
    return total.clip(-SUREST, SUREST).reshape(cues.brightness.shape)


def _weights(marked: MarkedCells) -> Array:
    """(folds + 1, n): each fold left out in turn, then none. The two phases weigh the same.

    A stroke counts by its size, so that a short one which mends a fault moves little else.
    """
    weights = (marked.fold != np.arange(marked.fold.max() + 2)[:, None]).astype(float)
    for side in (marked.first, ~marked.first):
        weights[:, side] += LEFT_IN
        weights[:, side] /= 2 * weights[:, side].sum(axis=1, keepdims=True)
    return np.asarray(weights)
