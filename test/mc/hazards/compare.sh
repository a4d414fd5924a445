#!/bin/bash
# usage: compare.sh MODE TARGET FEATURES COUNT, as in compare.c.
set -o pipefail
passes=post-RA-hazard-rec,amdgpu-wait-sgpr-hazards
[ "$1" = recognizer ] || passes=si-insert-waitcnts,$passes
mc-hazards-compare write "$@" |
  llc -x mir -mtriple=amdgcn-amd-amdhsa -mcpu="$2" -mattr="$3" -run-pass="$passes" -simplify-mir |
  mc-hazards-compare check "$@"
