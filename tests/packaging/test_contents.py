"""The bundle leaves things out. These tests notice, without building it, when the code comes to need one."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[2]
CONTENTS = runpy.run_path(str(ROOT / "packaging/contents.py"))


def test_no_import_needs_a_module_that_is_left_out():
    imports = {
        ast.unparse(node)
        for path in (ROOT / "boundary_gui").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level)
    }
    # Dask is optional, and pyplot is for notebooks.
    imports -= {"from __future__ import annotations", "import distributed", "from matplotlib import pyplot"}
    block = f"import sys; sys.modules.update(dict.fromkeys({CONTENTS['UNUSED_MODULES']}))"
    result = subprocess.run([sys.executable, "-c", "\n".join([block, *sorted(imports)])], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


@pytest.mark.parametrize(
    ("target", "kept"),
    [
        ("PySide6/Qt/lib/libQt6Core.so.6", True),
        ("PySide6/Qt/lib/libQt6VirtualKeyboard.so.6", False),
        ("PySide6/Qt6Quick.dll", False),
        ("PySide6/QtWidgets.abi3.so", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", True),
        ("PySide6/Qt/lib/QtNetwork.framework/Versions/A/Resources/Info.plist", False),
    ],
)
def test_only_the_listed_parts_of_qt_are_kept(target, kept):
    assert CONTENTS["wanted"](target, f"/usr/lib/python3.11/site-packages/{target}") == kept


@pytest.mark.parametrize(("name", "kept"), [("libxcb-cursor.so.0", True), ("libreadline.so.8", False)])
def test_only_the_listed_system_libraries_are_kept(name, kept):
    assert CONTENTS["wanted"](name, f"/lib/x86_64-linux-gnu/{name}") == kept


def test_figures_and_plots_need_only_what_is_kept_of_matplotlib(tmp_path):
    package = Path(matplotlib.__file__).parent

    def left_out(folder, names):
        files = (Path(folder, name) for name in names if Path(folder, name).is_file())
        return [file.name for file in files if not CONTENTS["wanted"](file.relative_to(package), "")]

    shutil.copytree(package, tmp_path / "matplotlib", ignore=left_out)
    code = f"""
import sys; sys.modules.update(dict.fromkeys({CONTENTS["UNUSED_MODULES"]}))
import matplotlib, numpy as np, boundary_gui
from boundary_gui.files.plots.lines import Plot, Series, save_plot
assert matplotlib.__file__.startswith({str(tmp_path)!r})
image, x = np.indices((20, 20))[0] > 9, np.arange(1, 4)
for name in ("a.png", "a.pdf"):
    boundary_gui.export(name, image, boundary_gui.fit(image), "figure")
    save_plot(name, Plot("", "x", "µm²", (Series("n^-0.5", x, x),) * 2, log_y=True))
"""
    environment = os.environ | {"MPLCONFIGDIR": str(tmp_path / "cache")}
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=tmp_path, env=environment)
    assert result.returncode == 0 and b"findfont" not in result.stderr, result.stderr.decode()


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = project["dependencies"] + [
        line for extra in project["optional-dependencies"].values() for line in extra
    ]
    pins = (ROOT / "packaging/pins.txt").read_text("utf-8").replace("_", "-")
    assert {re.match(r"[\w-]+", line)[0] for line in lines} <= set(re.findall(r"(.+)==", pins))
