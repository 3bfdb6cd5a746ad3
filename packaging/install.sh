#!/bin/sh
# Downloads this machine's binary from a release, verifies it, and puts it in FOLDER.
#
#   install.sh RELEASE-URL FOLDER [CHECKSUM]
#
# CHECKSUM is the SHA-256 of the release's SHA256SUMS. With it, a release that has been replaced is
# refused. Exits 3 if there is no such release, or it has no binary for this machine.
set -eu
release=${1:?usage: install.sh RELEASE-URL FOLDER [CHECKSUM]}
folder=${2:?usage: install.sh RELEASE-URL FOLDER [CHECKSUM]}
pinned=${3-}

fail() {
  echo "git-hygiene: $1" >&2
  exit "${2-1}"
}

# Returns 1 if the release has no such file, or is private.
download() {
  status=$(curl --silent --show-error --location --retry 3 --proto-redir =https \
    --output "$scratch/$1" --write-out '%{http_code}' --url "${release%/}/$1") ||
    fail "cannot download $1"

  case $status in
    200) return 0 ;;
    401 | 403 | 404) return 1 ;;
    *) fail "cannot download $1: the server answered $status" ;;
  esac
}

verify() {
  if command -v sha256sum >/dev/null; then
    found=$(sha256sum <"$scratch/$1")
  else
    found=$(shasum -a 256 <"$scratch/$1")
  fi
  [ "${found%% *}" = "$2" ] || fail "the checksum of $1 is ${found%% *}, not $2"
}

program=git-hygiene
machine=$(uname -sm)
case $machine in
  "Linux x86_64") target=x86_64-unknown-linux-musl ;;
  "Linux aarch64") target=aarch64-unknown-linux-musl ;;
  "Darwin x86_64") target=x86_64-apple-darwin ;;
  "Darwin arm64") target=aarch64-apple-darwin ;;
  MINGW*x86_64 | MSYS*x86_64) target=x86_64-pc-windows-msvc program=git-hygiene.exe ;;
  *) fail "no release has a binary for $machine" 3 ;;
esac

# Inside FOLDER, so that the binary arrives by one rename.
mkdir -p "$folder"
scratch=$(mktemp -d "$folder/.download.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

download SHA256SUMS || fail "there is no public release ${release##*/}" 3
[ -z "$pinned" ] || verify SHA256SUMS "$pinned"

entry=$(grep -E "^[0-9a-f]{64}  git-hygiene-[^/ ]+-$target\.tar\.gz$" "$scratch/SHA256SUMS") ||
  fail "the release has no binary for $machine" 3
archive=${entry##* }
download "$archive" || fail "the release lacks $archive, which its SHA256SUMS lists"
verify "$archive" "${entry%% *}"

member=${archive%.tar.gz}/$program
(cd "$scratch" && tar -xozf "$archive" "$member")
mv -f "$scratch/$member" "$folder/$program"
echo "git-hygiene: installed $folder/$program from $archive" >&2
