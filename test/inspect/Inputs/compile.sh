#!/bin/sh
# usage: compile.sh OUTPUT.{o,s} PROCESSOR GROUP LDS REGISTER,... [LLC-OPTION...]
output=$1 processor=$2 group=$3 lds=$4
clobbers=$(echo "$5" | sed 's/[a-z0-9]\+/~{&}/g')
shift 5
case $output in *.s) type=asm ;; *) type=obj ;; esac
sed "s/CLOBBERS/$clobbers/; s/LDS/$lds/; s/GROUP/$group/" "$(dirname "$0")/kernel.ll" |
  if [ "$lds" = 0 ]; then grep -v @lds; else cat; fi |
  opt -mcpu="$processor" -passes=amdgpu-attributor |
  llc -mcpu="$processor" -filetype=$type "$@" -o "$output"
