#compdef penstock pmcmd
# Completion for bash and zsh. The words come from the programs' help, and any other argument is a file.

# _penstock_words PROGRAM COMMAND PLACE WORD
_penstock_words() {
    local flags='(^|[ [])--?[a-z][a-z-]*'
    case ${1##*/}:$3:$4 in
        pmcmd:1:*) "$1" --help | sed -nE '/^Commands/,/^$/s/^  ([a-z]+(, [a-z]+)*).*/\1/p' | tr -d , ;;
        pmcmd:*:-*) "$1" --help | grep -oE "$flags" | tr -d ' [' ;;
        pmcmd:*) ;;
        *:1:-*) echo --help --version ;;
        *:1:*) "$1" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+).*/\1/p' ;;
        *:-*) "$1" "$2" --help | grep -oE "$flags" | tr -d ' [' | sort -u ;;
        *:2:*) "$1" "$2" --help | sed -nE '/^Actions:/,/^$/s/^  ([a-z]+).*/\1/p; 1,/^$/s/.* penstock [a-z]+ \[?([a-z]+).*/\1/p' ;;
    esac 2>/dev/null
}

if [ -n "${ZSH_VERSION-}" ]; then
    compadd -- $(_penstock_words "${words[1]}" "${words[2]}" $((CURRENT - 1)) "$PREFIX") || _files
else
    _penstock() {
        mapfile -t COMPREPLY < <(compgen -W "$(_penstock_words "$1" "${COMP_WORDS[1]}" "$COMP_CWORD" "$2")" -- "$2")
    }
    complete -o default -F _penstock penstock pmcmd
fi
