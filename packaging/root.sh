#!/bin/sh
# A throwaway Debian in a folder. Run as root. DEBIAN_MIRROR names a mirror other than debootstrap's own.
#   root.sh new ROOT SUITE [PACKAGE...]   the least system, with these packages and an ordinary user, "user"
#   root.sh run ROOT USER COMMAND...      run there, on this X display, with the current folder as /mnt
set -eu
action=$1 root=$(realpath -m "$2")
shift 2
case $action in
new)
    sh "$(dirname "$0")/system-packages.sh" debootstrap
    cache=$(dirname "$root")/$1.cache
    rm -rf --one-file-system "$root"
    mkdir -p "$cache"
    debootstrap --variant=minbase --cache-dir="$cache" "$1" "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
    shift
    # The host's proxies and certificates.
    apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until \
        >"$root/etc/apt/apt.conf.d/host"
    install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$root/usr/local/share/ca-certificates/host.crt"
    sh "$0" run "$root" root useradd --create-home user
    sh "$0" run "$root" root apt-get update -qq
    sh "$0" run "$root" root apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "$@" >/dev/null
    ;;
run)
    # The mounts end with the command.
    exec unshare --mount sh "$0" mounted "$root" "$@"
    ;;
mounted)
    user=$1
    shift
    mkdir -p "$root/tmp/.X11-unix" "$root/dev/shm"
    mount -t proc proc "$root/proc"
    mount -t tmpfs tmpfs "$root/dev/shm"
    mount --bind . "$root/mnt"
    [ ! -d /tmp/.X11-unix ] || mount --bind /tmp/.X11-unix "$root/tmp/.X11-unix"
    [ ! -f "${XAUTHORITY:-}" ] || install -m 644 "$XAUTHORITY" "$root/tmp/xauthority"
    home=$(grep "^$user:" "$root/etc/passwd" | cut -d: -f6)
    exec chroot --userspec="$user:$user" "$root" env --chdir=/mnt -u TMPDIR -u XDG_CONFIG_HOME -u XDG_DATA_HOME \
        HOME="$home" USER="$user" PATH=/usr/sbin:/usr/bin LC_ALL=C.UTF-8 XAUTHORITY=/tmp/xauthority \
        DEBIAN_FRONTEND=noninteractive "$@"
    ;;
esac
