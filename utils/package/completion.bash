# Bash completion for hotweave. Commands and options come from its own help.

_hotweave() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words= word
  COMPREPLY=()
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [ "$word" != -- ] || return 0
  done
  # Bash takes `--mode=x` for three words.
  if [ "$current" = = ]; then
    current=
  elif [ "$previous" = = ]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if [ "$previous" = --mode ]; then
    words='auto lbr trace sample exact'
  elif [ "$previous" = --format ]; then
    words='fdata yaml hwp llvm-sample'
  elif [[ $current = -* ]]; then
    words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null |
      sed -n 's/^ *\(--\?[a-z][a-z-]*\).*/\1/p')
  elif [ "$COMP_CWORD" = 1 ]; then
    words=$("$1" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) *- .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _hotweave hotweave
