"""The tabs beneath the picture."""

from .base import View
from .candidates import Candidates
from .curves import ProfileView
from .measurements import Measurements
from .selection import Constant, HeldOut, Size, Slope
from .theory import MarginView, Rules

__all__ = ["FURTHER", "USUAL", "View"]

USUAL: tuple[type[View], ...] = (Size, Constant, Candidates, ProfileView, Measurements)
FURTHER: tuple[type[View], ...] = (Slope, HeldOut, Rules, MarginView)  # shown only when chosen
