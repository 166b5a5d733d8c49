"""What the mouse does on the picture."""

from ..canvas.tool import Tool
from .drawing import Brush, Ellipse, Eraser, HorizonPen, PlacePoints, Polygon
from .excluding import Crop, Exclude
from .marking import Mark
from .pointing import DeleteCurve, Pan, ScaleBar
from .tracing import Mend, Trace

__all__ = ["GROUPS", "Tool"]

GROUPS: tuple[tuple[type[Tool], ...], ...] = (
    (Pan,),
    (Brush, Eraser, Ellipse, Polygon, HorizonPen, PlacePoints),
    (Mark, Trace, Mend, DeleteCurve, Exclude, Crop),
    (ScaleBar,),
)
