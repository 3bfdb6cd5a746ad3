name: git-hygiene
description: Checks the commits of a pull request, a push or a merge queue against .git-hygiene.toml
branding:
  icon: git-commit
  color: green

inputs:
  policy:
    description: A policy file or a preset, in place of .git-hygiene.toml
    required: false
  enforce:
    description: A policy file or a preset to apply besides, which the repository's own cannot relax
    required: false
  args:
    description: More arguments for `git-hygiene ci`, separated by spaces, such as `--strict --report sarif=hygiene.sarif`
    required: false
  binary:
    description: The path of a ready git-hygiene, so that nothing is downloaded or built
    required: false
  checksum:
    description: The SHA-256 of the release's SHA256SUMS, so that a release that has been replaced is refused
    required: false

runs:
  using: composite
  steps:
    - name: Download the release
      id: release
      if: inputs.binary == ''
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
        CHECKSUM: ${{ inputs.checksum }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        status=0
        sh packaging/install-ref.sh "$GITHUB_SERVER_URL/$REPOSITORY" "$REF" "$RUNNER_TEMP/git-hygiene/bin" "$CHECKSUM" || status=$?
        if [[ $status == 3 ]]; then
          echo "missing=true" >>"$GITHUB_OUTPUT"
        else
          exit "$status"
        fi

    - name: Fingerprint the source
      id: source
      if: steps.release.outputs.missing == 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src policies templates -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=git-hygiene-$RUNNER_OS-${ImageOS-}-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"

    - name: Restore the binary
      id: cache
      if: steps.release.outputs.missing == 'true'
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/git-hygiene/bin

    # From the action's own folder, so that no Cargo setting of the checked change applies.
    - name: Build
      if: steps.release.outputs.missing == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$RUNNER_TEMP/git-hygiene" --target-dir "$RUNNER_TEMP/git-hygiene/target"

    # Before the check, since a job that fails saves no cache at its end.
    - name: Save the binary
      if: steps.release.outputs.missing == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/git-hygiene/bin

    - name: Check the commits
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        POLICY: ${{ inputs.policy }}
        ENFORCE: ${{ inputs.enforce }}
        ARGS: ${{ inputs.args }}
      run: |
        read -r -a words <<<"ci ${ARGS//$'\n'/ }"
        "${BINARY:-$RUNNER_TEMP/git-hygiene/bin/git-hygiene}" "${words[@]}" ${POLICY:+--policy "$POLICY"} ${ENFORCE:+--enforce "$ENFORCE"}
