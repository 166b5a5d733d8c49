"""The mask that the image formats write."""

from __future__ import annotations

import numpy as np

from ...engine.base import Array
from ...engine.result import Fit
from ..document import Document


def object_mask(document: Document, fit: Fit) -> Array:
    """255 on the object and 0 off it. For points it covers the fit's frame, with y up."""
    mask: Array = fit.phases == 1
    return (mask[::-1] if document.has_points else mask).view(np.uint8) * np.uint8(255)
