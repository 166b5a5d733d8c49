"""Straight sides between m free corners. The two ends of an open curve count among them."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

import numpy as np

from .. import planar
from ..base import Array
from ..models import Index, Model
from ..progress import report
from ..registry import FAMILIES
from ..stage import Stage
from . import control
from .control import sizes as sizes

PLACES = 2  # to start from, for each corner of the greatest size that a rule tries
SAG = 0.25  # pixels by which even a straight stretch counts as bent, so that spare corners spread out


def propose(stage: Stage, wanted: Sequence[Index]) -> list[Model]:
    return control.propose(stage, wanted, control.Kind(order=2, free=True, start=_simplified))


def _simplified(stage: Stage, curve: int, m: int) -> Array:
    """The m points of the rough curve that matter most to its area."""
    ranked: dict[int, tuple[Array, Array]] = stage.memo.setdefault("corners", {})
    if curve not in ranked:
        report()
        xy = stage.rough[curve]
        most = min(control.most_tried(stage), FAMILIES["polygon"].largest)
        share = planar.arc(xy)[-1] / planar.arc(stage.rough[0])[-1]
        points = control.spaced(xy, PLACES * max(round(most * share), 6))
        ranked[curve] = points, _ranking(points.tolist(), planar.is_closed(xy))
    points, ranking = ranked[curve]
    return points[np.sort(ranking[:m])] if m <= len(points) else control.spaced(stage.rough[curve], m)


def _ranking(points: list[complex], closed: bool) -> Array:
    """The points, from the last to go to the first, when the one with the least triangle goes each time."""
    count = len(points)
    behind, ahead = [(k - 1) % count for k in range(count)], [(k + 1) % count for k in range(count)]

    def cost(k: int) -> float:
        if not closed and k in (0, count - 1):
            return np.inf
        one, other = points[k] - points[behind[k]], points[ahead[k]] - points[k]
        return abs((one.conjugate() * other).imag) + SAG * (abs(one) + abs(other))

    costs, gone = [cost(k) for k in range(count)], []
    queue = sorted(zip(costs, range(count)))
    while queue:
        least, k = heapq.heappop(queue)
        if least == costs[k]:
            gone.append(k)
            costs[k], ahead[behind[k]], behind[ahead[k]] = -1, ahead[k], behind[k]
            for neighbour in {behind[k], ahead[k]} - {k}:
                costs[neighbour] = cost(neighbour)
                heapq.heappush(queue, (costs[neighbour], neighbour))
    return np.array(gone[::-1])
