"""What the mouse does on the picture."""

from ..canvas.tool import Tool
from .drawing import Brush, Ellipse, Eraser, HorizonPen, PlacePoints, Polygon
from .marking import Mark
from .pointing import DeleteCurve, Pan, ScaleBar
from .steering import Crop, Exclude, Mend, Trace

__all__ = ["GROUPS", "Tool"]

GROUPS: tuple[tuple[type[Tool], ...], ...] = (
    (Pan,),
    (Brush, Eraser, Ellipse, Polygon, HorizonPen, PlacePoints),
    (Mark, Trace, Mend, DeleteCurve, Exclude, Crop),
    (ScaleBar,),
)
