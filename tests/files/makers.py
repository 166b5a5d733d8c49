"""Small files in instruments' formats, for the tests and for the trial of an installed copy."""

import struct

import imagecodecs
import mrcfile
import numpy as np
import openpyxl
import pydicom
from pydicom import encaps, uid

DICOM_CODECS = {
    uid.JPEGLosslessSV1: lambda frame: imagecodecs.jpeg8_encode(
        frame, lossless=True, bitspersample=8 * frame.itemsize
    ),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda frame: imagecodecs.jpeg2k_encode(frame, codecformat="j2k", reversible=True),
    uid.JPEGBaseline8Bit: lambda frame: imagecodecs.jpeg8_encode(frame, level=100),
}


def item(**facts):
    made = pydicom.Dataset()
    made.update(facts)
    return made


def dicom(path, frames, syntax=uid.ExplicitVRLittleEndian, kind="MONOCHROME2", **facts):
    data = item(SOPClassUID=uid.SecondaryCaptureImageStorage, SOPInstanceUID="1.2.3")
    data.set_pixel_data(frames if len(frames) > 1 else frames[0], kind, 8 * frames.itemsize)
    if syntax in DICOM_CODECS:
        bits = frames if syntax == uid.JPEG2000Lossless else frames.view(f"u{frames.itemsize}")
        data.PixelData = encaps.encapsulate([bytes(DICOM_CODECS[syntax](frame)) for frame in bits])
    elif syntax == uid.RLELossless:
        data.compress(syntax)
    data.file_meta.TransferSyntaxUID = syntax
    data.update(facts)
    data.save_as(path, enforce_file_format=True)


def mrc(path, sections, size=(2.5, 4, 7), **header):
    with mrcfile.new(path, sections, overwrite=True) as file:
        file.voxel_size = size
        for name, value in header.items():
            file.header[name] = value


def lif(path, *images):
    """Each image is its axes, such as "TCYX", and its values. A pixel is 0.5 by 0.25 µm, a frame 3 s."""
    elements, blocks = "", b""
    for number, (axes, values) in enumerate(images):
        stored = values
        if "S" in axes:  # blue first, in rows of whole words
            stored = np.pad(values[..., ::-1], [(0, -values.shape[-2] % 4 * (axis == "X")) for axis in axes])
        sizes, strides = dict(zip(axes, values.shape)), dict(zip(axes, np.ascontiguousarray(stored).strides))
        planes = "S" if "S" in axes else "C"
        channels = "".join(
            f'<ChannelDescription DataType="0" ChannelTag="{3 - k if planes == "S" else 0}" '
            f'Resolution="{8 * values.itemsize}" NameOfMeasuredQuantity="" Min="0" Max="1" Unit="" '
            f'LUTName="Gray" IsLUTInverted="0" BytesInc="{k * strides.get(planes, 0)}" BitInc="0"/>'
            for k in range(sizes.get(planes, 1))
        )
        dimensions = "".join(
            f'<DimensionDescription DimID="{code}" NumberOfElements="{sizes[axis]}" Origin="0.001" '
            f'Length="{step * (sizes[axis] - 1)}" Unit="{"ms"[axis == "T"]}" '
            f'BytesInc="{strides[axis]}" BitInc="0"/>'
            for code, (axis, step) in enumerate({"X": 5e-7, "Y": 2.5e-7, "Z": 1e-6, "T": 3}.items(), 1)
            if axis in axes
        )
        name = f"MemBlock_{number}"
        elements += (
            f'<Element Name="Series{number}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{dimensions}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{stored.nbytes}" MemoryBlockID="{name}"/></Element>'
        )
        blocks += struct.pack("<IIBQBI", 0x70, 14 + 2 * len(name), 0x2A, stored.nbytes, 0x2A, len(name))
        blocks += name.encode("utf-16-le") + stored.tobytes()
    notes = (
        '<LMSDataContainerHeader Version="2"><Element Name="project"><Data><Experiment/></Data>'
        f"<Children>{elements}</Children></Element></LMSDataContainerHeader>"
    )
    heading = struct.pack("<IIBI", 0x70, 5 + 2 * len(notes), 0x2A, len(notes))
    path.write_bytes(heading + notes.encode("utf-16-le") + blocks)


def czi(path, tiles, compression=0, times=()):
    """Each tile is where it starts along some axes, and its values. A pixel is 0.5 by 0.25 µm.

    `shrunk` among the axes makes a tile a pyramid's level.
    """
    content = bytearray(32 + 512)

    def segment(name, body):
        content.extend(struct.pack("<16sqq", name, len(body), len(body)) + body)
        return len(content) - 32 - len(body)

    entries = b""
    for starts, values in tiles:
        starts = {"X": 0, "Y": 0, "C": 0, "Z": 0, "T": 0, "S": 0, "M": 0} | starts
        sizes, shrunk = {"X": values.shape[1], "Y": values.shape[0]}, starts.pop("shrunk", 1)
        kind = values.itemsize - 1 + 3 * (values.ndim == 3)
        entry = struct.pack("<2siqii6xi", b"DV", kind, len(content), 0, compression, len(starts))
        for axis, start in starts.items():
            size = sizes.get(axis, 1)
            entry += struct.pack("<4siifi", axis.encode(), start, size * shrunk ** (axis in sizes), 0, size)
        data = (values[..., ::-1] if values.ndim == 3 else values).tobytes()
        if compression == 6:
            data = b"\3\1\1" + imagecodecs.zstd_encode(data[::2] + data[1::2])
        elif compression in (2, 5):
            data = (imagecodecs.lzw_encode if compression == 2 else imagecodecs.zstd_encode)(data)
        elif compression == 4:
            data = imagecodecs.jpegxr_encode(values)
        segment(b"ZISRAWSUBBLOCK", struct.pack("<iiq", 0, 0, len(data)) + entry.ljust(240, b"\0") + data)
        entries += entry
    distances = (
        '<Distance Id="X"><Value>5e-7</Value></Distance><Distance Id="Y"><Value>2.5e-7</Value></Distance>'
    )
    xml = f"<ImageDocument><Metadata><Scaling><Items>{distances}</Items></Scaling></Metadata></ImageDocument>"
    notes = segment(b"ZISRAWMETADATA", struct.pack("<i252x", len(xml)) + xml.encode())
    stamps = struct.pack(f"<ii{len(times)}d", 8 + 8 * len(times), len(times), *times)
    entry = struct.pack("<2s10xqi16x8s80s", b"A1", len(content), 0, b"CZTIMS", b"TimeStamps")
    segment(b"ZISRAWATTACH", struct.pack("<i12x", len(stamps)) + entry + bytes(112) + stamps)
    attachments = segment(b"ZISRAWATTDIR", struct.pack("<i252x", 1) + entry)
    directory = segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(tiles)) + entries)
    header = struct.pack(
        "<16sqqii40xiqqiq", b"ZISRAWFILE", 512, 512, 1, 0, 0, directory, notes, 0, attachments
    )
    path.write_bytes(header + content[len(header) :])


def workbook(path, *sheets, active=0):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.active = active
    book.save(path)
