# Builds what a release offers, and attaches it to a draft. Publishing that, and uploading to PyPI, is left to a person.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  command:
    strategy:
      fail-fast: false
      matrix:
        # Each is built where it can be run.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          # On Linux it builds in a container with glibc 2.28, as studios run Rocky 8 and its like.
          manylinux: "2_28"
          args: --release --strip --manifest-path crates/stride-cli/Cargo.toml --out wheels
      - name: Install the wheel, and bake with it
        run: .ci/try-wheel wheels/*.whl
      - name: Pack the same program for those with no Python
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir dist "stride-$TARGET"
          cp unpacked/*.data/scripts/* LICENSE-* README.md "stride-$TARGET"
          chmod +x "stride-$TARGET"/stride*
          tar --create --gzip --file "dist/stride-$TARGET.tar.gz" "stride-$TARGET"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  extension:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci && npm run package
        working-directory: editors
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: editors/*.vsix

  draft:
    if: github.ref_type == 'tag'
    needs: [command, extension]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
