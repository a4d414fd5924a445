#!/bin/bash
# usage: every_instruction.sh PROCESSOR FEATURES SAMPLES SCRATCH-FILE PROGRAM
set -euo pipefail

fill='s/VGPRS/256/; s/UNIFIED//'
if [ "$(gputd query "$1" agprs)" = unified ]; then
  fill='s/VGPRS/512/; s/UNIFIED/.amdhsa_accum_offset 256/'
fi
sed "$fill" "$(dirname "$0")/slot.s" |
  llvm-mc -triple=amdgcn-amd-amdhsa -mcpu="$1" -mattr="$2" -filetype=obj -o "$4"
mc-samples "$1" "$2" "$3" | "$5" "$4"
