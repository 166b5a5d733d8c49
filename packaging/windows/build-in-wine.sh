#!/bin/sh
# Build the Windows installer on Debian. Needs root and micromamba; `make installer-windows` runs it.
set -eu
sh packaging/system-packages.sh nsis
root=build/roots/wine work=build/windows
python=$work/python

# Debian 12's wine 8 shows no Qt window; Debian 13 has wine 10.
if [ ! -f $root/ready ]; then
    sh packaging/root.sh new $root trixie wine wine64 fonts-dejavu-core
    touch $root/ready
fi

rm -rf $work
CONDA_PKGS_DIRS=$PWD/$work/conda micromamba create --quiet --yes --prefix "$PWD/$python" \
    --platform win-64 --override-channels --channel conda-forge python=3.11
rm -rf "${python:?}/lib" "${python:?}/bin" # Linux's layout, which would hide Lib
# python.org's LICENSE.txt covers the libraries under Python too; conda keeps each in its own package.
for package in python bzip2 libexpat libffi liblzma libzlib vc14_runtime; do
    printf '\n--- %s\n\n' $package
    find $work/conda -path "*/$package-[0-9]*/info/licenses/*" -type f ! -name '*.RTF' ! -name '*.DOCX' -exec cat {} +
done >$python/LICENSE.txt

pip wheel --quiet --no-deps --wheel-dir $work .
pip install --quiet --no-compile --constraint packaging/pins.txt --target $python/Lib/site-packages \
    --platform win_amd64 --python-version 3.11 --only-binary :all: \
    "$(echo $work/*.whl)[bundle]" pefile pywin32-ctypes

WINEPATH='Z:\mnt\build\windows\python;Z:\mnt\build\windows\python\Library\bin' \
    sh packaging/windows/wine.sh root $python/python.exe -m PyInstaller --noconfirm --log-level WARN \
    --distpath $work/bundle --workpath $work/work packaging/boundary.spec
mkdir -p dist
makensis -V2 -X"Target amd64-unicode" packaging/windows/setup.nsi
