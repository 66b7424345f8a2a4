"""A job written by hand, and the files that people really give it: the clean result, or the cause and the setting."""
import csv
import gzip
import io
import random
import subprocess

import pytest

CLEAN = 'id,name,amount,seen\n1,"Nord, Åse",1234.50,2024-01-31 08:00:00\n2,"two\n""lines""",-0.25,2024-02-29 00:00:00\n'
SEMICOLONS = 'id;name;amount;seen\n1;Nord, Åse;1.234,50;2024-01-31T08:00\n2;"two\n""lines""";-0,25;2024-02-29\n'


def zstandard(content, *flags):
    return subprocess.run(["zstd", "-c", *flags], input=content, capture_output=True, check=True).stdout


def copy(work, content, settings="", name="in.csv", code=0, output="out.csv"):
    work.put(name, content)
    work.put("job.yaml", f"""\
steps:
  - {{read: {name}, {settings}{"," if settings else ""}
     columns: {{id: integer, name: string(20), amount: "decimal(8,2)", seen: timestamp}}}}
  - write: {output}
""")
    return work.run("job.yaml", code=code)


SAME = {
    "clean": (CLEAN, ""),
    "mark": ("\ufeff" + CLEAN, ""),
    "windows": (CLEAN.replace("0\n", "0\r\n").replace("seen\n", "seen\r\n") + "\x1a", ""),
    "no last line end": (CLEAN.rstrip(), ""),
    "blank lines": ("\n\n" + CLEAN.replace("\n2,", "\n  \n\n2,") + "\n,,,\n", ""),
    "title": ("Sales, by day\nprinted today,,,\n\n" + CLEAN, ""),
    "case": (CLEAN.replace("id,name,amount,seen", '"ID",Name ,AMOUNT,Seen:'), ""),
    "order": ('seen,extra,amount,id,name\n2024-01-31 08:00,x,1234.5,1,"Nord, Åse"\n'
              '2024-02-29,,-.250,2.0,"two\n""lines"""\n', ""),
    "last delimiter": (CLEAN.replace("0\n", "0,\n"), ""),
    "semicolons": (SEMICOLONS, "delimiter: ;, decimal_separator: ',', thousands_separator: ."),
    "tabs": (SEMICOLONS.replace(";", "\t"), "delimiter: tab, decimal_separator: ',', thousands_separator: ."),
    "utf-16": (CLEAN.encode("utf-16"), "code_page: UTF-16LE"),
    "windows-1252": (CLEAN.encode("cp1252"), "code_page: MS1252"),
    "no header": (CLEAN.split("\n", 1)[1], "header: false"),
}


@pytest.mark.parametrize("form", SAME)
def test_it_gives_the_clean_files_result(work, form):
    assert copy(work, *SAME[form]).files["out.csv"].decode() == CLEAN


@pytest.mark.parametrize("content, settings, words", [
    (SEMICOLONS, "", 'line 1 has no column named id; it seems to need delimiter: ";"'),
    (SEMICOLONS, "delimiter: ;", "see decimal_separator and thousands_separator"),
    (SEMICOLONS.replace("1.234,50", "1,5"), "delimiter: ;, thousands_separator: ','", "groups of three"),
    (CLEAN.encode("utf-16"), "", "set code_page: UTF-16LE"),
    (CLEAN.encode("cp1252"), "", "Invalid character in the code page UTF-8 (code_page)"),
    (CLEAN.replace("\n", "\r"), "", "row_delimiter: 13"),
    (CLEAN.replace("amount", "amout"), "", "no column named amount; did you mean 'amout'?"),
    (CLEAN.replace("seen", "seen,name"), "", "two columns are named name"),
    (CLEAN.split("\n", 1)[1], "", "set header: false"),
    ("id, name, amount, seen\n1, a, 2, 2024-01-01\n", "", "set trim: true"),
    (CLEAN.replace('"Nord, Åse"', "Nord, Åse"), "", "5 fields, where the header has 4"),
    (CLEAN + "3,short\n", "", "2 fields, where the header has 4"),
    (CLEAN.replace("Åse\"", "Åse\" jr"), "", "Text follows a closing quote"),
    (CLEAN + '3,"open,1,2024-01-01\n', "", "line 5: a quote is still open"),
    (CLEAN + CLEAN, "", "The header comes again"),
    (CLEAN.replace("1234.50", "1234.505"), "", "More decimals"),
    (CLEAN.replace("\n1,", "\n1.5,"), "", "More decimals"),
    (CLEAN.replace("1234.50", "N/A"), "", "set null_text"),
    (CLEAN.replace("Nord", "N" * 20), "", "Longer than its type's 20 characters"),
    (CLEAN.replace("2024-01-31", "01/02/2024"), "", "date_format"),
    (CLEAN.replace("08:00:00", "08:00:00+02:00"), "", "Invalid date"),
    (gzip.compress(CLEAN.encode(), mtime=0), "", "a name that ends in .gz"),
    (b"PK\x03\x04 and so on", "", "save it as CSV"),
    ("", "", "in.csv is empty"),
], ids=lambda value: value[:24] if isinstance(value, str) and "\n" not in value and "\r" not in value else "")
def test_it_names_the_cause_and_keeps_the_old_target(work, one_shape, content, settings, words):
    work.put("out.csv", "old")
    outcome = copy(work, content, settings, code=1)
    assert words in outcome.messages and "in.csv" in outcome.messages, outcome.messages
    assert outcome.files["out.csv"] == b"old"


def test_what_is_left_out_is_said(work, one_shape):
    messages = copy(work, "Sales\n" + CLEAN + ",,,\n").messages
    assert "is on line 2, and what stands above it was left out" in messages
    assert "1 row has been left out for having only empty fields" in messages


def test_blanks_and_a_text_for_null(work):
    outcome = copy(work, "id, name, amount, seen\n1, a , NULL, NULL\n", "trim: true, null_text: 'NULL'")
    assert outcome.files["out.csv"] == b"id,name,amount,seen\n1,a,,\n"


def test_each_file_of_a_list_has_its_own_order(work):
    work.put("a.csv", CLEAN)
    work.put("b.csv.gz", gzip.compress(SAME["order"][0].encode()))
    outcome = copy(work, "a.csv\nb.csv.gz\n", "source_file_type: indirect", name="list.txt")
    assert outcome.files["out.csv"].decode() == CLEAN + CLEAN.split("\n", 1)[1]


@pytest.mark.parametrize("ending, pack, unpack", [
    ("gz", gzip.compress, gzip.decompress), ("zst", zstandard, lambda content: zstandard(content, "-d"))])
def test_compressed_files_are_read_and_written(work, ending, pack, unpack):
    rows = "".join(f"{number},n{number * 7919 % 1000},1.00,2024-01-01 00:00:00\n" for number in range(20000))
    packed = pack(CLEAN.encode()) + pack(rows.encode())
    outcome = copy(work, packed, name=f"in.csv.{ending}", output=f"out.csv.{ending}")
    assert unpack(outcome.files[f"out.csv.{ending}"]).decode() == CLEAN + rows
    work.shapes = work.shapes[-1:]
    assert "ends in the middle" in copy(work, packed[:-9], name=f"in.csv.{ending}", code=1).messages
    assert "is not in the" in copy(work, CLEAN, name=f"in.csv.{ending}", code=1).messages


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_any_text_goes_through_as_another_csv_library_reads_it(work, delimiter):
    chance = random.Random(7)
    rows = [["k", "a", "b"]] + [[str(number), *("".join(chance.choices('ab ,;"\n\ré', k=chance.randint(1, 6)))
                                                for _ in range(2))] for number in range(500)]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows(rows)
    work.put("in.csv", text.getvalue())
    work.put("job.yaml", f"steps:\n- {{read: in.csv, delimiter: '{delimiter}',"
                         f" columns: {{k: int, a: text, b: text}}}}\n"
                         f"- {{write: out.csv, delimiter: '{delimiter}'}}\n")
    written = work.run("job.yaml").files["out.csv"].decode()
    assert list(csv.reader(io.StringIO(written, newline=""), delimiter=delimiter)) == rows


def test_a_number_or_a_date_that_holds_the_delimiter_is_quoted(work):
    outcome = copy(work, CLEAN, output="out.csv\n    decimal_separator: ','\n    date_format: MON DD, YYYY")
    assert b'1,"Nord, \xc3\x85se","1234,50","Jan 31, 2024"\n' in outcome.files["out.csv"]
