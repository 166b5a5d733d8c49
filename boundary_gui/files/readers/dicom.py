"""DICOM, through pydicom. Each frame is a page."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom import uid
from pydicom.filereader import read_file_meta_info
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array

from ...engine.base import Array, InputError
from .base import Page, Reading, check_size, page_index
from .units import BAD_NOTES, Calibration, seconds

PLANE, CENTIMETRES = 1, 3  # an ultrasound region's format, if it is a picture and no trace, and its unit
CORNERS = ("MinX0", "MinY0", "MaxX1", "MaxY1")  # its first and its last pixel
# pydicom's own decoders of these are under the GPL, or not installed. This module is the plug-in for them.
PLUGGED = (
    uid.JPEGExtended12Bit,
    uid.JPEGLossless,
    uid.JPEGLosslessSV1,
    uid.JPEGLSLossless,
    uid.JPEGLSNearLossless,
)
DECODER_DEPENDENCIES = dict.fromkeys(PLUGGED, ("imagecodecs",))
END = b"\xff\xd9"  # of a JPEG
READABLE = (
    *(uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian, uid.RLELossless),
    *(uid.JPEGBaseline8Bit, uid.JPEG2000Lossless, uid.JPEG2000, *PLUGGED),
)


def count(path: Path) -> int:
    return _frames(_header(path), path)


def read(path: Path, reading: Reading) -> Page:
    header = _header(path)
    index = page_index(reading.page, pages := _frames(header, path))
    check_size(header.Rows, header.Columns, header.SamplesPerPixel)
    try:
        stored = pixel_array(path, index=index)
    except (RuntimeError, ValueError, AttributeError) as error:  # pydicom's words are for programmers
        raise ValueError("its pixels cannot be decoded") from error
    planes = _as_shown(stored, header, index)
    calibration, scan = _region(header) or (_spacing(header, index), None)
    return Page(
        planes, pages=pages, calibration=calibration, time=_time(header, index), plane=(index, 0), scan=scan
    )


def _header(path: Path) -> Any:
    syntax = read_file_meta_info(path).TransferSyntaxUID
    if syntax.is_transfer_syntax and syntax not in READABLE:
        raise InputError(
            f"{path.name} is a DICOM file stored as {syntax.name}, which Boundary does not read: "
            "export it uncompressed from a DICOM viewer."
        )
    header = pydicom.dcmread(path, stop_before_pixels=True)
    if "Rows" not in header:
        raise InputError(f"{path.name} is a DICOM file that holds no image, or is cut short before it.")
    return header


def _frames(header: Any, path: Path) -> int:
    if not 0 < (frames := int(header.get("NumberOfFrames") or 1)) < path.stat().st_size:
        raise ValueError("more frames than bytes")
    return frames


def _of_frame(header: Any, index: int, group: str) -> Any:
    """Where a frame's facts of one group are: with the frame, with all frames, or in the header itself."""
    for name, item in (("PerFrameFunctionalGroupsSequence", index), ("SharedFunctionalGroupsSequence", 0)):
        with suppress(*BAD_NOTES):
            return header[name][item][group][0]
    return header


def _as_shown(stored: Array, header: Any, index: int) -> Array:
    """Colours, or values in the modality's units with high ones bright."""
    if header.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(stored, header)
        return (colours >> 8).astype(np.uint8) if colours.itemsize > 1 else colours
    if stored.ndim > 2:
        return stored
    if header.PhotometricInterpretation == "MONOCHROME1":
        stored = ~stored if header.PixelRepresentation else 2**header.BitsStored - 1 - stored
    values = apply_modality_lut(stored, _of_frame(header, index, "PixelValueTransformationSequence"))
    return values if values is stored else values.astype(np.float32)


def _spacing(header: Any, index: int) -> Calibration | None:
    for notes, name, source in (
        (_of_frame(header, index, "PixelMeasuresSequence"), "PixelSpacing", "DICOM's pixel spacing"),
        (header, "ImagerPixelSpacing", "DICOM's spacing at the detector, where the subject is magnified"),
    ):
        with suppress(*BAD_NOTES):
            down, across = map(float, notes[name].value)
            return Calibration(across, down, "mm", source)
    return None


def _region(header: Any) -> tuple[Calibration, tuple[int, int, int, int]] | None:
    """An ultrasound's largest calibrated picture, with any others on the screen that share its scale."""
    with suppress(*BAD_NOTES):
        regions = [
            region
            for region in header.SequenceOfUltrasoundRegions
            if region.RegionSpatialFormat == PLANE
            and region.PhysicalUnitsXDirection == region.PhysicalUnitsYDirection == CENTIMETRES
        ]
        sizes = np.abs([(region.PhysicalDeltaX, region.PhysicalDeltaY) for region in regions])
        boxes = np.array([[region[f"RegionLocation{end}"].value for end in CORNERS] for region in regions])
        size = sizes[(boxes[:, 2:] - boxes[:, :2]).prod(axis=1).argmax()]
        alike = boxes[(sizes == size).all(axis=1)]
        (left, top), (right, bottom) = alike[:, :2].min(axis=0).tolist(), alike[:, 2:].max(axis=0).tolist()
        # One that reaches beyond the image was calibrated before that was shrunk.
        if left < right <= header.Columns and top < bottom <= header.Rows:
            scan = left, top, min(right + 1, header.Columns), min(bottom + 1, header.Rows)
            return Calibration(
                float(size[0]), float(size[1]), "cm", "the ultrasound's calibrated region"
            ), scan
    return None


def _time(header: Any, index: int) -> float | None:
    with suppress(*BAD_NOTES):
        if "FrameTimeVector" in header:
            return seconds(sum(header.FrameTimeVector[: index + 1]), "ms")
        if header.FrameTime > 0:
            return seconds(index * header.FrameTime, "ms")
    return None


def is_available(syntax: str) -> bool:
    return syntax in PLUGGED


def decode(frame: bytes, runner: Any) -> bytes:
    import imagecodecs

    if not frame.rstrip(b"\0\xff").endswith(END):  # libjpeg would fill in what is missing
        raise ValueError("the pixels end early")
    is_ls = runner.transfer_syntax in uid.JPEGLSTransferSyntaxes
    decoder = imagecodecs.jpegls_decode if is_ls else imagecodecs.jpeg8_decode
    out = np.empty((runner.rows, runner.columns, runner.samples_per_pixel), f"u{runner.bits_allocated // 8}")
    runner.set_option("planar_configuration", 0)
    return bytes(decoder(frame, out=out.squeeze()).tobytes())


for _syntax in PLUGGED:
    get_decoder(_syntax).add_plugin("imagecodecs", (__name__, "decode"))
