#!/bin/sh
# Wrap the bundle as a Debian package and as a self-extracting installer. `make installer` runs it.
set -eu
umask 022
sh packaging/system-packages.sh makeself
here=packaging/linux stage=build/linux
tree=$stage/usr
version=$(build/bundle/boundary-gui/boundary-gui --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
maintainer="The Boundary developers <${DEBEMAIL:-maintainers@boundary-gui.example}>"
doc=$tree/share/doc/boundary-gui

# One tree serves both: the package puts it in /usr, and the installer in ~/.local.
rm -rf $stage
mkdir -p $tree/lib $tree/bin $doc $stage/DEBIAN dist
cp -a build/bundle/boundary-gui $tree/lib
ln -s ../lib/boundary-gui/boundary-gui $tree/bin
install -D -m 644 -t $tree/share/applications $here/boundary-gui.desktop
install -D -m 644 -t $tree/share/mime/packages $here/boundary-gui.xml
install -D -m 644 assets/icon.svg $tree/share/icons/hicolor/scalable/apps/boundary-gui.svg
install -D -m 644 assets/icon.png $tree/share/icons/hicolor/512x512/apps/boundary-gui.png
cat LICENSE $here/copyright >$doc/copyright
ln -s ../../../lib/boundary-gui/_internal/NOTICES.txt $doc
gzip -9n <CHANGELOG.md >$doc/NEWS.gz
gzip -9n >$doc/changelog.gz <<END
boundary-gui ($version) stable; urgency=medium

  * NEWS.gz lists the changes, with any steps for an upgrade.

 -- $maintainer  $(date -R)
END
find $tree/lib/boundary-gui/_internal -type f -exec chmod a-x {} +
chmod -R u=rwX,go=rX $stage

cat >$stage/DEBIAN/control <<END
Package: boundary-gui
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Section: science
Priority: optional
Installed-Size: $(du -sk $tree | cut -f1)
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libstdc++6, zlib1g, libzstd1, libegl1, libgl1, \
libglib2.0-0, libdbus-1-3, libfontconfig1, libx11-xcb1, libxcb-randr0, libxcb-render0, libxcb-shm0, \
libxcb-sync1, libxcb-xfixes0, xkb-data, fonts-dejavu-core
Description: find the boundary in a noisy image
 Fits, measures and exports edges and outlines, in a window or from the
 command line.
END
dpkg-deb -Zxz --root-owner-group --build $stage "dist/boundary-gui_${version}_$architecture.deb"

install $here/install.sh $tree
install $here/uninstall.sh $tree/bin/boundary-gui-uninstall
makeself --quiet --nox11 --complevel 6 --tar-extra "--owner=0 --group=0" \
    $tree "dist/boundary-gui-$version-linux-$(uname -m).run" "Boundary $version" sh install.sh
