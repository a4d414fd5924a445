#!/bin/sh
# Prints a line with the frames of each instruction that matches, as llvm-symbolizer finds them.
# usage: frames.sh LOADABLE-OBJECT PATTERN
llvm-objdump -d "$1" | sed -nE "s#^\s+($2).*// ([0-9A-F]+):.*#0x\2#p" |
  llvm-symbolizer --inlines --no-demangle --pretty-print -e "$1" |
  awk '{ printf "%s%s", $0, NF ? "" : "\n" }'
