"""What is pasted or dropped."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

from ...engine.checks import checked_data
from ...files.colour import from_planes
from ...files.document import Document
from ...files.readers.base import check_size


def local_files(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


def pasted(image: QImage) -> Document:
    check_size(image.height(), image.width())
    deep = image.depth() > 32 or image.format() == QImage.Format.Format_Grayscale16
    image = image.convertToFormat(QImage.Format.Format_RGBA64 if deep else QImage.Format.Format_RGBA8888)
    planes = np.frombuffer(image.constBits(), np.uint16 if deep else np.uint8)
    picture = from_planes(planes.reshape(image.height(), image.width(), 4).copy())
    checked_data(picture.values)
    return Document(picture)
