"""Where the frozen program starts."""

import os
from pathlib import Path

from boundary_gui.cli import main

# The bundle has fewer fonts than a user's own matplotlib, so the two must not share their list of them.
caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
os.environ["MPLCONFIGDIR"] = str(Path(caches, "boundary-gui", "matplotlib"))

raise SystemExit(main())
