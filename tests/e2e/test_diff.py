"""penstock diff: every difference is counted, or listed as overlooked."""
import json
import os
import random
import sqlite3
from contextlib import closing

import pytest

from harness import as_text, penstock

CLEAN = "ID,NAME,AMOUNT\n1,Café,1.5\n2,Bolt,\n"


@pytest.fixture
def diff(tmp_path):
    def run(a, b, *flags, **options):
        for name, content in (("a", a), ("b", b)):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return penstock("diff", "a", "b", *flags, cwd=tmp_path, **options)
    return run


def report(done):
    result = json.loads(done.stdout)
    assert done.returncode == ["equal", "different"].index(result["status"])
    return result


def counts(result):
    return result["rows_equal"], result["rows_changed"], result["a"]["only_here"], result["b"]["only_here"]


@pytest.mark.parametrize("content, rows", [(CLEAN, 2), ("", 0), ("1,a\n2,b\n", 2), ('#A\n"x\ny"\n', 1)])
def test_the_same_bytes_are_equal(diff, content, rows):
    result = report(diff(content, content, "--json", "--strict"))
    assert (result["status"], counts(result), result["overlooked"]) == ("equal", (rows, 0, 0, 0), [])


@pytest.mark.parametrize("other, flags, words", [
    ("#" + CLEAN, [], "header lines differ"),
    ("amount,id,name\n1.5,1,Café\n,2,Bolt\n", ["--key", "Id"], "header lines differ"),
    ("AMOUNT,ID,NAME\n1.5,1,Café\n,2,Bolt\n", [], "header lines differ"),
    (CLEAN.split("\n", 1)[1], ["--key", "id"], "only one file has a header"),
    (CLEAN.replace("\n", "\r\n"), [], "CR LF against LF: 2"),
    ("\ufeff" + CLEAN, [], "byte-order mark"),
    (CLEAN.encode("utf-16"), [], "code pages"),
    (CLEAN.encode("cp1252"), ["--code-page-b", "MS1252"], "code pages"),
    (CLEAN.encode("cp037"), ["--code-page-b", "IBM037"], "code pages"),
    (CLEAN.replace(",", ";"), [], "B is delimited by ';'"),
    (CLEAN.replace(",", "~|"), ["--delimiter-b", "~|"], "B is delimited by '~|'"),
    (CLEAN.replace("Bolt", '"Bolt"'), [], "in quotes: 1"),
    (CLEAN.replace("1.5", "1.500"), [], "zeros after the point: 1"),
    (CLEAN.replace("1.5", "1.51"), ["--tolerance", "0.01"], "within the tolerance: 1"),
    (CLEAN.replace("Bolt", "Bolt "), ["--trim"], "blanks around them: 1"),
    (CLEAN.replace("Bolt", "Nut"), ["--ignore", "name"], "ignored columns: 1"),
    ("ID,NAME\n1,Café\n2,Bolt\n", ["--ignore", "AMOUNT"], "the column AMOUNT"),
    ("ID,NAME,AMOUNT\n2,Bolt,\n1,Café,1.5\n", ["--key", "1"], "another position: 2"),
    (CLEAN[:-1], [], "last line end"),
    (" 1Café  1.5\n 2Bolt     \n", ["--widths-b", "2,5,4", "--code-page", "UTF-8", "--header-a"], "widths of 2,5,4"),
])
def test_what_is_overlooked_is_said(diff, other, flags, words):
    result = report(diff(CLEAN, other, "--json", *flags))
    assert (result["status"], counts(result)) == ("equal", (2, 0, 0, 0))
    assert words in "\n".join(result["overlooked"])
    assert diff(CLEAN, other, "--strict", *flags).returncode == 1


@pytest.mark.parametrize("a, b, flags", [
    ("007", "7", []), ("10", "100", []), ("1.2.10", "1.2.1", []), ("x", "x ", []), ("x,", "x", []),
    ("1\n2,y", "1\n2,z", ["--key", "1"]), ("1\n\n", "1\n", []), (b"\xe9", b"\xe8", []), ("x\0y", "x\0z", []),
    ('"x\r\ny"', '"x\ny"', []), ("1,a\n1,a\n", "1,a\n", ["--key", "1"]), ("ID,X,Y\n", "ID,X\n", []),
    ("9" * 28, "9" * 27 + "8", ["--tolerance", "0.5"]), ("1" * 40, "1" * 39 + "2", ["--tolerance", "0"]),
    ("1.5", "1.511", ["--tolerance", "0.01"]), ("", "1", ["--key", "1"]), ("0,", "0,0", ["--tolerance", "1"]),
    ("abcX", "abcY", ["--widths", "1,2"]), ("a,bc", "ab,c", ["--key", "1,2"]), ("Ash,Leeds", "ASH,Leeds", []),
])
def test_differences_are_found(diff, a, b, flags):
    assert report(diff(a, b, "--json", *flags))["status"] == "different"


def test_the_text_names_counts_and_places(diff):
    done = diff("ID,NAME,AMOUNT\n1,Axle,1.50\n2,Bolt,3\n3,Nut,7\n", "ID,NAME,AMOUNT\n1,Axle,1.5\n2,Bolt ,3\n",
                "--key=ID")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"NAME 1", "AMOUNT 0", 'key "3", line 4, only in A: "3,Nut,7"',
            'key "2", lines 3 and 3, column NAME: "Bolt" against "Bolt "'} <= set(lines)
    assert lines[-1] == "different: 1 equal, 1 changed, 1 only in A, 0 only in B"


def test_shuffled_rows_with_repeated_keys_in_little_memory(diff):
    rows = [(number // 2, f"row {number}\t" * 4, number % 7) for number in range(30000)]
    other = [(key, text, 9 if key % 100 == 0 else rest) for key, text, rest in rows[10:]] + [(-1, "new", 0)]
    random.Random(1).shuffle(other)
    result = report(diff(as_text(rows), as_text(other), "--key", "1", "--memory", "1MB", "--delimiter", ",",
                         "--limit", "3", "--json"))
    assert counts(result) == (29990 - 298, 298, 10, 1)
    assert [column["differences"] for column in result["columns"]] == [0, 0, 298]
    assert (result["a"]["repeated_keys"], len(result["differences"])) == (15000, 3)


@pytest.mark.parametrize("other, flags, words", [
    (CLEAN + '3,"x"y,1\n', [], "b, line 4: text follows a closing quote"),
    (CLEAN + '3,"x\n', [], "b, line 4: a quote is still open"),
    (CLEAN.encode("cp1252"), ["--code-page", "UTF-8"], "b, line 2: the text is not valid UTF-8"),
    (CLEAN, ["--ignore", "AMONT"], "did you mean 'AMOUNT'"),
    (CLEAN, ["--key", "0"], "there is no column '0'"),
    (CLEAN, ["--tolerance", "-1"], "--tolerance needs"),
    (CLEAN, ["--widths", "3,x"], "--widths needs"),
    (CLEAN, ["--keys", "ID"], "not a flag of diff"),
    (CLEAN, ["c"], "name two"),
])
def test_refusals(diff, other, flags, words):
    done = diff(CLEAN, other, *flags)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_a_sort_without_a_folder_gives_no_verdict(diff, tmp_path):
    done = diff(CLEAN, CLEAN, "--key", "ID", env={**os.environ, "TMPDIR": str(tmp_path / "a" / "folder")})
    assert (done.returncode, done.stdout) == (2, "") and "TMPDIR" in done.stderr


def test_a_pipe(tmp_path):
    (tmp_path / "a").write_bytes(CLEAN.encode())
    assert counts(report(penstock("diff", "a", "/dev/stdin", "--json", cwd=tmp_path, input=CLEAN))) == (2, 0, 0, 0)


def test_a_tables_dates_equal_the_same_times_in_a_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "dw.db")) as database:
        database.executescript("CREATE TABLE T (id, at); INSERT INTO T VALUES (1, '2024-01-02 03:04:05'), "
                               "(2, '2024-01-02'), (3, '2024-01-02 00:00:00.5'), (4, '2024-01-02')")
    (tmp_path / "a").write_text("id,at\n1,01/02/2024 03:04:05\n2,01/02/2024 00:00:00.000000\n"
                                "3,01/02/2024 00:00:00\n4,01/02/2024\n")
    result = report(penstock("diff", "a", "sqlite:dw.db", "--table=T", "--key=id", "--json", cwd=tmp_path))
    assert (counts(result), result["overlooked"]) == ((2, 2, 0, 0), ["dates in another format: 2"])


def test_tables(tmp_path):
    with closing(sqlite3.connect(tmp_path / "dw.db")) as database:
        database.executescript("""
            CREATE TABLE T (name TEXT, id INTEGER, amount REAL);
            INSERT INTO T VALUES ('Bolt', 2, NULL), ('Café', 1, 1.5);
            CREATE TABLE "order" AS SELECT name, id, coalesce(amount, '') AS amount FROM T;""")
    (tmp_path / "a").write_bytes(CLEAN.encode())
    (tmp_path / "penstock.yaml").write_text("connections:\n  DW: sqlite:dw.db\n")

    def run(*arguments):
        return penstock("diff", *arguments, "--key", "ID", "--json", cwd=tmp_path)
    result = report(run("a", "sqlite:dw.db", "--table", "T"))
    assert (counts(result), result["overlooked"]) == ((2, 0, 0, 0), ["NULLs against empty fields: 1"])
    result = report(run("DW", "DW", "--table-a", "T", "--table-b", "order"))
    assert result["differences"] == [
        {"column": "amount", "key": "2", "a": {"line": 1, "value": None}, "b": {"line": 1, "value": ""}}]
    assert run("a", "DW", "--table", "absent").returncode == 2


def test_a_file_against_each_kind_of_database(work, database):
    long_name = "é" * 3000
    database.execute(f"""CREATE TABLE parts (id INTEGER, name VARCHAR(4000), amount DECIMAL(12, 2), made DATE);
        INSERT INTO parts VALUES (2, '{long_name}x', NULL, NULL), (1, 'Café', 1.5, '2024-01-31');""")
    path = work.folder / "parts.out"
    path.write_bytes(f"#ID,NAME,AMOUNT,MADE\n1,Café,1.5,2024-01-31\n2,{long_name}y,,\n".encode())
    result = report(penstock("diff", path, database.url, "--table", "parts", "--key", "ID", "--json"))
    assert [column["differences"] for column in result["columns"]] == [0, 1, 0, 0]
    assert result["differences"][0]["b"]["value"] == long_name + "x"


@pytest.mark.parametrize("url", ["postgresql://user:hunter2@/dw?host={}", "postgress://user:hunter2@/dw",
                                 "DSN=dw;PWD=hunter2"])
def test_no_password_is_shown(tmp_path, url):
    done = penstock("diff", url.format(tmp_path), "b", "--table", "T", cwd=tmp_path)
    assert done.returncode == 2 and "hunter2" not in done.stdout + done.stderr
