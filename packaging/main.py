"""Where the frozen program starts."""

import os
import sys
from pathlib import Path

from boundary_gui.cli import main

# The bundle has fewer fonts than a user's own matplotlib, so the two must not share their list of them.
caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
os.environ["MPLCONFIGDIR"] = str(Path(caches, "boundary-gui", "matplotlib"))

# PyInstaller's library path would give our Qt to the browser or the editor that a link opens.
# The loader has read it by now, and a batch's workers are told to set it anew.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if users := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = users
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

raise SystemExit(main())
