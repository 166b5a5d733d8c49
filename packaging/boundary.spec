"""PyInstaller's recipe for every system: one folder, so that Qt's libraries stay replaceable."""

import sys
from importlib import metadata
from pathlib import Path

from PIL import Image
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from contents import CODECS, UNUSED_MODULES, wanted
from notices import notices

root = Path(SPECPATH).parent
icon = Path(DISTPATH, "icon.icns" if sys.platform == "darwin" else "icon.ico")
logo = Image.open(root / "assets/icon.png")
logo.save(icon)
if sys.platform == "win32":  # the installer's side panel, at twice its size for fine screens
    panel, small = Image.new("RGB", (328, 628), "#eef1f5"), logo.resize((208, 208))
    panel.paste(small, (60, 60), small)
    panel.save(Path(DISTPATH, "panel.bmp"))

found = Analysis(
    ["main.py"],
    pathex=[str(root)],
    hiddenimports=[*collect_submodules("boundary_gui"), *(f"imagecodecs._{name}" for name in CODECS)],
    datas=[
        *collect_data_files("boundary_gui", excludes=["docs"]),
        (str(root / "docs"), "boundary_gui/docs"),
        *copy_metadata("boundary-gui"),
    ],
    excludes=list(UNUSED_MODULES),
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF"]}},
)
# This hook would have matplotlib list the system's fonts at every start. main.py keeps the list instead.
scripts = [entry for entry in found.scripts if entry[0] != "pyi_rth_mplconfig"]
files = [entry for entry in found.binaries + found.datas if wanted(*entry[:2])]
text = Path(DISTPATH, "NOTICES.txt")
text.write_text(notices(source for _, source, _ in files + found.pure + scripts), "utf-8")

# On Windows a program either prints or opens without a console, so there is one of each.
consoles = {"boundary-gui": sys.platform != "darwin"} | (
    {"Boundary": False} if sys.platform == "win32" else {}
)
modules = PYZ(found.pure)
programs = [
    EXE(
        modules,
        scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else str(icon),
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, [(text.name, str(text), "DATA")], name="boundary-gui", upx=False)

if sys.platform == "darwin":
    project = "org.boundary-gui.project"
    BUNDLE(
        folder,
        name="Boundary.app",
        icon=str(icon),
        bundle_identifier="org.boundary-gui.Boundary",
        version=metadata.version("boundary-gui"),
        info_plist={
            "LSMinimumSystemVersion": "14.0",  # that of NumPy's and SciPy's wheels
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Boundary project",
                    "CFBundleTypeRole": "Editor",
                    "LSItemContentTypes": [project],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["boundary"]},
                }
            ],
        },
    )
