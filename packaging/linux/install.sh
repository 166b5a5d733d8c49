#!/bin/sh
# Install Boundary for this user. The self-extracting installer runs this among its unpacked files.
set -eu
prefix=$HOME/.local
data=${XDG_DATA_HOME:-$prefix/share}

# A command of that name from pip is a file, and ours is a link.
if [ -f "$prefix/bin/boundary-gui" ] && [ ! -L "$prefix/bin/boundary-gui" ]; then
    echo "Another Boundary is installed as $prefix/bin/boundary-gui: remove it first." >&2
    exit 1
fi

# In a menu entry the path is quoted, and those quotes' escapes are escaped again.
program=$(printf %s "$prefix/bin/boundary-gui" | sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
sed -i /^Exec=/d share/applications/boundary-gui.desktop
printf 'Exec="%s" %%f\n' "$program" >>share/applications/boundary-gui.desktop

mkdir -p "$prefix/bin" "$prefix/lib" "$data"
rm -rf "$prefix/lib/boundary-gui"
cp -RP lib/boundary-gui "$prefix/lib"
cp -P bin/* "$prefix/bin"
cp -R share/* "$data"
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true

echo "Boundary is in your menu, and its command is boundary-gui. To remove it, run boundary-gui-uninstall."
case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "Both are in $prefix/bin, which is not on your PATH yet. Most systems add it at the next login." ;;
esac
libraries=$prefix/lib/boundary-gui/_internal
missing=$(LD_LIBRARY_PATH=$libraries ldd "$libraries/PySide6/Qt/plugins/platforms/libqxcb.so" |
    awk '/not found/ { print $1 }' | sort -u | xargs)
[ -z "$missing" ] || echo "The window needs these libraries, which this system lacks: $missing"
