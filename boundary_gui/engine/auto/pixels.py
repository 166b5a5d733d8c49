"""An image on a scale that hot pixels cannot upset, with its block sums."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..base import Array, Frame
from ..tables import chunks


@dataclass(frozen=True, eq=False)
class Pixels:
    """`unit` is (value - offset) / span, and 0 where ignored. A two-valued image becomes bytes of 0 and 1."""

    unit: Array
    valid: Array | None
    offset: float
    span: float
    _blocks: dict[int, tuple[Array, Array]] = field(default_factory=dict)

    @property
    def binary(self) -> bool:
        return bool(self.unit.dtype == np.uint8)

    @property
    def frame(self) -> Frame:
        return (0.0, 0.0, float(self.unit.shape[1]), float(self.unit.shape[0]))

    @property
    def count(self) -> int:
        return self.unit.size if self.valid is None else int(np.count_nonzero(self.valid))

    @property
    def mean(self) -> float:
        return float(self.unit.sum(dtype=float)) / max(self.count, 1)

    def laplacian(self, rows: Array, columns: Array) -> Array:
        """At some pixels, the sum of their differences from their four neighbours."""
        here, total = self.unit[rows, columns], np.zeros(len(rows), np.float32)
        for step in (-1, 1):
            down, across = (
                (index + step).clip(0, n - 1) for index, n in zip((rows, columns), self.unit.shape)
            )
            for other in ((down, columns), (rows, across)):
                total += (self.unit[other] - here) * (True if self.valid is None else self.valid[other])
        return total

    def contrast(self, high: Array, levels: tuple[float, float]) -> float:
        """The mean squared residual from two levels."""
        sums = np.zeros(4)
        for part in chunks(*self.unit.shape):
            y, side = self.unit[part], high[part] if self.valid is None else high[part] & self.valid[part]
            if self.binary:
                sums += [
                    ones := np.count_nonzero(y),
                    ones,
                    np.count_nonzero(y & side),
                    np.count_nonzero(side),
                ]
            else:
                sums += [
                    (y * y).sum(dtype=float),
                    y.sum(dtype=float),
                    (y * side).sum(dtype=float),
                    np.count_nonzero(side),
                ]
        (a, b), (squares, total, inside, area) = levels, sums
        return max(
            float(squares - 2 * a * total - 2 * (b - a) * inside + (b * b - a * a) * area) / self.count
            + a * a,
            0,
        )

    def blocks(self, side: int) -> tuple[Array, Array]:
        """The sum and the number of the valid pixels in each square of `side` pixels, a power of two."""
        if side not in self._blocks:
            finer = max((known for known in self._blocks if known < side), default=1)
            if finer > 1:
                total, count = (block_sums(part, side // finer) for part in self._blocks[finer])
            elif self.valid is not None:
                total, count = block_sums(self.unit, side), block_sums(self.valid, side)
            else:
                total = block_sums(self.unit, side)
                tall, wide = (np.minimum(n - np.arange(0, n, side), side) for n in self.unit.shape)
                count = np.outer(tall.astype(np.float32), wide.astype(np.float32))
            self._blocks[side] = total, count
        return self._blocks[side]


def block_sums(values: Array, side: int) -> Array:
    """Sums over squares of `side`; those at the bottom and right may be cut short."""
    if side == 1:
        return np.asarray(values, np.float32)
    rows, columns = values.shape
    sums = np.zeros((-(-rows // side), -(-columns // side)), np.float32)
    for part in chunks(len(sums), columns * side):
        slab, out = values[part.start * side : part.stop * side], sums[part]
        down: Array = slab[::side].astype(np.uint16 if values.itemsize == 1 else np.float32)
        for k in range(1, side):
            down[: len(slab[k::side])] += slab[k::side]
        for k in range(side):
            out[:, : down[:, k::side].shape[1]] += down[:, k::side]
    return sums


def read(values: Array, valid: Array | None) -> Pixels:
    """Scale an image. Lone values far beyond all that any 2 x 2 patch reaches are pulled back to that."""
    seen, least, most, binary = _survey(values, valid)
    if not binary:
        floor, ceiling = _supported_range(values, valid, seen)
        reach = ceiling - floor
        if reach > 0 and (float(most) > ceiling + reach or float(least) < floor - reach):
            values = np.where(values > ceiling + reach, values.dtype.type(ceiling), values)
            values = np.where(values < floor - reach, values.dtype.type(floor), values)
            _, least, most, binary = _survey(values, valid)
    span = float(most) - float(least) or 1.0
    if binary:
        high = values > least
        return Pixels((high if valid is None else high & valid).view(np.uint8), valid, float(least), span)
    unit = np.zeros(values.shape, np.float32)
    for part in chunks(*values.shape):
        np.copyto(
            unit[part],
            np.subtract(values[part], least, dtype=float) / span,
            where=True if valid is None else valid[part],
        )
    return Pixels(unit, valid, float(least), span)


def _survey(values: Array, valid: Array | None) -> tuple[Array, float, float, bool]:
    """The valid values, the least and the greatest of them, and whether they take no others."""
    seen = values if valid is None else values[valid]
    least, most = (seen.min(), seen.max()) if seen.size else (0, 0)
    adjacent = seen.dtype.kind in "biu" and int(most) - int(least) <= 1
    binary = adjacent or all(((part == least) | (part == most)).all() for part in (seen[:64], seen))
    return seen, least, most, binary


def _supported_range(values: Array, valid: Array | None, seen: Array) -> tuple[float, float]:
    """The extremes that whole 2 x 2 patches reach, or that three pixels in a hundred do."""
    sample = seen.ravel()[:: seen.size // 20_000 | 1]
    floor, ceiling = np.quantile(sample, (0.03, 0.97), method="nearest")
    rows, columns = (n // 2 * 2 for n in values.shape)
    corners = [np.s_[r:rows:2, c:columns:2] for r in (0, 1) for c in (0, 1)]
    whole = True if valid is None else np.logical_and.reduce([valid[corner] for corner in corners])
    a, b, c, d = (values[corner] for corner in corners)
    return (
        float(np.maximum(np.maximum(a, b), np.maximum(c, d)).min(initial=floor, where=whole)),
        float(np.minimum(np.minimum(a, b), np.minimum(c, d)).max(initial=ceiling, where=whole)),
    )
