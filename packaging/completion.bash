# Completion for penstock. The words come from its help, and any other argument is a file.
_penstock() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} words=
    if [[ $COMP_CWORD -eq 1 ]]; then
        words=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
    elif [[ $word == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '(^|[ [])--?[a-z][a-z-]*' | tr -d ' [' | sort -u)
    elif [[ $COMP_CWORD -eq 2 ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n '/^Actions:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
    fi
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _penstock penstock
