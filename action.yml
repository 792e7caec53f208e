name: Punchboard
description: Check a board game against its rules, and list the pieces that a pull request changes.

inputs:
  game:
    description: A game's directory, its game.toml, or a directory of games.
    default: .
  strict:
    description: Whether warnings fail the check too.
    default: "true"
  since:
    description: The git revision or PDF to list changes against. Empty lists none.
    default: ${{ github.event.pull_request.base.sha }}
  checkout:
    description: Whether to check the repository out first, with its history and Git LFS files.
    default: "true"

runs:
  using: composite
  steps:
    - if: inputs.checkout == 'true'
      uses: actions/checkout@v7
      with:
        fetch-depth: 0
        lfs: true

    # The binary is built from the action's own files, so its version is the one after `@`.
    - name: Hash Punchboard's source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find . -name .git -prune -o -type f -print | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "cache-key=punchboard-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$hash" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/punchboard/bin" >> "$GITHUB_PATH"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/punchboard
        key: ${{ steps.source.outputs.cache-key }}
    - name: Build Punchboard
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        RUSTUP_TOOLCHAIN: "1.100"
      run: |
        rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/punchboard"
    # actions/cache would save only after a job that succeeds, so a failing game would rebuild each time.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/punchboard
        key: ${{ steps.source.outputs.cache-key }}

    - name: Check the game
      id: check
      shell: bash
      env:
        GAME: ${{ inputs.game }}
        STRICT: ${{ inputs.strict }}
      run: |
        flags=(--format github)
        [ "$STRICT" = false ] || flags+=(--strict)
        punchboard check "${flags[@]}" -- "$GAME"
    - name: List the changed pieces
      if: ${{ !cancelled() && steps.check.outcome != 'skipped' && inputs.since != '' }}
      shell: bash
      env:
        GAME: ${{ inputs.game }}
        SINCE: ${{ inputs.since }}
      run: |
        # The checkout has only the Git LFS files of the current commit.
        if [ ! -f "$SINCE" ] && [ -n "$(git lfs ls-files -- "$SINCE")" ]; then
          git lfs fetch -- origin "$SINCE"
        fi
        punchboard diff --format github --since="$SINCE" -- "$GAME"
