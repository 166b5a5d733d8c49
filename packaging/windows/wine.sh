#!/bin/sh
# Run a Windows program, offline, in the root that build-in-wine.sh makes. Run as root.
#   wine.sh USER PROGRAM [ARGUMENT...]
set -eu
top=$(realpath "$(dirname "$0")/../..") user=$1
shift
# Without Mono and Gecko, which wine would offer to download; with Microsoft's C library, which numpy needs.
# shellcheck disable=SC2016
exec unshare --net sh "$top/packaging/root.sh" run "$top/build/roots/wine" "$user" \
    WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b" \
    sh -c 'wine "$@"; status=$?; wineserver --wait; exit $status' wine "$@"
