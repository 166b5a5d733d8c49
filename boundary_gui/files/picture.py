"""An image as it is fitted, with what its file says about it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..engine.base import Array
from ..engine.measures import Scale
from ..engine.measures.georeference import Georeference
from ..engine.measures.intensity import Image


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
    time: float | None = None  # seconds from the start of the recording, if the file says
    orientation: int = 1  # how the file's pixels were turned upright, as TIFF and Exif number the ways
    position: tuple[int, int] | None = None  # the page's slice and frame in a hyperstack, from 1
    plane: tuple[int, int] | None = None  # its z and t, from 0, where the file tells depth from time
    scale_source: str = ""  # what in the file gave the pixel size, in words that follow "from"
    georeference: Georeference | None = None
    scan: tuple[int, int, int, int] | None = None  # left, top, right, bottom of what the file calls picture

    @property
    def scale(self) -> Scale:
        """The file's own, or else pixels."""
        return Scale(*self.pixel_size, self.unit, self.georeference) if self.pixel_size else Scale()

    @property
    def image(self) -> Image:
        """What measurements read: every channel, whichever was fitted."""
        planes = () if self.planes is None else self.planes.transpose(2, 0, 1)
        return Image(self.values, dict(zip(self.channels[-len(planes) :], planes)))

    @property
    def colours(self) -> Array | None:
        """The planes among which a fit may choose its cue: none if a channel was picked, or one is alpha."""
        return self.planes if self.channel == "auto" and "alpha" not in self.channels else None
