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
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"

      # The action and the pre-commit hooks find a release by the version in Cargo.toml.
      - name: Compare the tag with the version
        run: test "$GITHUB_REF_NAME" = "v$(sh packaging/version.sh)"

      - name: Build the wheel
        run: |
          rustup target add "$TARGET"
          python -m pip install 'maturin>=1.8,<2'
          tags=()
          if [[ $RUNNER_OS == Linux ]]; then
            sudo apt-get update -qq
            sudo apt-get install -y -qq musl-tools
            # A static binary runs with either C library.
            tags=(--compatibility manylinux2014 musllinux_1_2)
          fi
          maturin build --release --locked --target "$TARGET" --out dist "${tags[@]}"

      - name: Try the wheel's binary, and pack it
        run: |
          python -m pip install --no-index dist/*.whl
          binary=$(python -c 'import shutil; print(shutil.which("git-hygiene.exe") or shutil.which("git-hygiene"))')
          "$binary" audit
          if [[ $RUNNER_OS == Linux ]]; then
            file "$binary" | grep -E 'static(ally|-pie) linked'
          fi
          bash packaging/archive.sh "$binary" "$TARGET" dist

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true

      - name: Add the npm packages, the installer and the checksums
        run: bash packaging/assemble.sh dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          notes="The SHA-256 of SHA256SUMS is \`$(sha256sum dist/SHA256SUMS | cut -d ' ' -f 1)\`."
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "$notes" --generate-notes dist/*
