#!/usr/bin/env bash
# Packs a binary with its man page and completions, as one archive of a release.
#
#   archive.sh BINARY TARGET FOLDER
set -euo pipefail
binary=$1
target=$2
folder=$3
source=$(dirname "$0")/..
name=git-hygiene-v$(sh "$source/packaging/version.sh")-$target

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
content=$scratch/$name
mkdir -p "$content/completions" "$folder"

cp "$binary" "$source"/{README.md,CHANGELOG.md,LICENSE-*} "$content"
"$binary" man >"$content/git-hygiene.1"
for shell in bash zsh fish powershell; do
  "$binary" completions "$shell" >"$content/completions/git-hygiene.$shell"
done

tar -czf - -C "$scratch" "$name" >"$folder/$name.tar.gz"
