"""Telling touching objects apart: how far each reaches, and where one ends and the next begins."""

from .borders import borders, is_label_image
from .extent import Extents, extents, told_apart

__all__ = ["Extents", "borders", "extents", "is_label_image", "told_apart"]
