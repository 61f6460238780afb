name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    # Each target builds on its own architecture, because packing runs the binary.
    # Linux binaries are static, so that they do not depend on the runner's glibc. They are not built with musl, whose
    # allocator makes a report up to four times slower.
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, flags: -Ctarget-feature=+crt-static }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, flags: -Ctarget-feature=+crt-static }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v7
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable build --profile shipped --locked --target "$TARGET"
      - name: Pack
        run: scripts/pack-release archive dist "$GITHUB_REF_NAME" "$TARGET" "target/$TARGET/shipped/pw"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Publish the archives, their checksums and the installer
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          address=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          scripts/pack-release finish dist "$address"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            --notes "    curl -fsSL $address/install.sh | sh" dist/*
