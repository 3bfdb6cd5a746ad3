name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out dist
      - name: Try the wheel's binary, and pack it
        shell: bash
        env:
          NAME: git-hygiene-${{ github.ref_name }}-${{ matrix.target }}
        run: |
          python -m pip install --no-index dist/*.whl
          git-hygiene audit
          mkdir -p "$NAME/completions"
          python -c 'import shutil, sys; shutil.copy(shutil.which("git-hygiene"), sys.argv[1])' "$NAME"
          cp README.md CHANGELOG.md LICENSE-* "$NAME"
          git-hygiene man >"$NAME/git-hygiene.1"
          for shell in bash zsh fish powershell; do
            git-hygiene completions "$shell" >"$NAME/completions/git-hygiene.$shell"
          done
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.whl
            *.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz dist/*.whl
