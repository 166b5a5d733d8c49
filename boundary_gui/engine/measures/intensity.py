"""The image's values inside each region."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..base import Array
from ..progress import report
from ..result import Fit

INTENSITY = "intensity"  # starts the name of each of these columns
BLOCK = 1 << 20  # pixels summed at a time, which bounds the memory


@dataclass(frozen=True, eq=False)
class Image:
    values: Array  # that were fitted
    channels: Mapping[str, Array] = field(default_factory=dict)  # by name, if there are several


def intensities(fit: Fit, image: Image) -> dict[str, Array]:
    """A value for each object, by column: over its pixels that are neither missing nor excluded."""
    numbers, columns = list(fit.numbered), dict[str, Array]()
    labels = fit.labels if fit.settings.exclude is None else fit.labels * ~fit.settings.exclude
    for channel, values in (image.channels or {"": image.values}).items():
        count, total, squares = (sums[numbers] for sums in _sums(labels, values, max(numbers) + 1))
        count = np.where(count > 0, count, np.nan)
        found = {"mean": total / count, "sd": np.sqrt(squares / count), "sum": total}
        columns |= {f"{INTENSITY}_{name}_{channel}".removesuffix("_"): each for name, each in found.items()}
    return columns


def _sums(labels: Array, values: Array, size: int) -> Array:
    """For each label: its pixels, their sum, and the sum of their squared distances from their mean."""
    sums, rows = np.zeros((4, size)), BLOCK // labels.shape[1] + 1
    count, total, squares, typical = sums
    for top in range(0, len(labels), rows):
        report()
        own, block = labels[top : top + rows], values[top : top + rows]
        kept = (own > 0) & np.isfinite(block)
        own, block = own[kept], block[kept].astype(float)
        new = count[own] == 0
        typical[own[new]] = block[new]  # squares about one of its own values lose no digits
        sums[:3] += [
            np.bincount(own, weights, size) for weights in (None, block, (block - typical[own]) ** 2)
        ]
    return np.array([count, total, (squares - (total - count * typical) ** 2 / count.clip(1)).clip(0)])
