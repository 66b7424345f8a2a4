#!/bin/sh
# Writes a man page for each command from its --help, into FOLDER/man1. FOLDER has the programs.
set -eu

cd "$1"
mkdir -p man1
version=$(./penstock --version | cut -d' ' -f2)

# page NAME SUMMARY PROGRAM HELP-ARGUMENTS
page() {
    help2man --no-info --locale=C.UTF-8 --source=Penstock --version-string="$version" --name="$2" \
        --help-option="$4" "./$3" | sed "s/^[.]TH [A-Z]*/.TH $(echo "$1" | tr '[:lower:]' '[:upper:]')/; s/^$3 \\\\- /$1 \\\\- /" >"man1/$1.1"
}

page penstock "run Informatica PowerCenter jobs from their XML exports" penstock --help
page pmcmd "start and watch workflows as PowerCenter's pmcmd does" pmcmd --help
./penstock --help | sed -n '/^Commands:/,/^$/s/^  //p' | while read -r name summary; do
    page "penstock-$name" "$summary" penstock "$name --help"
done
