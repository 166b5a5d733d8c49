"""From several planes (colours, stains, alpha) to the one that is fitted."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..engine.base import Array, InputError
from ..engine.evidence.mixing import best_mix
from ..engine.geometry.tables import chunks
from .picture import Picture

RGB = ("red", "green", "blue")
MIXES = ("auto", "grey")  # the mix that shows the edge, and plain brightness
LUMA = (0.299, 0.587, 0.114)  # how bright red, green and blue look: ITU-R BT.601


def from_planes(planes: Array, names: tuple[str, ...] | None = None, channel: str = "auto") -> Picture:
    """The picture of a 2-D array, or of a 3-D one whose last axis runs over the planes called `names`.

    Unless named, 1 to 4 planes are grey, grey and alpha, RGB, or RGB and alpha.
    """
    planes = np.atleast_3d(planes)
    names = names or (("grey",), ("grey", "alpha"), RGB, (*RGB, "alpha"))[planes.shape[2] - 1]
    if names[-1] == "alpha" and _same(planes[..., -1], planes[0, 0, -1]):
        planes, names = planes[..., :-1], names[:-1]
    if names[:3] == RGB and _same(planes[..., 1], planes[..., 0]) and _same(planes[..., 2], planes[..., 0]):
        planes, names = planes[..., 2:], ("grey", *names[3:])
    if len(names) == 1:
        return with_channel(Picture(np.ascontiguousarray(planes[..., 0])), channel)
    channels = tuple(dict.fromkeys((*MIXES, *names)))
    return with_channel(Picture(planes[..., 0], channels=channels, planes=planes), channel)


def with_channel(picture: Picture, channel: str) -> Picture:
    """The picture with its values made from another of its channels."""
    planes = picture.planes
    if planes is None and channel in (*MIXES, *RGB, "1"):  # in a grey image these are all the same
        return picture
    if planes is None or channel not in picture.channels:
        raise InputError(f"There is no channel '{channel}': choose {', '.join(picture.channels or MIXES)}.")
    names = picture.channels[-planes.shape[2] :]
    alpha = planes[..., -1] if names[-1] == "alpha" else None
    colours = planes if alpha is None else planes[..., :-1]
    if alpha is not None and (channel == "alpha" or (channel == "auto" and _one_colour(colours, alpha > 0))):
        return replace(picture, values=np.ascontiguousarray(alpha), channel=channel)
    if channel in names or colours.shape[2] == 1:
        values = np.ascontiguousarray(planes[..., names.index(channel) if channel in names else 0])
    else:
        weights = np.array(LUMA) if names[:3] == RGB else np.full(colours.shape[2], 1 / colours.shape[2])
        if channel == "auto":
            weights = best_mix(colours, weights, None if alpha is None else alpha > 0)
        values = _mix(colours, weights)
    if alpha is not None and not alpha.all():
        values = np.where(alpha > 0, values, np.float32(np.nan))
    return replace(picture, values=values, channel=channel)


def true_colours(picture: Picture) -> Array | None:
    """Red, green and blue, with NaN where there is no data; None unless all three are being fitted."""
    planes = picture.planes
    if planes is None or picture.channel != "auto" or picture.channels[-planes.shape[2] :][:3] != RGB:
        return None
    missing = np.isnan(picture.values)
    return (
        np.where(missing[..., None], np.float32(np.nan), planes[..., :3])
        if missing.any()
        else planes[..., :3]
    )


def _same(plane: Array, other: Array) -> bool:
    """Whether two planes are equal; a few rows settle it for most."""
    other = np.broadcast_to(other, plane.shape)
    return all(np.array_equal(plane[::step], other[::step]) for step in (64, 1))


def _one_colour(colours: Array, visible: Array) -> bool:
    first = colours[np.unravel_index(visible.argmax(), visible.shape)]
    return not any(((colours[..., k] != value) & visible).any() for k, value in enumerate(first))


def _mix(colours: Array, weights: Array) -> Array:
    values = np.empty(colours.shape[:2], np.result_type(colours.dtype, np.float32))
    for part in chunks(*values.shape):
        # Plane by plane, not as a matrix product, so that equal colours give exactly equal values.
        values[part] = sum(colours[part, :, k] * w for k, w in enumerate(weights.astype(values.dtype)))
    return values
