#!/bin/sh
# Prints the version of this source.
sed -n 's/^version = "\(.*\)".*/\1/p' "$(dirname "$0")/../Cargo.toml"
