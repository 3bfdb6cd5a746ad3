#!/bin/sh
# Runs install.sh for the release that a tag, branch or commit of this source names.
#
#   install-ref.sh REPOSITORY-URL REF FOLDER [CHECKSUM]
#
# Exits 3 if REF names no release, so that the caller builds the source.
set -eu
repository=${1%/}
ref=$2
shift 2
packaging=$(dirname "$0")
tag=v$(sh "$packaging/version.sh")

no_release() {
  echo "git-hygiene: ${ref:-this source} is not a release" >&2
  exit 3
}

# The last line is the commit behind an annotated tag.
commit_of() {
  GIT_TERMINAL_PROMPT=0 git ls-remote -- "$repository" "$@" | tail -n 1 | cut -f 1
}

case $repository in
  git@*:*) repository=https://$(echo "${repository#git@}" | tr : /) ;;
  ssh://git@*) repository=https://${repository#ssh://git@} ;;
  http://* | https://*) ;;
  *) no_release ;;
esac
[ -n "$ref" ] || no_release

# Commits after a release have its version too, but not its code.
if [ "$ref" != "$tag" ]; then
  released=$(commit_of "refs/tags/$tag" "refs/tags/$tag^{}")
  [ -n "$released" ] || no_release
  [ "$ref" = "$released" ] ||
    [ "$(commit_of "refs/heads/$ref" "refs/tags/$ref" "refs/tags/$ref^{}")" = "$released" ] ||
    no_release
fi

exec sh "$packaging/install.sh" "${repository%.git}/releases/download/$tag" "$@"
