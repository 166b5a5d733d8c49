"""The automatic fit of an image."""

from __future__ import annotations

from .. import planar
from ..base import Array
from ..result import Curve, Fit
from ..settings import Settings
from . import noise, pilot, pixels
from .light import Light


def locate(values: Array, valid: Array | None, settings: Settings) -> Fit:
    """The pilot alone: rough curves, the levels and the geometry."""
    image = pixels.read(values, valid)
    given = None
    if settings.levels:
        given = Light.even(values.shape, *((level - image.offset) / image.span for level in settings.levels))
    found = pilot.find(image, noise.measure(image), settings.geometry, given, settings.force)
    curves = tuple(Curve(xy, planar.is_closed(xy)) for xy in (found.curves() if found else ()))
    low, high = (image.offset + image.span * level for level in (found.light.means if found else (0, 0)))
    geometry = settings.geometry
    if geometry == "auto":
        geometry = "regions" if len(curves) != 1 else "outline" if curves[0].closed else "horizon"
    rows, columns = values.shape
    return Fit(curves, (low, high), geometry, image.frame, (rows, columns), settings, "A rough fit.")


fit_image = locate
