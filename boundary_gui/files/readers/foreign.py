"""Sound files that Boundary does not read: what each is, and the way to convert it."""

from __future__ import annotations

import re
from collections.abc import Sequence

FIJI = "open it in Fiji and save it as TIFF"
VIEWER = "save it as PNG or TIFF"
SHEET = "save it as XLSX or CSV"
GDAL = "convert it to GeoTIFF with gdal_translate"
# The first of these patterns that a file starts with says what it is.
DATA = (
    (rb"\xda\xce\xbe\x0a", "a Nikon ND2 file", FIJI),
    (rb"\0\0\0\x03.{4}\0\0\0[\0\x01][\0\x01]{2}", "a Gatan DM3 file", FIJI),
    (rb"\0\0\0\x04.{8}\0\0\0[\0\x01][\0\x01]{2}", "a Gatan DM4 file", FIJI),
    (rb"II\x97\x01", "an FEI SER file", FIJI),
    (rb"OLYMPUSRAWFORMAT", "an Olympus OIR file", FIJI),
    (rb"SIMPLE  = +[TF]", "a FITS file", FIJI),
    (rb".{344}n[+i]1\0|.{4}n[+i]2\0", "a NIfTI file", FIJI),
    (rb"NRRD000", "an NRRD file", FIJI),
    (
        rb"\x02\0\0\0UL\x04\0|\x08\0[\0\x05\x08]\0(?:UL|CS|.\0\0\0)|\0\x08\0.(?:UL|CS)",
        "DICOM without its file header",
        FIJI,
    ),
    (rb"MATLAB \d\.\d MAT", "a MATLAB file", "write the array out with imwrite or writematrix"),
    (
        rb"(?:.{512})?\x89HDF\r\n",
        "an HDF5 file",
        "save the array with h5py and numpy.save, or as TIFF from Fiji",
    ),
    (rb"CDF[\x01\x02\x05]", "a NetCDF file", GDAL),
    (rb"\x0e\x03\x13\x01", "an HDF4 file", GDAL),
    (rb"EHFA_HEADER", "an Erdas Imagine file", GDAL),
    (
        rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
        "a JPEG 2000 image",
        "save it as TIFF, with gdal_translate if it is a map",
    ),
    (rb".{4}ftyp(?:hei[cxms]|m[is]f1|avi[fs])", "a HEIF or AVIF image", VIEWER),
    (rb".{4}ftypcrx ", "a camera's raw file", VIEWER),
    (
        rb".{4}(?:ftyp|moov\0|mdat\0|wide\0)|RIFF.{4}AVI |\x1aE\xdf\xa3|"
        rb"\0\0\x01[\xba\xb3]|0&\xb2u\x8ef|FLV\x01",
        "a video",
        "save its frames, as `ffmpeg -i VIDEO frames/%05d.png` does, and fit their folder",
    ),
    (
        rb"\xd0\xcf\x11\xe0",
        "an XLS workbook, a locked one, or an OIB or ZVI image",
        f"{SHEET}, or from Fiji as TIFF",
    ),
    (rb"PK.*opendocument\.spreadsheet", "an OpenDocument spreadsheet", SHEET),
    (rb"PAR1.*\0", "a Parquet table", "save it as CSV"),
    (rb"\x1f\x8b\x08|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a", "a compressed file", "unpack it"),
)
DRAWINGS = (  # which are no frames, when they lie in a folder of them
    (rb"8BPS", "a Photoshop file", VIEWER),
    (rb"%PDF-", "a PDF", VIEWER),
    (rb"(?:<\?xml.*)?<svg\b", "an SVG drawing", VIEWER),
)


def unread(start: bytes, kinds: Sequence[tuple[bytes, str, str]] = (*DATA, *DRAWINGS)) -> str:
    """What a file that starts so is, and what to do about it, in words that follow "is"; or nothing."""
    for pattern, kind, advice in kinds:
        if re.match(pattern, start, re.DOTALL):
            return f"{kind}, which Boundary does not read: {advice}."
    return ""
