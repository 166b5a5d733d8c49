#!/bin/sh
# In a new wine prefix with no Python: install silently, try the command and the window, and uninstall.
set -eu
tool=$PWD/packaging/windows/wine.sh prefix=build/roots/wine/home/user/.wine
version=$(boundary-gui --version | cut -d' ' -f2)
folder='C:\users\user\AppData\Local\Programs\Boundary'
wine() { sh "$tool" user "$@"; }
traces() { find $prefix/drive_c -ipath '*boundary*' && grep -i 'boundary\.\(exe\|project\)' $prefix/user.reg; }

rm -rf $prefix
wine wineboot
cp build/windows/python/ucrtbase.dll $prefix/drive_c/windows/system32 # wine's own lacks what numpy calls
wine "dist/boundary-gui-$version-windows-setup.exe" /S
traces | grep -q 'Start Menu/Programs/Boundary.lnk'
wine reg query 'HKCU\Software\Classes\.boundary' | grep -q Boundary.Project

python tests/packaging/trial.py fit sh "$tool" user cmd /c 'C:\users\user\AppData\Local\Microsoft\WindowsApps\boundary-gui.cmd'
python tests/packaging/trial.py window sh "$tool" user "$folder\\Boundary.exe"

wine "$folder\\uninstall.exe" /S
! traces | grep . || exit 1
echo "Uninstalled, with no file left"
