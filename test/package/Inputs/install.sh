#!/bin/sh
# usage: install.sh BUILD-FOLDER PREFIX
set -e
rm -rf "$2" "$2.first"
cmake --install "$1" --prefix "$2.first" >/dev/null
mv "$2.first" "$2"
