#!/bin/sh
# In a Debian with only Python, git and make: `make run` and `make test` in a clone of the last commit.
set -eu
root=$PWD/build/roots/clone tool=$PWD/packaging/root.sh
sh "$tool" new "$root" bookworm python3 git make
git clone --quiet . "$root/srv/boundary"
index=$(pip config get global.index-url 2>/dev/null) && export PIP_INDEX_URL="${PIP_INDEX_URL:-$index}"

sh "$tool" run "$root" root make -C /srv/boundary run ARGS=--version
# The trial names its file last, and in its own folder.
# shellcheck disable=SC2016
python tests/packaging/trial.py window sh "$tool" run "$root" root \
    sh -c 'make -C /srv/boundary run ARGS="/mnt/$0"'
sh "$tool" run "$root" root make -C /srv/boundary test
