"""penstock init: the job that it writes runs, and says what it could not know."""
import gzip
import os

import pytest
import yaml

from harness import penstock
from servers import PASSWORD, SQLiteDatabase


def start(work, content, name="data.csv"):
    work.put(name, content)
    done = penstock("init", name, cwd=work.root)
    assert done.returncode == 0 and done.stdout == (work.root / "data.yaml").read_text(), done.stderr
    outcome = work.run_once("data.yaml")
    assert outcome.code == 0, outcome.messages
    return yaml.safe_load(done.stdout)["steps"][0], outcome.files["data_out.csv"].decode(), done.stderr


def test_it_finds_the_types_and_loses_nothing(work):
    content = ("id,Unit Price,zip,phone,day,at,huge,ratio,address,empty\n"
               "1,9.50,01067,+4930123,2024-01-31,2024-01-31 08:00:00.250,123456789012345678901,1.5,10.100.200.250,\n"
               "-2,10,10115,+4930124,2024-02-01,2024-02-01 00:00:00,1,2.25,10.100.200.251,\n")
    read, output, _ = start(work, content)
    assert read["columns"] == {
        "id": "bigint", "Unit_Price": {"type": "decimal", "heading": "Unit Price"}, "zip": "string", "phone": "string",
        "day": "date", "at": "timestamp", "huge": "decimal", "ratio": "decimal", "address": "string", "empty": "string"}
    assert output == content


@pytest.mark.parametrize("content, name", [
    ("Umsatz;;\r\n;;\r\nNr;Betrag;Tag\r\n1;1.234,50;31.01.2024\r\n2;-0,25;01.02.2024\r\n".encode("utf-8-sig"),
     "data.csv"),
    ("Nr\tBetrag\tTag\n1\t1234.50\t1/31/2024\n\n2\t-0.25\t2/1/2024\n".encode("utf-16"), "data.txt"),
    ('Nr,Betrag,Tag,\r1,"1,234.50",31-Jan-2024,\r2,-0.25,01-FEB-2024,\r', "data.csv"),
    (gzip.compress(b"Nr| Betrag| Tag\n1| 1234.50| 2024/01/31\n2| -0.25| 2024/02/01", mtime=0), "data.psv.gz"),
], ids=["spreadsheet", "utf-16", "old-mac", "padded"])
def test_files_as_people_save_them(work, content, name):
    assert start(work, content, name)[1] == "Nr,Betrag,Tag\n1,1234.50,2024-01-31\n2,-0.25,2024-02-01\n"


@pytest.mark.parametrize("content, words", [
    ("id,day\n1,01/02/2024\n2,03/04/2024\n", ["order of day and month", "DD/MM/YYYY", "MM/DD/YYYY"]),
    ("id,day\n1,1\n2,2\n3,3\n4,Total\n", ['because of the value "Total"']),
    ("id;day\n1;1.234\n2;5.678\n", ["1.234 is ambiguous"]),
    ('id,day\n1,"1,234"\n2,"5,678"\n', ["1,234 is ambiguous"]),
])
def test_what_is_ambiguous_stays_text_and_is_said(work, content, words):
    read, _, messages = start(work, content)
    assert read["columns"]["day"] == "string"
    assert all(word in messages and word in (work.root / "data.yaml").read_text() for word in words)


@pytest.mark.parametrize("content, output", [
    ("1,bolt\n2,nut\n", "column1,column2\n1,bolt\n2,nut\n"),
    (",a,a\n0,x,y\n", "column1,a,a\n0,x,y\n"),
    ("city,2023\nOslo,1\n7,2\n", None),
    ("Who,,What\nid,name,n\n1,a,2\n", "id,name,n\n1,a,2\n"),
    ("only\none\n", "only\none\n"),
    ("a,b\n", "a,b\n"),
    ('"x: #1\n- y",null\nv,w\n', '"x: #1\n- y",null\nv,w\n'),
], ids=["no header", "repeated names", "year", "two rows", "one column", "no rows", "odd names"])
def test_odd_headers(work, content, output):
    assert start(work, content)[1] == (output or "column1,column2\n" + content)


def test_another_code_page_is_a_stated_guess(work):
    _, output, messages = start(work, "name\nÅse\n".encode("cp1252"))
    assert output == "name\nÅse\n" and "is a guess" in messages


def test_an_edited_job_is_never_lost(work):
    start(work, "a\n1\n")
    work.put("data.yaml", "edited")
    assert "was not saved" in penstock("init", "data.csv", cwd=work.root).stderr
    assert (work.root / "data.yaml").read_text() == "edited"
    penstock("init", "data.csv", "-o", "data.yaml", cwd=work.root)
    assert (work.root / "data.yaml~").read_text() == "edited"
    penstock("init", "data.csv", "-o", "jobs/other.yaml", cwd=work.root)
    assert work.run_once("jobs/other.yaml").files["jobs/data_out.csv"] == b"a\n1\n"


@pytest.mark.parametrize("content, words", [(b"", "has no rows"), (b"PK\x03\x04", "save it as CSV"),
                                            (b"a\0b", "NUL bytes"), (b'a,b\n1,"2\n', "line 2: a quote is still open")])
def test_what_is_no_data_file_is_refused(work, content, words):
    done = penstock("init", work.put("data.csv", content), cwd=work.root)
    assert done.returncode == 2 and words in done.stderr


def test_a_table(work, database):
    database.execute("CREATE TABLE sold (id INTEGER, note VARCHAR(20), amount DECIMAL(9,2), day DATE);"
                     "INSERT INTO sold VALUES (1, 'a,b', 2.25, '2024-01-31')")
    done = penstock("init", database.url, cwd=work.root)
    assert done.returncode == 0 and PASSWORD not in done.stdout + done.stderr, done.stderr
    done = penstock("run", "sold.yaml", cwd=work.root, env={**os.environ, "DB_PASSWORD": PASSWORD})
    assert done.returncode == 0, done.stderr
    assert (work.root / "sold_out.csv").read_text() == 'id,note,amount,day\n1,"a,b",2.25,2024-01-31\n'


def test_among_several_tables_one_is_named(work):
    SQLiteDatabase(work.root / "shop.db").execute("CREATE TABLE sold (id INT); CREATE TABLE items (id INT)")
    work.put("penstock.yaml", "connections:\n  SHOP: sqlite:shop.db\n")
    assert "--table: items, sold" in penstock("init", "sqlite:shop.db", cwd=work.root).stderr
    assert "did you mean 'items'?" in penstock("init", "SHOP", "--table", "item", cwd=work.root).stderr
    assert "connection: SHOP" in penstock("init", "SHOP", "--table", "items", cwd=work.root).stdout
    assert work.run_once("items.yaml").files["items_out.csv"] == b"id\n"
