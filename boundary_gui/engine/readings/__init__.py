"""What an image shows, decided with no hint from the user.

First `find_margins` and `without_scan_lines` set aside what is not the scene. Then `find_readings` proposes
many rough masks, from brightness, texture, colour and thin lines, and keeps the few best.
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
