"""What a user can say about exports. The fields are the keywords of `boundary_gui.export` and `plot`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..engine.base import InputError

WIDEST_LINE = 10  # points; a wider one would hide a figure five inches across


@dataclass(frozen=True)
class Style:
    line_colour: str | None = None  # of a figure's curves: a name or #RRGGBB
    line_width: float | None = None  # in points; None thins it as the curves grow many
    numbers: bool = False  # whether a figure's regions and fronts carry theirs
    band: bool = True
    figure_crop: tuple[float, float, float, float] | None = None  # None leaves out only what is excluded
    between: tuple[int, int] | None = None  # the fronts of a thickness; None takes all neighbours
    histogram_of: str = "area"

    def __post_init__(self) -> None:
        if self.line_colour is not None:
            from matplotlib.colors import is_color_like

            if not is_color_like(self.line_colour):
                raise InputError(f"The line colour must be a name or #RRGGBB, not {self.line_colour!r}.")
        if self.line_width is not None and not (
            _numbers([self.line_width], 1) and 0 < self.line_width <= WIDEST_LINE
        ):
            raise InputError(f"The line width must be above 0 and at most {WIDEST_LINE} points.")
        box = self.figure_crop
        if box is not None and not (_numbers(box, 4) and box[0] < box[2] and box[1] < box[3]):
            raise InputError("A figure's crop must be its left, top, right and bottom, in pixels.")
        if self.between is not None and not _numbers(self.between, 2):
            raise InputError("`between` must be the numbers of two fronts.")


def _numbers(values: Any, count: int) -> bool:
    return (
        np.iterable(values) and [isinstance(v, Real) and math.isfinite(v) for v in values] == [True] * count
    )
