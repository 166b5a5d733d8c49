"""The formats that a fit can be written in. Most are a module with `render(document, fit) -> bytes`."""

from __future__ import annotations

from collections.abc import Iterable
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
    needs: str = ""  # what the window offers it for: "regions", "phases", "fronts", "layers" or "scale"
    maker: str = ""  # "module.function", if it is a page that is drawn alike for each suffix

    def render(self, document: Document, fit: Fit) -> bytes:
        if self.images_only and document.has_points:
            raise InputError(f"{self.label} can be made for an image, but not for points.")
        module, function = (self.maker or f"{self.name}.render").split(".")
        page = self.suffixes if self.maker else ()
        content: bytes = getattr(import_module(f"{__name__}.{module}"), function)(document, fit, *page)
        return content

    def gather(self, parts: Iterable[tuple[int, bytes]]) -> bytes:
        """One file for many frames, from each one's number and content, if the format can hold them."""
        content: bytes = import_module(f"{__name__}.{self.name}").gather(parts)
        return content


def _pages(name: str, label: str, maker: str, needs: str = "") -> list[Exporter]:
    return [
        Exporter(f"{name}_{kind}", f"{label} as {kind.upper()}", (f".{kind}",), needs=needs, maker=maker)
        for kind in ("png", "pdf")
    ]


# Where two share a suffix, the suffix alone means the earlier.
EXPORTERS = {
    exporter.name: exporter
    for exporter in (
        Exporter("vertices", "Boundary as CSV", (".csv",)),
        Exporter("real_vertices", "Boundary in real units as CSV", (".csv",), needs="scale"),
        Exporter("measurements", "Measurements as CSV", (".csv",)),
        Exporter("totals", "Totals as CSV", (".csv",), needs="regions"),
        Exporter("thickness_csv", "Fronts and thickness as CSV", (".csv",), needs="fronts"),
        Exporter("svg", "Outlines as SVG", (".svg",)),
        Exporter("geojson", "Regions as GeoJSON", (".geojson",)),
        Exporter("roi", "ImageJ ROI set", (".zip",), images_only=True),
        Exporter("mask_png", "Mask as PNG", (".png",)),
        Exporter("mask_tiff", "Mask as TIFF", (".tif", ".tiff")),
        Exporter("labels", "Labels as TIFF", (".tif", ".tiff"), images_only=True),
        Exporter("phases", "Phases as TIFF", (".tif", ".tiff"), images_only=True, needs="phases"),
        *_pages("figure", "Figure", "figure.render"),
        *_pages("histogram", "Histogram", "plots.histogram", "regions"),
        *_pages("thickness", "Thickness plot", "plots.thickness", "layers"),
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
