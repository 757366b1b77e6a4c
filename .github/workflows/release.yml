# Builds the release on Linux, then runs each wheel on the system that it is for.
name: release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: make release
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15, macos-15-intel]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - name: Install the wheel
        run: |
          python -m pip install numpy pytest pillow distributed
          python -m pip install --no-index --find-links dist --only-binary :all: meshport
      - name: Run the tests that need no Blender
        shell: bash
        run: python -m pytest tests/core tests/images tests/*/format tests/batch/test_*.py
      - name: Write every format
        run: python -m tests.packaging.every_format written
      - uses: actions/upload-artifact@v6
        with:
          name: written-${{ matrix.os }}-${{ matrix.python }}
          path: written/
          if-no-files-found: error

  same-bytes:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: written-*
      - name: Compare each system's files with Linux's
        run: diff --recursive --brief --from-file written-ubuntu-24.04-3.11 written-*
