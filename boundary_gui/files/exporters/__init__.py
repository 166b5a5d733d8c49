"""The formats that a fit can be written in. Each is a module with `render(document, fit) -> bytes`."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from ...engine.base import InputError
from ...engine.result import Fit
from ..atomic import FilePath, replacing
from ..document import Document


@dataclass(frozen=True)
class Exporter:
    name: str  # of its module, which is imported when first used
    label: str
    suffixes: tuple[str, ...]
    images_only: bool = False

    def render(self, document: Document, fit: Fit) -> bytes:
        if self.images_only and document.has_points:
            raise InputError(f"{self.label} can be made for an image, but not for points.")
        content: bytes = import_module(f"{__name__}.{self.name}").render(document, fit)
        return content


# Where two share a suffix, the suffix alone means the earlier.
EXPORTERS = {
    exporter.name: exporter
    for exporter in (
        Exporter("vertices", "Boundary as CSV", (".csv",)),
        Exporter("measurements", "Measurements as CSV", (".csv",)),
        Exporter("svg", "Outlines as SVG", (".svg",)),
        Exporter("geojson", "Regions as GeoJSON", (".geojson",)),
        Exporter("roi", "ImageJ ROI set", (".zip",), images_only=True),
        Exporter("mask_png", "Mask as PNG", (".png",)),
        Exporter("mask_tiff", "Mask as TIFF", (".tif", ".tiff")),
        Exporter("labels", "Labels as TIFF", (".tif", ".tiff"), images_only=True),
        Exporter("phases", "Phases as TIFF", (".tif", ".tiff"), images_only=True),
        Exporter("figure_png", "Figure as PNG", (".png",)),
        Exporter("figure_pdf", "Figure as PDF", (".pdf",)),
        Exporter("result", "Whole result as JSON", (".json",)),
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
