"""The mix of an image's colours that shows its edge best."""

from __future__ import annotations

from .base import Array


def best_mix(colours: Array, brightness: Array, valid: Array | None = None) -> Array:
    """Weights for the last axis of `colours`."""
    return brightness
