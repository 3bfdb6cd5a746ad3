#!/usr/bin/env bash
# Makes an npm package of each archive in FOLDER, and the package `git-hygiene` that picks one.
#
#   pack.sh FOLDER [RELEASE-URL]
#
# With RELEASE-URL, that package takes the others from there, and so needs no registry.
set -euo pipefail
folder=$(cd "$1" && pwd)
release=${2-}
source=$(cd "$(dirname "$0")/../.." && pwd)
version=$(sh "$source/packaging/version.sh")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# start_package NAME DESCRIPTION FIELDS
start_package() {
  mkdir -p "packages/$1/bin"
  cp "$source"/LICENSE-* "packages/$1"
  cat >"packages/$1/package.json" <<END
{
  "name": "$1",
  "version": "$version",
  "description": "$2",
  "license": "MIT OR Apache-2.0",
  $3
}
END
}

dependencies=()
while read -r target os cpu; do
  archive=git-hygiene-v$version-$target
  [[ -f $folder/$archive.tar.gz ]] || continue
  name=git-hygiene-$os-$cpu
  program=git-hygiene
  [[ $os != win32 ]] || program+=.exe

  start_package "$name" "The binary of git-hygiene for $os on $cpu" \
    "\"os\": [\"$os\"], \"cpu\": [\"$cpu\"], \"preferUnplugged\": true"
  tar -xzf "$folder/$archive.tar.gz" "$archive/$program"
  install -m 755 "$archive/$program" "packages/$name/bin"

  wanted=${release:+$release/$name-$version.tgz}
  dependencies+=("\"$name\": \"${wanted:-$version}\"")
done <<END
x86_64-unknown-linux-musl linux x64
aarch64-unknown-linux-musl linux arm64
x86_64-apple-darwin darwin x64
aarch64-apple-darwin darwin arm64
x86_64-pc-windows-msvc win32 x64
END

if ((${#dependencies[@]} == 0)); then
  echo "$folder has no archive of version $version" >&2
  exit 1
fi

optional=$(IFS=, && echo "${dependencies[*]}")
start_package git-hygiene "Checks commits against one TOML policy" \
  "\"bin\": { \"git-hygiene\": \"bin/git-hygiene\" }, \"optionalDependencies\": { $optional }"
install -m 755 "$source/packaging/npm/launcher.sh" packages/git-hygiene/bin/git-hygiene
cp "$source/README.md" packages/git-hygiene

npm pack --silent --pack-destination "$folder" ./packages/*
