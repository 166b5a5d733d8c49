#!/bin/sh
# Install outside the checkout, from a wheel and from a git URL (so, from the last commit), and try each.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pip wheel --quiet --no-deps --wheel-dir "$scratch" .
for source in "$scratch"/*.whl "git+file://$PWD"; do
    echo "== $source"
    python -m venv --clear "$scratch/venv"
    "$scratch/venv/bin/pip" install --quiet "$source"
    test -s "$scratch"/venv/lib/*/site-packages/boundary_gui/docs/first-fit.md
    for part in fit window; do
        python tests/packaging/trial.py $part "$scratch/venv/bin/boundary-gui"
    done
done
