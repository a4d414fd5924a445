#!/bin/sh
# usage: status.sh STATUS COMMAND...
expected=$1
shift
"$@"
actual=$?
[ "$actual" -eq "$expected" ] || {
  echo "$1 exited with status $actual, not $expected" >&2
  exit 1
}
