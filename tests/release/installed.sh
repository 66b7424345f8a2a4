#!/bin/sh
# Uses the copy of Penstock under the prefix that is given, from a folder of its own.
set -eu
prefix=$1
PATH=$prefix/bin:$PATH
sales=$prefix/share/doc/penstock/examples/sales
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
unset PENSTOCK_ROOT

penstock --version
pmcmd --version

# The demo. Asia has the five orders of customer 5: 4, 5 and 4 at 74.25, and 6 and 10 at 12.00.
penstock run "$sales/wf_regional_sales.xml" --source-dir "$sales/in"
grep -x Asia,2025-Q1,5,1157.25 TgtFiles/regional_sales.csv

# What no linker sees: the zones, and Graphviz with its plug-ins.
echo "time_zone: Asia/Tokyo" >penstock.yaml
mkdir Jobs SrcFiles LkpFiles
cp "$sales/wf_regional_sales.xml" Jobs
cp "$sales/in/orders.csv" SrcFiles
cp "$sales/in/customers.csv" LkpFiles
pmcmd startworkflow -f SALES -wait wf_regional_sales
penstock report Jobs -o report.html 2>messages
diff /dev/null messages
grep -q '"curves": *\[\[[0-9]' report.html
