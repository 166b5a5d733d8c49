"""Where the frozen program starts."""

from boundary_gui.cli import main

raise SystemExit(main())
