"""Each pixel's region, by its number in the measurements, as a TIFF."""

from __future__ import annotations

import numpy as np

from ...engine.result import Fit
from ..document import Document
from .tiff import calibrated


def render(document: Document, fit: Fit) -> bytes:
    # ImageJ has no wider whole numbers, and a float holds each one up to 16 million.
    kind = np.uint16 if fit.labels.max() <= np.iinfo(np.uint16).max else np.float32
    return calibrated(fit.labels.astype(kind), document)
