"""An image as it is fitted, with what its file says about it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..engine.base import Array


@dataclass(frozen=True, eq=False)
class Picture:
    values: Array = field(repr=False)  # 2-D and upright, in the file's own units; NaN where there is no data
    pixel_size: tuple[float, float] | None = None  # along x and along y, in `unit`
    unit: str = "px"
    page: int = 1  # counted from 1
    pages: int = 1
    channel: str = "auto"  # what `values` was made from
    channels: tuple[str, ...] = ()  # the choices for `channel`; none for a grey image
    planes: Array | None = field(default=None, repr=False)  # (rows, columns, planes), if there are channels
    time: float | None = None  # seconds since the first page, if the file gives its frame interval
    orientation: int = 1  # how the file's pixels were turned upright, as TIFF and Exif number the ways
    position: tuple[int, int] | None = None  # the page's slice and frame in a hyperstack, from 1

    @property
    def colours(self) -> Array | None:
        """The planes among which a fit may choose its cue: none if a channel was picked, or one is alpha."""
        return self.planes if self.channel == "auto" and "alpha" not in self.channels else None
