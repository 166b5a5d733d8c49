"""From data and settings to a fit."""

from __future__ import annotations

import numpy as np

from .base import Array
from .result import Fit
from .samples import Points
from .settings import Settings


class Fitter:
    """Fits one image or one set of points, again and again, reusing what the settings leave unchanged."""

    def __init__(self, data: Array | Points) -> None:
        self.data = data

    def fit(self, settings: Settings) -> Fit:
        from .auto import fit_image

        values = np.asarray(self.data)
        return fit_image(values, None if settings.exclude is None else ~settings.exclude, settings)
