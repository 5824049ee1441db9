name: Build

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
  test:
    name: Test on ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux-x64, runner: ubuntu-24.04 }
          - { system: windows-x64, runner: windows-2025 }
          - { system: macos-arm64, runner: macos-15 }
          - { system: macos-x64, runner: macos-15-intel }
    env:
      RUSTUP_TOOLCHAIN: 1.95.0 # fixed, since each new clippy has new warnings
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # pip clones this checkout
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          # For the newest Blender and the oldest. The last is the default.
          python-version: |
            3.13
            3.11
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update
      - name: Lint and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: python scripts/test.py rust wheel blender command
      - name: Install with pip
        run: python scripts/shipping/check_install.py # which also leaves the source package in dist/
      - name: Record the results' bits
        run: python scripts/shipping/compare_systems.py --record "dist/${{ matrix.system }}.json"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          if-no-files-found: error
          path: |
            dist/*.zip
            dist/*.whl
            dist/*.json
      - uses: actions/upload-artifact@v6
        if: runner.os == 'Linux'
        with:
          name: source
          if-no-files-found: error
          path: dist/*.tar.gz

  compare:
    name: Compare the systems' bits
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: python3 scripts/shipping/compare_systems.py dist/*.json

  release:
    name: Attach the builds to the release
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: compare
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Check that the tag is the version that was built
        run: ls "dist/skerry-${TAG#v}.tar.gz"
      - name: Publish
        run: |
          files=(dist/*.zip dist/*.whl dist/*.tar.gz)
          if gh release view "$TAG" >/dev/null 2>&1; then
            gh release upload "$TAG" "${files[@]}" --clobber
          else
            gh release create "$TAG" "${files[@]}" --verify-tag --generate-notes
          fi
