#!/usr/bin/env sh
# The entry of the hooks for pre-commit and prek. Its first run provides the binary, in their clone
# of this repository: from the release if the clone is at one, and else with Cargo.
set -eu
source=$(dirname "$0")/..
program=$source/target/hook/bin/git-hygiene

provide() (
  cd "$source"
  # In a hook these name the user's repository.
  unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR

  status=0
  sh packaging/install-ref.sh "$(git config remote.origin.url)" "$(git rev-parse HEAD)" \
    target/hook/bin || status=$?
  [ "$status" = 3 ] || exit "$status"

  if ! command -v cargo >/dev/null; then
    echo "git-hygiene: set \`rev\` to a release, or install Rust so that it can be built" >&2
    exit 2
  fi
  cargo install --quiet --locked --force --path . --root target/hook
)

[ -x "$program" ] || provide </dev/null
exec "$program" "$@"
