#!/bin/sh
# Put the app in a disk image, beside a link to drag it to. `make installer` runs it.
set -eu
stage=build/macos
version=$(build/bundle/Boundary.app/Contents/MacOS/boundary-gui --version | cut -d' ' -f2)
rm -rf $stage
mkdir -p $stage dist
ditto build/bundle/Boundary.app $stage/Boundary.app
cp build/bundle/NOTICES.txt $stage
ln -s /Applications $stage/Applications
hdiutil create -ov -volname Boundary -srcfolder $stage -format ULFO \
    "dist/boundary-gui-$version-macos-$(uname -m).dmg"
