"""Another tool's result, as the label image that a fit starts from."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ...engine.base import Array, InputError
from ..picture import Picture

ROI_SUFFIXES = (".zip", ".roi")


def could_start(other: Picture, picture: Picture) -> bool:
    """Whether an image is a mask or a label image for a picture that is neither."""
    from ...engine.objects import is_label_image

    def is_outlined(values: Array) -> bool:
        return bool(((values == 0) | (values == values.max())).all() or is_label_image(values))

    alike = other.values.shape == picture.values.shape
    return alike and is_outlined(other.values) and not is_outlined(picture.values)


def read_rois(path: Path, picture: Picture) -> Array:
    """The areas in an ImageJ ROI file or set that lie on a picture's page, numbered from 1."""
    import roifile
    from PIL import Image, ImageDraw

    if picture.orientation != 1:
        raise InputError(
            "ImageJ shows this image turned, so its ROIs would not lie on it. Use a mask instead."
        )
    kind = roifile.ROI_TYPE
    areas = (kind.POLYGON, kind.FREEHAND, kind.TRACED, kind.RECT, kind.OVAL)
    labels = Image.new("I", picture.values.shape[::-1])
    pen = ImageDraw.Draw(labels)
    try:
        rois = roifile.roiread(path)
        for number, roi in enumerate(rois if isinstance(rois, list) else [rois], 1):
            if roi.roitype not in areas or (picture.pages > 1 and roi.position not in (0, picture.page)):
                continue
            if roi.roitype == kind.OVAL:
                pen.ellipse((roi.left, roi.top, roi.right - 1, roi.bottom - 1), number)
                continue
            for k, ring in enumerate(roi.coordinates(multi=True)):  # any further rings are holes
                pen.polygon((np.asarray(ring, float) - 0.5).ravel().tolist(), 0 if k else number)
    except Exception as error:  # a damaged file can fail anywhere in the library
        raise InputError(f"{path.name} is not an ImageJ ROI file or set.") from error
    if not labels.getbbox():
        raise InputError(f"{path.name} holds no area that lies on this image.")
    return np.asarray(labels)
