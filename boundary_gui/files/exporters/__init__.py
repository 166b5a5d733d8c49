"""The formats that a fit can be written in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from ...engine.base import InputError
from ...engine.result import Fit
from ..atomic import FilePath, replacing
from ..document import Document


@dataclass(frozen=True)
class Exporter:
    """Its functions are named as "module:function", and imported when they are first used."""

    name: str
    label: str
    suffixes: tuple[str, ...]
    renderer: str  # (document, fit) -> bytes; that of a PNG or PDF page takes the suffix too
    images_only: bool = False
    needs: str = ""  # what the window offers it for: "regions", "phases", "fronts", "layers" or "scale"
    gatherer: str = ""  # if one file can hold many frames: (each one's number and bytes) -> bytes
    is_page: bool = False

    def render(self, document: Document, fit: Fit) -> bytes:
        if self.images_only and document.has_points:
            raise InputError(f"{self.label} can be made for an image, but not for points.")
        return _call(self.renderer, document, fit, *(self.suffixes if self.is_page else ()))

    def gather(self, parts: Iterable[tuple[int, bytes]]) -> bytes:
        return _call(self.gatherer, parts)


def _call(function: str, *arguments: object) -> bytes:
    content: bytes = resolve_name(f"{__name__}.{function}")(*arguments)
    return content


def _pages(name: str, label: str, renderer: str, needs: str = "") -> list[Exporter]:
    return [
        Exporter(
            f"{name}_{kind}", f"{label} as {kind.upper()}", (f".{kind}",), renderer, needs=needs, is_page=True
        )
        for kind in ("png", "pdf")
    ]


CSV, TIFF = (".csv",), (".tif", ".tiff")
# Where two share a suffix, the suffix alone means the earlier.
EXPORTERS = {
    exporter.name: exporter
    for exporter in (
        Exporter("vertices", "Boundary as CSV", CSV, "vertices:render"),
        Exporter(
            "real_vertices", "Boundary in real units as CSV", CSV, "vertices:in_real_units", needs="scale"
        ),
        Exporter("measurements", "Measurements as CSV", CSV, "tables:measurements"),
        Exporter(
            "totals", "Totals as CSV", CSV, "tables:totals", needs="regions", gatherer="tables:gather_totals"
        ),
        Exporter("thickness_csv", "Fronts and thickness as CSV", CSV, "tables:thickness", needs="fronts"),
        Exporter("svg", "Outlines as SVG", (".svg",), "svg:render"),
        Exporter("geojson", "Regions as GeoJSON", (".geojson",), "geojson:render"),
        Exporter("roi", "ImageJ ROI set", (".zip",), "roi:render", images_only=True, gatherer="roi:gather"),
        Exporter("mask_png", "Mask as PNG", (".png",), "masks:png"),
        Exporter("mask_tiff", "Mask as TIFF", TIFF, "masks:tiff"),
        Exporter("labels", "Labels as TIFF", TIFF, "masks:labels", images_only=True),
        Exporter("phases", "Phases as TIFF", TIFF, "masks:phases", images_only=True, needs="phases"),
        *_pages("figure", "Figure", "figure:render"),
        *_pages("histogram", "Histogram", "plots:histogram", "regions"),
        *_pages("thickness", "Thickness plot", "plots:thickness", "layers"),
        Exporter("result", "Whole result as JSON", (".json",), "result:render"),
    )
}


def exporter_for(path: FilePath, kind: str | None = None) -> Exporter:
    """The exporter for the path's suffix whose name starts with `kind`. A whole name needs no suffix."""
    if kind in EXPORTERS and not Path(path).suffix:
        return EXPORTERS[kind]
    choices = [exporter for name, exporter in EXPORTERS.items() if name.startswith(kind or "")]
    if not choices:
        raise InputError(f"There is no export called '{kind}': choose {', '.join(EXPORTERS)}.")
    for exporter in choices:
        if Path(path).suffix.lower() in exporter.suffixes:
            return exporter
    suffixes = dict.fromkeys(suffix for exporter in choices for suffix in exporter.suffixes)
    raise InputError(f"The name {path} must end in one of {', '.join(suffixes)}.")


def export(path: FilePath, document: Document, fit: Fit, kind: str | None = None) -> None:
    content = exporter_for(path, kind).render(document, fit)
    with replacing(path, [document.source]) as stream:
        stream.write(content)
