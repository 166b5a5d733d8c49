# A tag such as v1.0.0 builds every installer and attaches them to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a C library at least as new as the one it was built on.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: make test check-bundle installer
      - if: runner.os == 'macOS'
        run: |
          make installer
          .venv/bin/python tests/packaging/trial.py fit "$PWD/build/bundle/Boundary.app/Contents/MacOS/boundary-gui"
      - if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          pip install --constraint packaging/pins.txt --editable ".[bundle]"
          pyinstaller --noconfirm --distpath build/windows/bundle packaging/boundary.spec
          python tests/packaging/trial.py fit "$PWD/build/windows/bundle/boundary-gui/boundary-gui.exe"
          mkdir -p dist
          "/c/Program Files (x86)/NSIS/makensis" 'packaging\windows\setup.nsi'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
