"""What marks have taught, as plain values that settings hold and projects store."""

from __future__ import annotations

from dataclasses import dataclass

from .base import Array

Exposure = tuple[float, float, float]  # the ends of an image's range, and the mean step between its pixels
MOST_PHASES = 8  # the work grows as their square
LEAST_TRUST = 0.05  # so that a look no better than a coin still breaks ties
COIN = 0.25  # the squared error of a probability of one half


@dataclass(frozen=True, eq=False)
class Classifier:
    name: str
    phases: tuple[int, int]  # its log-odds favour the first
    weight: float  # its share in the vote between these phases
    error: float  # mean squared error of its probability on held-out strokes; 1/4 is a coin's
    kind: str  # "linear" or "density"
    features: tuple[str, ...]
    coefficients: Array  # as `learning.classifiers.fit` gives them


@dataclass(frozen=True, eq=False)
class Lesson:
    phases: tuple[int, ...]  # in rising order
    channels: int
    side: int  # of a cell, in pixels
    exposure: Exposure  # of the image that had the most marks
    layout: Array  # (phases, cells, cells): over the frame, how often a phase's mark was the nearest
    marked: int  # pixels, on that image
    presumed: bool  # whether one phase alone was marked, and the other presumed
    classifiers: tuple[Classifier, ...]
    error: float  # of the votes on held-out strokes, as `Classifier.error`; the mean over pairs of phases

    @property
    def trust(self) -> float:
        """From 0 for a vote no better than a coin, to 1 for one that tells every held-out stroke."""
        return max(1 - self.error / COIN, LEAST_TRUST)
