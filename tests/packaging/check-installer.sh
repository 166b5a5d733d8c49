#!/bin/sh
# In a Debian with no Python: install, try as an ordinary user, and uninstall, with each Linux installer.
set -eu
root=$PWD/build/roots/linux tool=$PWD/packaging/root.sh
version=$(boundary-gui --version | cut -d' ' -f2)
as() { sh "$tool" run "$root" "$@"; }
traces() { as root find /usr /home/user/.local/bin /home/user/.local/lib /home/user/.local/share -path '*boundary*' 2>/dev/null; }

try() { # PREFIX
    for part in fit window; do
        python tests/packaging/trial.py $part sh "$tool" run "$root" user PATH="$1/bin:/usr/bin" boundary-gui
    done
    as user desktop-file-validate "$1/share/applications/boundary-gui.desktop"
    as user grep -q 'x-boundary-project=boundary-gui.desktop' "$1/share/applications/mimeinfo.cache"
    as user grep -q 'x-boundary-project:\*.boundary' "$1/share/mime/globs2"
    as user test -s "$1/share/icons/hicolor/scalable/apps/boundary-gui.svg"
    as user grep -q 'GNU LESSER' "$1/share/doc/boundary-gui/NOTICES.txt"
    test -z "$(as root find /usr/bin -name 'python*')"
}

gone() {
    ! traces | grep . || exit 1
    echo "Uninstalled, with no file left"
}

test "$(stat -c %s dist/boundary-gui_"$version"_*.deb)" -le 110000000
# A bundled app has its own copies of libraries, as their makers built them.
sh packaging/system-packages.sh lintian
bundled=embedded-library,unstripped-binary-or-object,custom-library-search-path,library-not-linked-against-libc
lintian --allow-root --fail-on error --display-level =error --suppress-tags $bundled dist/boundary-gui_"$version"_*.deb

sh "$tool" new "$root" bookworm desktop-file-utils shared-mime-info
as root apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 ./dist/boundary-gui_"$version"_*.deb >/dev/null
echo "== The Debian package"
try /usr
as root dpkg --purge boundary-gui >/dev/null
gone

echo "== The self-extracting installer, on the desktop libraries that the package left"
as user sh dist/boundary-gui-"$version"-linux-*.run --noprogress
try /home/user/.local
as user /home/user/.local/bin/boundary-gui-uninstall
gone
