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
        include:
          # A Linux bundle needs a C library at least as new as the one that it was built on.
          - os: ubuntu-24.04
            container: debian:12
          - os: windows-2025
          - os: macos-15
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v6
      - if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates make python3
          make test check-bundle installer
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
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
      - uses: actions/upload-artifact@v7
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
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
