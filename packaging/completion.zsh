#compdef penstock
# The words come from the program's help, and any other argument is a file.
if (( CURRENT == 2 )); then
    compadd -- $($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
elif [[ $PREFIX == -* ]]; then
    compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -oE '(^|[ [])--?[a-z][a-z-]*' | tr -d ' [')
else
    (( CURRENT == 3 )) && compadd -- $($words[1] $words[2] --help 2>/dev/null | sed -n '/^Actions:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
    _files
fi
