#!/bin/bash
# The launches of bounds.cl, in the order of its checks.
program=$1
run() { gputd run "$program" --global 4 --local 4 --kernel "$1" --arg "$2" --arg "$3" "${@:4}"; }

run in_global zeros:16 i32:0 --print 0:i32
run in_global zeros:15 i32:0
run in_global zeros:16 i32:-1
run in_global null i32:0
run in_local zeros:16 local:16 --print 0:i32
run in_local zeros:16 local:12
run in_private zeros:16 i32:3 --print 0:i32
run in_private zeros:16 i32:100
run in_constant zeros:16 i32:0 --print 0:i32
run in_constant zeros:16 i32:1
exit 0
