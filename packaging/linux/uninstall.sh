#!/bin/sh
# Remove what Boundary's self-extracting installer put in place. Settings and projects stay.
set -eu
prefix=$HOME/.local
data=${XDG_DATA_HOME:-$prefix/share}
rm -rf "$prefix/lib/boundary-gui" "$data/doc/boundary-gui"
rm -f "$prefix/bin/boundary-gui" "$prefix/bin/boundary-gui-uninstall" "$data/applications/boundary-gui.desktop" \
    "$data/mime/packages/boundary-gui.xml" "$data"/icons/hicolor/*/apps/boundary-gui.*
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
echo "Boundary is removed."
