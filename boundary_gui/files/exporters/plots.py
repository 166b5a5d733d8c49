"""The histogram and the thickness plot, each as PNG and as PDF."""

from __future__ import annotations

from ...engine.measures.thickness import courses
from ...engine.result import Fit
from ..document import Document
from ..plots import distributions
from ..plots.lines import drawn
from ..table import measurement_table


def histogram(document: Document, fit: Fit, suffix: str) -> bytes:
    table = measurement_table(fit, document.units, document.data)
    return drawn(distributions.histogram(table, document.style.histogram_of), suffix)


def thickness(document: Document, fit: Fit, suffix: str) -> bytes:
    found = distributions.layers(courses(fit, document.units), document.style.between)
    return drawn(distributions.thickness_plot(found, document.units.unit), suffix)
