#!/usr/bin/env sh
# Starts the binary from this machine's optional package. It is not a Node script, since editors
# often run hooks with no `node` on PATH, and Node takes longer to start than a check to finish.
set -eu

program=git-hygiene
machine=$(command -p uname -sm)
case $machine in
  "Linux x86_64") platform=linux-x64 ;;
  "Linux aarch64") platform=linux-arm64 ;;
  "Darwin x86_64") platform=darwin-x64 ;;
  "Darwin arm64") platform=darwin-arm64 ;;
  MINGW*x86_64 | MSYS*x86_64) platform=win32-x64 program=git-hygiene.exe ;;
  *)
    echo "git-hygiene: there is no npm package for $machine; build it with Cargo" >&2
    exit 2
    ;;
esac

self=$0
while [ -L "$self" ]; do
  link=$(command -p readlink "$self")
  case $link in
    /*) self=$link ;;
    *) self=${self%/*}/$link ;;
  esac
done

# As Node looks for a package: in `node_modules` of each folder from here upwards.
folder=$(cd -P -- "$(command -p dirname "$self")" >/dev/null && pwd)
while [ -n "$folder" ]; do
  folder=${folder%/*}
  binary=$folder/node_modules/git-hygiene-$platform/bin/$program
  [ ! -x "$binary" ] || exec "$binary" "$@"
done

echo "git-hygiene: git-hygiene-$platform is missing; install again, with optional packages" >&2
exit 2
