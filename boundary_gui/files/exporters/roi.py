"""An ImageJ ROI set: an area for each region, and a line for each open curve."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable
from functools import partial

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from ...engine.base import Array
from ...engine.result import Fit
from ..document import Document
from ..orientation import as_stored
from ..picture import Picture

MOST_POINTS = 65_535  # in one polygon or line
EVERY_CHANNEL = 0
MOVE, LINE, CLOSE = 0, 1, 4  # the steps of a composite's path, as java.awt numbers them


def render(document: Document, fit: Fit) -> bytes:
    picture = document.data
    orientation = picture.orientation if isinstance(picture, Picture) else 1
    rois = _outlines(fit, orientation)
    if isinstance(picture, Picture) and picture.pages > 1:
        for roi in rois:
            if picture.position:  # a hyperstack's planes are not found by one number
                roi.z_position, roi.t_position = picture.position
                roi.c_position = int(picture.channel) if picture.channel.isdecimal() else EVERY_CHANNEL
            _number(roi, picture.page)
    return _archive(rois)


def gather(sets: Iterable[tuple[int, bytes]]) -> bytes:
    """One set for a whole stack, from each slice's number and set."""
    return _archive(_number(roi, number) for number, content in sets for roi in _members(content))


def _outlines(fit: Fit, orientation: int) -> list[ImagejRoi]:
    """ImageJ ignores an orientation tag, so these are placed on the pixels as they are stored."""
    stored = partial(as_stored, shape=fit.shape, orientation=orientation)
    rois = []
    for number, region in fit.numbered.items():
        shell, *holes = rings = [stored(ring) for ring in region.rings]
        simple = not holes and len(shell) <= MOST_POINTS
        roi = _polygon(shell[:-1], ROI_TYPE.POLYGON) if simple else _composite(rings)
        roi.name = f"region-{number}"
        rois.append(roi)
    for number, curve in enumerate(fit.curves, 1):
        for part, first in enumerate(() if curve.closed else range(0, len(curve.xy) - 1, MOST_POINTS - 1)):
            # ImageJ puts whole numbers at pixel corners for areas, but at pixel centres for lines.
            roi = _polygon(stored(curve.xy[first : first + MOST_POINTS]) - 0.5, ROI_TYPE.POLYLINE)
            roi.name = f"curve-{number}" + (f"-{part + 1}" if part else "")
            rois.append(roi)
    return rois


def _number(roi: ImagejRoi, number: int) -> ImagejRoi:
    """Name it after a slice, and put it there unless it has its place in a hyperstack."""
    roi.name = f"{number:04}-{roi.name.lstrip('0123456789-')}"
    roi.position = 0 if roi.z_position else number
    return roi


def _members(content: bytes) -> list[ImagejRoi]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [ImagejRoi.frombytes(archive.read(name)) for name in archive.namelist()]


def _archive(rois: Iterable[ImagejRoi]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for roi in rois:
            archive.writestr(zipfile.ZipInfo(f"{roi.name}.roi"), roi.tobytes())
    return stream.getvalue()


def _boxed(xy: Array, kind: ROI_TYPE) -> ImagejRoi:
    (left, top), (right, bottom) = np.floor(xy.min(axis=0)), np.ceil(xy.max(axis=0))
    return ImagejRoi(roitype=kind, left=int(left), top=int(top), right=int(right), bottom=int(bottom))


def _polygon(xy: Array, kind: ROI_TYPE) -> ImagejRoi:
    roi = _boxed(xy, kind)
    roi.options |= ROI_OPTIONS.SUB_PIXEL_RESOLUTION
    roi.n_coordinates = len(xy)
    roi.subpixel_coordinates = xy.astype(np.float32)
    roi.integer_coordinates = np.round(xy - (roi.left, roi.top)).astype(np.int32)
    return roi


def _composite(rings: list[Array]) -> ImagejRoi:
    steps = []
    for ring in rings:
        path = np.column_stack([np.full(len(ring) - 1, LINE), ring[:-1]])
        path[0, 0] = MOVE
        steps += [path.ravel(), np.array([CLOSE])]
    roi = _boxed(rings[0], ROI_TYPE.RECT)
    roi.multi_coordinates = np.concatenate(steps).astype(np.float32)
    roi.shape_roi_size = len(roi.multi_coordinates)
    return roi
