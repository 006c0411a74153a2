# shellcheck shell=bash
# Completion for softcl. The commands and their options are read from its own help.

_softcl() {
    local softcl=$1 word=$2 choices
    if ((COMP_CWORD == 1)); then
        choices=$("$softcl" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
        choices="--help $("$softcl" "${COMP_WORDS[1]}" --help 2>/dev/null | grep '^  -' | grep -o -- '--[a-z][a-z-]*')"
    elif [[ ${COMP_WORDS[1]} == cache ]]; then
        choices="size clear"
    elif [[ $3 == --kinds ]]; then
        choices=$("$softcl" check --help | sed -n 's/^  \([a-z-]\+\): .*/\1/p')
    elif [[ $3 == --emit ]]; then
        choices="binary ir asm"
    elif [[ $3 == -- && ${COMP_WORDS[1]} != compile && ${COMP_WORDS[1]} != cts ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _softcl softcl
