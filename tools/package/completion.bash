# Completion for gputd and gputd-llc. It asks the programs, so it knows whatever they do.
# shellcheck shell=bash

# usage: _gputd_candidates PROGRAM WORD PREVIOUS-WORD
_gputd_candidates() {
  local command=("$1") gputd=${1%-llc}
  if [ "$1" = "$gputd" ]; then
    if [ "$COMP_CWORD" -eq 1 ]; then
      "$gputd" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'
      return
    fi
    command+=("${COMP_WORDS[1]}")
  fi
  local help option=$3
  help=$("${command[@]}" --help)
  [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
  if [[ $2 = -* ]]; then
    sed -n 's/^  \(-[^ ]*\).*/\1/p' <<<"$help"
  elif [[ $help = *"  $option TARGET"* ]]; then
    "$gputd" targets | cut -d' ' -f1
  elif [[ $option = -* && $help = *"  $option "[A-Z+]* ]]; then
    return # The value of another option: leave it to the shell, which offers files.
  elif [ "${command[1]:-}" = query ] && [ "$COMP_CWORD" -gt 2 ]; then
    "$gputd" query --keys | sed -n 's/^ *\([a-z][-a-z0-9:]*\).*/\1/p'
  elif [[ ${help%%$'\n'*} =~ TARGET|DEVICE ]]; then
    "$gputd" targets | cut -d' ' -f1
  fi
}

_gputd() {
  mapfile -t COMPREPLY < <(compgen -W "$(_gputd_candidates "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _gputd gputd gputd-llc
