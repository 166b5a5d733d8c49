"""A sketch as a one-page PDF, with its curves as vectors."""

from __future__ import annotations

import zlib

import numpy as np

from ...engine.base import Array, Frame
from . import Areas, Dots, Lines, Raster, Sketch, Text
from .lettering import stencil

LETTERING = 1200 / 72  # pixels to the point: a typesetter's resolution


def to_pdf(sketch: Sketch) -> bytes:
    steps = [f"1 0 0 -1 0 {sketch.height:.3f} cm 1 J 1 j"]  # y down; round ends and joins
    images: list[bytes] = []
    opacities = ""

    def place(content: bytes, size: tuple[int, ...], kind: str, box: Frame) -> None:
        left, top, right, bottom = box
        steps.append(
            f"q {right - left:.3f} 0 0 {top - bottom:.3f} {left:.3f} {bottom:.3f} cm /I{len(images)} Do Q"
        )
        images.append(_stream(content, f"/Subtype/Image/Width {size[0]}/Height {size[1]}{kind}"))

    for number, mark in enumerate(sketch.marks):
        match mark:
            case Raster(pixels, box):
                place(pixels.tobytes(), pixels.shape[::-1], "/ColorSpace/DeviceGray/BitsPerComponent 8", box)
            case Lines(paths, colour, width):
                steps += [f"{_rgb(colour)} RG {width} w", *(f"{_path(xy)} S" for xy in paths)]
            case Areas(rings, colour, opacity):
                opacities += f"/A{number}<</ca {opacity}>>"
                steps += [f"q /A{number} gs {_rgb(colour)} rg", *(f"{_path(xy)} f" for xy in rings), "Q"]
            case Dots(xy, colour, width):
                ends = tuple(np.hstack([xy, xy + 0.01]).ravel().tolist())
                steps += [f"{_rgb(colour)} RG {width} w", "%.2f %.2f m %.2f %.2f l S\n" * len(xy) % ends]
            case Text():
                letters, box = stencil(mark, LETTERING)
                bits = np.packbits(np.asarray(letters) < 128, axis=1)
                place(bits.tobytes(), letters.size, "/ImageMask true/BitsPerComponent 1", box)

    names = "".join(f"/I{k} {k + 5} 0 R" for k in range(len(images)))
    return _file(
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {sketch.width:.3f} {sketch.height:.3f}]/Contents 4 0 R"
        f"/Resources<</XObject<<{names}>>/ExtGState<<{opacities}>>>>>>".encode(),
        _stream("\n".join(steps).encode()),
        *images,
    )


def _rgb(colour: str) -> str:
    return " ".join(f"{value / 255:.3f}" for value in bytes.fromhex(colour[1:]))


def _path(xy: Array) -> str:
    return ("%.3f %.3f m" + " %.3f %.3f l" * (len(xy) - 1)) % tuple(xy.ravel().tolist())


def _stream(content: bytes, entries: str = "") -> bytes:
    packed = zlib.compress(content, 1)
    return (
        f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n".encode() + packed + b"\nendstream"
    )


def _file(*objects: bytes) -> bytes:
    content, index = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), ""
    for number, body in enumerate(objects, 1):
        index += f"{len(content):010} 00000 n \n"
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(content)}\n%%EOF\n"
    return bytes(content) + f"xref\n0 {size}\n0000000000 65535 f \n{index}{end}".encode()
