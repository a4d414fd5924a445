#!/bin/sh
# Builds and installs the core for another system, and links the client against that copy.
# usage: cross_compile.sh SOURCE-FOLDER SYSTEM COMPILER OUTPUT-FOLDER
set -e
source=$1 output=$4
set -- -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME="$2" -DCMAKE_C_COMPILER="$3" \
  -DCMAKE_BUILD_TYPE=None
rm -rf "$output"
cmake "$@" -S "$source" -B "$output/build" -DGPUTD_WERROR=ON
cmake --build "$output/build"
cmake --install "$output/build" --prefix "$output/prefix" >/dev/null
cmake "$@" -S "$source/test/package/Inputs/client" -B "$output/client" \
  -DCMAKE_PREFIX_PATH="$output/prefix"
cmake --build "$output/client"
