# Pushing a tag such as v0.2.0 publishes a binary for each system.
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
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.100"
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update -q && sudo apt-get install -qy musl-tools
      - run: cargo install --locked --path . --target "$TARGET" --root installed
      - name: Start, check and build a game outside the checkout
        run: |
          punchboard="$PWD/installed/bin/punchboard"
          cd "$RUNNER_TEMP"
          "$punchboard" new trial
          "$punchboard" check trial --strict
          "$punchboard" build trial
      - name: Pack
        run: |
          mkdir punchboard
          cp installed/bin/* README.md LICENSE-* punchboard/
          cp fonts/LICENSE.md punchboard/LICENSE-FONT.md
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "punchboard-$TARGET.zip" punchboard
          else
            tar czf "punchboard-$TARGET.tar.gz" punchboard
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: punchboard-*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes punchboard-*
        env:
          GH_TOKEN: ${{ github.token }}
