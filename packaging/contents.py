"""What the bundle holds, where PyInstaller's own analysis would take too little or too much."""

import re
from pathlib import PurePath

# imagecodecs imports its codecs by name. These are the ones that tifffile and the readers can call.
CODECS = (
    *("shared", "shared_cython", "imcd", "ccitt", "deflate", "zlib", "lzma", "zstd", "lerc", "png", "webp"),
    *("jpeg8", "ljpeg", "jpegls", "jpeg2k", "jpegxl", "jpegxr"),
)
UNUSED_MODULES = (
    "readline",  # GPL
    *("dask", "distributed"),  # a cluster needs the same Python at both ends
    *("matplotlib.pyplot", "contourpy", "PIL._imagingft"),
    *("pytest", "setuptools", "mypy", "pygments", "rich", "yaml", "psutil", "jinja2"),
    *("maxflow", "skimage", "sklearn", "threadpoolctl"),  # what the benchmarks install
    *("tkinter", "curses", "sqlite3", "ssl", "_hashlib", "_uuid"),
    *("PIL.AvifImagePlugin", "PIL._avif", "PIL.ImageCms", "PIL.ImageTk", "PIL._imagingtk", "PIL.ImageQt"),
    *("scipy.integrate", "scipy.interpolate", "scipy.io", "scipy.stats"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtTest", "PySide6.QtUiTools", "pyqtgraph.opengl"),
)
# Of matplotlib's data: its defaults, its sans-serif fonts, and those that it looks up to set a formula.
MATPLOTLIB_DATA = ("matplotlibrc", "DejaVuSans", "LastResort", "STIX", "cm")
# All under the LGPL. Some of Qt's other modules, such as its virtual keyboard, are under the GPL alone.
QT_LIBRARIES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "DBus", "XcbQpa")
QT_PLUGINS = (
    *("qxcb", "qwindows", "qcocoa", "qoffscreen", "qgtk3", "qxdgdesktopportal"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("qsvg", "qsvgicon", "qjpeg", "qtiff"),  # a pasted picture may come as JPEG or TIFF
)
# Of Linux's own libraries, Python's and those that a desktop may lack. An old copy of any other would
# shadow the one that the desktop's theme and drivers need.
SYSTEM_LIBRARIES = (
    *("python", "bz2", "ffi", "lzma", "xkbcommon"),
    *(
        f"xcb-{name}"
        for name in ("cursor", "icccm", "image", "keysyms", "render-util", "shape", "util", "xkb")
    ),
)


def from_system(source: str) -> bool:
    return source.startswith(("/lib", "/usr/lib")) and "python" not in str(PurePath(source).parent)


def wanted(target: str, source: str) -> bool:
    """Whether to keep a file that the analysis found at `source` and would put at `target`."""
    path = PurePath(target)
    if from_system(source):
        return path.name.removeprefix("lib").startswith(SYSTEM_LIBRARIES)
    if "mpl-data" in path.parts:
        return path.name.startswith(MATPLOTLIB_DATA) and path.suffix != ".afm"
    if "PySide6" in path.parts and "plugins" in path.parts:
        return path.stem.removeprefix("lib") in QT_PLUGINS
    if library := re.search(r"(?:^|PySide6.*/)(?:lib)?Qt6?([A-Z]\w*)", path.as_posix()):
        return library[1] in QT_LIBRARIES
    # Qt's translations and software OpenGL, and the note of where the build's checkout lay.
    return path.suffix != ".qm" and path.name not in ("opengl32sw.dll", "direct_url.json")
