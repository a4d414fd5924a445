#!/bin/sh
# resume.sh MODULE ASSEMBLY: stops after each pass, goes on from the text, and expects ASSEMBLY.
set -eu
passes=$(gputd-llc --print-after=all "$1" 2>&1 >/dev/null | sed -n 's/.* after=\([a-z-]*\).*/\1/p')
test -n "$passes"
for pass in $(echo "$passes" | sort -u); do
  echo "$pass"
  gputd-llc --stop-after="$pass" "$1" | gputd-llc -mcpu=gfx1100 - | diff "$2" -
done
