#!/usr/bin/env bash
# Completes a FOLDER of archives and wheels as the release that RELEASE-URL will serve.
#
#   assemble.sh FOLDER RELEASE-URL
set -euo pipefail
folder=$1
release=$2
packaging=$(dirname "$0")

bash "$packaging/npm/pack.sh" "$folder" "$release"
cp "$packaging/install.sh" "$folder"

cd "$folder"
rm -f SHA256SUMS
checksums=$(sha256sum -- *)
echo "$checksums" >SHA256SUMS
