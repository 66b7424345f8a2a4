"""penstock rehearse: its verdicts, its made-up rows, and that it keeps to its scratch folder."""
import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from exports import Export, Port, add, output, parse
from harness import SHARED, needs_shared, penstock
from mainframe import Item, cobol_source, sequential_source
from sessions import Session
from workflows import component, copying_export
from xml_exports import xml_source

KEYS = [key for key in range(1, 10) for _ in range(2)]
ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r"


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def rehearse(work):
    """Runs in the root, demands that nothing in it changes, and returns the JSON lines."""
    def call(export, *arguments, code=0, keep=True):
        before = contents(work.root)
        temporary = work.folder / "temporary"
        temporary.mkdir(exist_ok=True)
        kept = ["--keep", work.folder / "kept"] if keep else []
        done = penstock("rehearse", work.save(export), "--json", *kept, *arguments, cwd=work.root,
                        env={**os.environ, "TMPDIR": str(temporary)})
        assert done.returncode == code, done.stdout + done.stderr
        assert contents(work.root) == before and contents(temporary) == {}
        return [json.loads(line) for line in done.stdout.splitlines()]
    return call


def counts(result):
    return result["status"], result["rows_read"], result["rows_written"]


def rows(result, name="TgtFiles/out.out"):
    return [line.split(",") for line in (Path(result["kept"]) / name).read_text().splitlines()]


def required(text):
    return parse(text, NULLABLE="NOTNULL")


def querying(**settings):
    export = Export()
    export.target("out", export.source("src", required("id integer"), database="Oracle", qualifier_settings={
        name.replace("_", " "): value for name, value in settings.items()}))
    return export


def test_a_mapping_runs_and_leaves_nothing_behind(rehearse, work):
    assert rehearse(copying_export(), keep=False) == [{
        "file": str(work.folder / "export.xml"), "folder": "TESTS", "name": "m_test", "status": "ran", "rows_read": 18,
        "rows_written": 18, "reasons": []}]
    printed = penstock("rehearse", work.folder / "export.xml").stdout
    assert "m_test: 18 rows read, 18 written" in printed and "1 ran (1 wrote rows)" in printed


@pytest.mark.parametrize("flatfile", [
    {"DELIMITERS": ";", "QUOTE_CHARACTER": "DOUBLE", "SKIPROWS": "2"}, {"CODEPAGE": "UTF-16LE"},
    {"CODEPAGE": "IBM037", "DELIMITED": "NO", "PADBYTES": "2"}, {"DELIMITED": "NO", "LINESEQUENTIAL": "YES"}])
def test_files_have_the_layout_of_their_definition(rehearse, flatfile):
    export = Export()
    export.target("out", export.source("src", required("id integer, code string(1), day date"), flatfile))
    [result] = rehearse(export)
    assert [(id, code, day[:10]) for id, code, day in rows(result)] == [
        (str(key), str(key), f"06/0{key}/2024") for key in KEYS]


@pytest.mark.parametrize("source", [
    lambda export: cobol_source(export, [Item("id", "S9(5)", "COMP-3"), Item("code", "X(1)")], {"CODEPAGE": "IBM037"}),
    lambda export: sequential_source(export, "id NUM32(10), code CHAR(1)", "id integer, code string(1)"),
    lambda export: xml_source(export, [("item", "/all/item", ["id int = ./@id", "code = ./code"])])[0]])
def test_mainframe_and_xml_sources_are_made_up_too(rehearse, source):
    export = Export()
    export.target("out", source(export))
    assert rows(rehearse(export)[0]) == [[str(key)] * 2 for key in KEYS]


def test_values_pass_conditions_and_formats(rehearse):
    export = Export()
    export.parameter("$$from string(10)")
    source = export.source("src", required("kind string(4), code string(8), n integer, iso string(10), cut string(8)"))
    kept = export.filter("FIL", source, "RTRIM(kind) = 'SALE' AND SUBSTR(code, 3, 2) = 'XY' AND n > 5000")
    dates = export.expression(
        "EXP", kept, output("first date", "TO_DATE(iso, 'YYYY-MM-DD')"),
        output("second date", "TO_DATE(SUBSTR(cut, 5, 4) || '/' || SUBSTR(cut, 1, 4), 'YYYY/DDMM')"),
        output("third date", "TO_DATE($$from, 'DD.MM.YYYY')"))
    export.target("out", dates.only("first", "second", "third"))
    [result] = rehearse(export)
    assert result["reasons"] == []
    assert {tuple(day[:10] for day in row) for row in rows(result)} == {
        (f"06/0{key}/2024", f"06/0{key}/2024", "06/01/2024") for key in KEYS}


def test_joins_match_and_lookups_both_hit_and_miss(rehearse):
    export = Export()
    joined = export.joiner("JNR", export.source("orders", required("customer string(5)")),
                           export.source("customers", required("id string(9)"), database="Oracle"), "id = customer")
    found = export.lookup("LKP", joined, "ref string(3), n integer", "ref = id",
                          settings={"Source Type": "Database", "Lookup table name": "DW.REFS"})
    export.target("out", found.only("id", "n"))
    assert rows(rehearse(export)[0]) == [[str(key), str(key) if key <= 6 else ""] for key in KEYS for _ in range(2)]


def test_columns_that_nothing_is_asked_of_get_the_rules_of_generation(rehearse):
    export = Export()
    fields = required("email string(60), city string(40), birth_date date/time(19), salary decimal(8,2), zip string(2)")
    export.target("out", export.source("people", fields))
    emails, cities, births, salaries, zips = zip(*rows(rehearse(export)[0]))
    assert all(re.fullmatch(r"[\w.]+@example\.com", email) for email in emails) and len(set(emails)) == 9
    assert list(cities) == sorted(cities) and all(re.fullmatch("[A-Z][A-Za-z .-]+", city) for city in cities)
    assert all(1950 <= int(birth[6:10]) <= 2005 for birth in births)
    assert all(20000 <= float(salary) <= 120000 for salary in salaries)
    assert list(zips) == [str(key) for key in KEYS]


def test_sql_finds_its_values_and_the_tables_of_other_definitions(rehearse):
    export = querying(Sql_Query="SELECT DISTINCT s.id FROM src s, hr.other o WHERE s.id = o.ref AND o.state = 'OPEN'")
    export.definition("SOURCE", "other", parse("ref integer, state string(4)"), None, None, "Oracle")
    assert sorted(rows(rehearse(export)[0])) == [[str(key)] for key in range(1, 7)]


def test_a_truncated_target_does_not_empty_the_source_of_its_name(rehearse):
    export = Export()
    export.target("out", export.source("src", "id integer", database="Oracle"), database="Oracle")
    [result] = rehearse(export, "--set", "Target Table Name=src", "--set", "Truncate target table option=YES")
    assert counts(result) == ("ran", 18, 18)


def test_the_seed_settles_the_rows(rehearse):
    export = Export()
    export.target("out", export.filter("FIL", export.source("src", "kind string"), "IN(kind, 'A', 'B', 'C') OR TRUE"))
    first, again, other = (rows(rehearse(export, "--seed", seed)[0]) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("expression, arguments, reason", [
    ("ABORT('no good')", [], "no good"), ("ERROR('bad')", ["--set", "Stop on errors=2"], "error threshold")])
def test_a_job_that_stops_by_its_own_rules_has_run(rehearse, expression, arguments, reason):
    export = Export()
    export.target("out", export.expression("EXP", export.source("src", "id integer"), output("x integer", expression)))
    [result] = rehearse(export, *arguments)
    assert result["status"] == "ran" and reason in result["reasons"][0]


def test_foreign_sql_and_procedures_need_a_database(rehearse):
    [result] = rehearse(querying(Source_Filter="ROWNUM < 5"))
    assert result["status"] == "needs-database" and "ROWNUM" in result["reasons"][0]
    export = Export()
    ports = [Port("id integer", PORTTYPE="INPUT"), Port("n integer", PORTTYPE="OUTPUT")]
    export.target("out", export.transformation("Stored Procedure", "SP", ports, {"Stored Procedure Name": "twice"},
                                               export.source("src", "id integer")))
    [result] = rehearse(export)
    assert result["status"] == "needs-database" and "twice" in result["reasons"][0]


def test_blocked_and_incomplete_are_as_for_check(rehearse):
    export = Export()
    export.target("out", export.passing("Java Transformation", "JAVA", export.source("src", "id integer")))
    [result] = rehearse(export, code=2)
    assert result["status"] == "blocked" and "Java" in result["reasons"][0]
    export = copying_export()
    export.folder.remove(export.folder.find("SOURCE"))
    assert rehearse(export, code=2)[0]["status"] == "incomplete"


def test_a_mapping_that_never_ends_fails_alone(rehearse, work):
    querying(Sql_Query=ENDLESS).write(work.folder / "endless.xml")
    export = Export("m_other")
    export.folder.set("NAME", "OTHER")
    export.target("out", export.source("src", "id integer"))
    endless, other = rehearse(work.folder / "endless.xml", work.save(export), "--time-limit", 3, code=1)
    assert endless["status"] == "failed" and "time limit" in endless["reasons"][0]
    assert counts(other) == ("ran", 18, 18)


@pytest.mark.parametrize("place", ["{root}", "../../../root", "$PMRootDir/../../../root", "..\\..\\..\\root"])
def test_every_path_leads_into_the_scratch_folder(rehearse, work, place):
    place = place.format(root=work.root)
    for name in ("src.dat", "LKP.dat", "out.out", "s_test.log", "job.prm"):
        work.put(name, "precious\n")
    export = Export()
    found = export.lookup("LKP", export.source("src", "id integer"), "ref integer", "ref = id", settings={
        "Lookup cache persistent": "YES", "Lookup cache directory name": place,
        "Cache File Name Prefix": "../../../../root/cache", "Lookup source file directory": place})
    export.target("out", export.expression("EXP", found, output("x integer", "IIF(id = 3, ERROR('bad'), 1)")))
    session = Session(export, settings={
        "Session Log File directory": place, "Parameter Filename": f"{place}/job.prm", "Error Log Type": "Flat File",
        "Error Log File Directory": place})
    session.connect("src", "File Reader", {"Source file directory": place, "Source filetype": "Indirect"})
    session.connect("out", "File Writer", {"Output file directory": place, "Reject file directory": place})
    [result] = rehearse(export)
    assert result["status"] == "ran" and result["rows_written"] > 0
    made = {path.name for path in Path(result["kept"]).rglob("*")}
    assert {"out.out", "s_test.log", "PMError.log"} <= made and any(name.startswith("cache") for name in made)


@pytest.mark.parametrize("name, writes", [("{root}/escaped", True), ("../../../../root/escaped", False)])
def test_a_file_name_port_cannot_lead_out(rehearse, work, name, writes):
    export = Export()
    named = export.expression("EXP", export.source("src", "id integer"),
                              output("FileName string(999)", f"'{name.format(root=work.root)}'"))
    export.target("out", named, [Port("FileName string(999)", ISFILENAMEFIELD="YES"), *parse("id integer")])
    [result] = rehearse(export)
    assert result["status"] == "ran" and (Path(result["kept"]) / "TgtFiles/escaped").exists() == writes


@pytest.mark.parametrize("sql", ["ATTACH '{root}/made.db' AS other; CREATE TABLE other.t (n)",
                                 "VACUUM INTO '{root}/made.db'", "PRAGMA temp_store_directory = '{root}'"])
def test_sql_cannot_name_a_file(rehearse, work, sql):
    [result] = rehearse(querying(Pre_SQL=sql.format(root=work.root)))
    assert result["status"] == "needs-database" and "authoriz" in result["reasons"][0]


def test_commands_mail_connections_and_state_are_left_alone(rehearse, site, mails, work):
    with closing(sqlite3.connect(work.root / "real.db")) as real:
        real.execute("CREATE TABLE kept (id)")
    with open(work.root / "penstock.yaml", "a") as service:
        service.write(f"connections:\n  '*': sqlite:{work.root}/real.db\nthis is: [not even YAML\n")
    work.put("Storage/penstock.db", "no database")
    command = f"touch {work.root}/ran"
    export = Export()
    export.parameter("$$last integer", aggregation="MAX")
    source = export.expression("EXP", export.source("src", "id integer"),
                               output("most integer", "SETMAXVARIABLE($$last, id)"))
    export.target("out", source)
    export.target("kept", source.only("id"), database="Oracle")
    session = Session(export)
    add(session.connect("kept", "Relational Writer"), "CONNECTIONREFERENCE", CNXREFNAME="DB Connection",
        CONNECTIONNAME="DW")
    session.connect("src", "File Reader", {"Input Type": "Command", "Command": command})
    session.connect("out", "File Writer", {"Output Type": "Command", "Command": command, "Footer Command": command,
                                           "Header Options": "Use header command output", "Header Command": command})
    component(session, "Pre-session command", [command])
    component(session, "Post-session success command", [command])
    component(session, "Success Email", settings={"Email User Name": "ops@example.org"})
    [result] = rehearse(export)
    assert counts(result) == ("ran", 18, 36) and result["reasons"] == [] and mails == []


@pytest.mark.parametrize("flag", ["--connection=*=sqlite:real.db", "--root=.", "--target-dir=.", "--time-limit=0"])
def test_flags_that_lead_outside_or_make_no_sense_are_refused(rehearse, flag):
    assert rehearse(copying_export(), flag, code=2) == []


@needs_shared
@pytest.mark.parametrize("folder", ["Ahmedelbermawy__ETL_Informatica_Power_Center", "HHS__Informatica/XML/Pseudossn",
                                    "juliopessan__powercenter-microsoft-fabric-v2", "viadee__i2t"])
def test_real_mappings_run_and_most_write_rows(rehearse, folder):
    results = rehearse(SHARED / "corpus" / folder, keep=False)
    assert {result["status"] for result in results} == {"ran"}
    assert sum(result["rows_written"] > 0 for result in results) >= 0.7 * len(results)
