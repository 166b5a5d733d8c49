"""What an image shows, decided with no hint from the user.

First `find_margins` and `without_scan_lines` set aside what is not the scene. Then `find_readings` proposes
many rough masks, from brightness, texture, colour and thin lines, and keeps the few best.

`plain` and `not_noise` say whether that is worth doing. On the grid of `cells`, the `cues` and their `steps`
give the `proposals`, by thresholds (`masks`) and by `paths`. The `judge` weighs all of them at once, through
their `regions` and `outlines`, and `choice` is the whole road.
"""

from .choice import CROWD, MOST, PILOT, Interpretation, find_readings
from .margins import Margin, find_margins
from .scanlines import without_scan_lines

__all__ = [
    "CROWD",
    "MOST",
    "PILOT",
    "Interpretation",
    "Margin",
    "find_margins",
    "find_readings",
    "without_scan_lines",
]
