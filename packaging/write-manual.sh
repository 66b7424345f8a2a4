#!/bin/sh
# Writes a man page for each command from its --help, into FOLDER/man1. FOLDER has the programs.
set -eu

cd "$1"
rm -rf man1
mkdir man1
version=$(./penstock --version | cut -d' ' -f2)

# help2man wants "or:" before each further usage, and the examples last, each after a prompt.
reshape='/^Examples?:/,/^$/ { examples = examples (sub(/^  /, "  $ ") ? $0 "\n" : ""); next }
    { sub(/^       penstock /, "  or:  penstock "); sub(/^Flags:/, "Options:"); print }
    END { printf "\nExamples:\n%s", examples }'

# page SUMMARY PROGRAM [COMMAND...]
page() {
    summary=$1
    program=$2
    shift 2
    name=$(echo "$program" "$@" | tr ' ' -)
    help2man --no-info --locale=C.UTF-8 --source=Penstock --version-string="$version" --name="$summary" \
        --help-option="$* --help | awk '$reshape'" --output="man1/$name.1" "./$program"
    sed -i "s/^[.]TH [A-Z]*/.TH $(echo "$name" | tr '[:lower:]' '[:upper:]')/; 2a .nh\\n.ad l
        s/^$program \\\\- /$name \\\\- /" "man1/$name.1"
    printf '.SH "SEE ALSO"\n%s\n' "Each command has a page such as penstock-run(1). The manual is in share/doc/penstock." >>"man1/$name.1"
}

page "run Informatica PowerCenter jobs from their XML exports" penstock
page "start and watch workflows as PowerCenter's pmcmd does" pmcmd
page "Propose a test-data plan for a database" penstock plan discover
./penstock --help | sed -n '/^Commands:/,/^$/s/^  //p' | while read -r command about; do
    page "$about" penstock "$command"
done
gzip -9n man1/*.1
