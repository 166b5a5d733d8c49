"""The tabs beneath the picture."""

from .base import View
from .candidates import Candidates
from .curves import Measurements, Profile
from .selection import Constant, HeldOut, Size, Slope
from .theory import Margin, Rules

__all__ = ["FURTHER", "USUAL", "View"]

USUAL: tuple[type[View], ...] = (Size, Constant, Candidates, Profile, Measurements)
FURTHER: tuple[type[View], ...] = (Slope, HeldOut, Rules, Margin)  # shown only when chosen
