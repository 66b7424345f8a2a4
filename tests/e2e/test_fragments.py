"""--spark without Spark: how sessions are cut, and that the real driver and tasks give a local run's results.

--on-stand-in makes every other test that uses work.run such a comparison too. tests/cluster has the real cluster.
"""
import json
import os
import sqlite3

import pytest

from exports import Export, output, variable
from hadoop import run_job
from harness import ON_STAND_IN, PROJECT, SHAPES, as_text, penstock
from masking import SECRET, masking_job
from plans import SHOP, SHOP_ROWS
from servers import PASSWORD, only_on
from tables import TableExport, everywhere
from workflows import Flow, component

ROWS = [(n, n * 7 % 13, f"name {n % 50}") for n in range(600)]
FIELDS = "n integer, k integer, s string(20)"


@pytest.fixture(autouse=True)
def against_a_local_run(work, request):
    """Each task is a process, and those start slowly under the sanitizers."""
    if request.config.getoption("--shapes") < 4 and "sequence_and_a_rank" not in request.node.name:
        pytest.skip("slow builds run only the test that has every kind of exchange")
    work.shapes = [SHAPES[0], ON_STAND_IN]


def copying(flatfile=None):
    export = Export()
    export.target("out", export.source("rows", FIELDS, flatfile))
    return export


def explained(job):
    done = penstock("run", PROJECT / f"bench/jobs/{job}.xml", "--explain")
    assert done.returncode == 0, done.stderr
    return [line.strip() for line in done.stdout.splitlines()]


def test_explain_shows_the_fragments_and_why_a_step_is_one_task():
    assert explained("aggregate") == [
        "Session s_aggregate", "Fragment 1, orders: split by file and byte range", "in the tasks: SQ_orders, AGG",
        "Fragment 2, AGG: shuffled by ranges of its key from fragment 1", "in the tasks: AGG, result"]
    assert explained("join")[2:4] == ["broadcast: JNR", "in the tasks: SQ_orders, JNR, result"]
    assert "EXP is one task: a variable port reads the row before" in explained("history")


@pytest.mark.parametrize("attempts", ["retry", "straggler"])
def test_shuffles_keep_their_rows_and_their_order_when_every_task_runs_again(work, monkeypatch, attempts):
    monkeypatch.setenv("STAND_IN", attempts)
    export = Export()
    source = export.source("rows", FIELDS)
    export.target("sums", export.aggregator("AGG", source, ["k"], output("total double", "SUM(1 / (n - 5))")))
    export.target("sorted", export.sorter("SRT", source, ["k"]))
    outcome = work.run(export, rows=ROWS)
    assert outcome.text("sorted") == as_text(sorted(ROWS, key=lambda row: row[1]))
    assert len(outcome.lines("sums")) == 13 and outcome.counts[3] == 1 and "rows.dat, line 6: AGG.total" in outcome.log
    assert outcome.spark_lines.count("ran as") == 3


def test_a_lookup_a_joiner_a_sequence_and_a_rank_run_in_the_tasks(work):
    export = Export()
    joined = export.joiner("JNR", export.source("rows", FIELDS), export.source("keys", "m integer"), "m = k")
    found = export.lookup("names", joined.only("n", "k"), "id integer, name string(9)", "id = k")
    numbered = export.expression("EXP", [found.only("n", "name"), export.sequence("SEQ").only("NEXTVAL")])
    export.target("out", numbered)
    export.target("best", export.rank("RNK", found.only("n", "k"), "n", 1, ["k"]).only("n"))
    outcome = work.run(export, rows=ROWS, keys=[(2,), (3,)], names=[(2, "two")])
    kept = [(n, "two" if k == 2 else None) for n, k, _ in ROWS if k in (2, 3)]
    assert outcome.text("out") == as_text((*row, number) for number, row in enumerate(kept, 1))
    assert outcome.lines("best") == [str(max(n for n, k, _ in ROWS if k == key)) for key in (2, 3)]
    assert "in the tasks: SQ_rows, JNR, names, SEQ, EXP, out, RNK" in outcome.spark_lines


def test_a_saved_cache_is_broadcast(work):
    export = Export()
    found = export.lookup("names", export.source("rows", FIELDS), "id integer, name string(9)", "id = k",
                          settings={"Lookup cache persistent": "YES"})
    export.target("out", found.only("name"))
    work.put("SrcFiles/rows.dat", ROWS[:2])
    work.put("LkpFiles/names.dat", "0,old\n7,kept\n")
    assert work.run_once(export).code == 0
    work.put("LkpFiles/names.dat", "0,new\n")
    outcome = work.run_once(export, *ON_STAND_IN)
    assert outcome.lines("out") == ["old", "kept"] and "broadcast: names" in outcome.log


def test_parts_start_between_records_and_keep_their_line_numbers(work):
    lines = [f'{n},{"x" if n == 500 else 1},"a\nb"{",extra" * (n % 200 == 199)}\n' for n in range(600)]
    outcome = work.run(copying({"SKIPROWS": "1", "QUOTE_CHARACTER": "DOUBLE"}), "--set",
                       "Custom Properties=MatchQuotesPastEndOfLine=Yes", rows="n,k,s\n" + "".join(lines))
    assert outcome.counts == (599, 599, 0, 1) and "rows.dat, line 1002: rows.k" in outcome.log
    assert "3 rows have more or fewer fields" in outcome.log and "ran as [4] tasks" in outcome.spark_lines


def test_abort_ends_the_session_at_its_row(work):
    export = Export()
    export.target("out", export.expression("EXP", export.source("rows", FIELDS),
                                           output("o integer", "IIF(n = 400, ABORT('enough'), n)")).only("o"))
    assert work.run(export, code=1, rows=ROWS).lines("out", ".out.partial") == [str(n) for n in range(400)]


def test_a_reader_that_reaches_the_threshold_runs_in_the_driver(work):
    outcome = work.run(copying(), "--set", "Stop on errors=1", code=1, rows=[*ROWS[:300], ("x", 1, 1), *ROWS[300:]])
    assert outcome.counts[0] == 300 and "its reader reaches the error threshold" in outcome.spark_lines


def test_variables_and_parameter_files_reach_the_tasks_and_come_back(work):
    export = Export()
    export.parameter("$$LAST integer", "99", "MAX")
    export.parameter("$$K integer")
    kept = export.filter("FIL", export.source("rows", FIELDS), "n > $$LAST AND k = $$K")
    export.target("out", export.expression("EXP", kept, variable("v integer", "SETMAXVARIABLE($$LAST, n)")).only("n"))
    flags = ["--param-file", work.put("job.prm", "[Global]\n$$K=3\n")]
    assert work.run(export, *flags, rows=ROWS[:300]).lines("out") == [str(n) for n, k, _ in ROWS[100:300] if k == 3]
    assert work.run(export, *flags, rows=ROWS).lines("out") == [str(n) for n, k, _ in ROWS[300:] if k == 3]


def test_a_session_in_a_worklet_gets_what_was_assigned_to_it(site):
    export = Export()
    export.parameter("$$LEAST integer")
    export.target("out", export.filter("FIL", export.source("src", "id integer"), "id >= $$LEAST"))
    flow = Flow(export)
    worklet = flow.worklet("daily")
    worklet.variable("$$CHOSEN", "integer")
    worklet.assign("choose", {"$$CHOSEN": "1 + 1"})
    component(worklet.session("s"), "Pre-session variable assignment", assignments={"$$LEAST": "$$CHOSEN"})
    site.run(flow, *ON_STAND_IN)
    assert site.read("TgtFiles/s.out") == "2\n3\n" and "ran as" in site.read("SessLogs/daily.s.log")


def test_a_table_is_relayed_and_loaded_once_however_often_tasks_run(work, monkeypatch):
    monkeypatch.setenv("STAND_IN", "retry")
    database = sqlite3.connect(work.folder / "dw.db")
    database.executescript("CREATE TABLE a (n, k, s); CREATE TABLE b (n PRIMARY KEY); INSERT INTO b VALUES (7);")
    database.executemany("INSERT INTO a VALUES (?, ?, ?)", ROWS)
    database.commit()
    export = TableExport()
    export.target("b", export.filter("FIL", export.table("a", FIELDS), "n < 500").only("n"), database="Oracle")
    outcome = work.run_once(export, "--connection", f"*=sqlite:{work.folder}/dw.db", "--batch-rows", 200, *ON_STAND_IN)
    assert outcome.counts == (600, 499, 1, 0), outcome.messages
    assert database.execute("SELECT n FROM b ORDER BY n").fetchall() == [(n,) for n in range(500)]
    assert outcome.files["BadFiles/b.bad"] == b"0,D,7,D\n" and "tasks, on rows that the driver read" in outcome.log
    database.close()


def split_job(database, **settings):
    """The table has its rows backwards, and one whose k is no number."""
    values = ", ".join(f"({n * n - 900}, '{'x' if n == 450 else k}', '{s}')" for n, k, s in ROWS[::-1])
    database.execute(f"CREATE TABLE a (n integer, k varchar(9), s varchar(20)); INSERT INTO a VALUES {values}")
    export = TableExport()
    table = export.table("a", FIELDS, Split_Key="n", **settings)
    export.target("out", export.filter("FIL", table, "k < 12"))
    return export


@only_on("postgresql", "odbc-mariadb")
def test_a_table_is_split_by_key_range(work, database, monkeypatch):
    monkeypatch.setenv("STAND_IN", "retry")
    monkeypatch.setenv("SUBMITTED", str(work.folder / "submitted"))
    outcome = work.run(split_job(database, Source_Filter="n > 0 OR s = 'name 1'"), *everywhere(database))
    wanted = [(n * n - 900, k, s) for n, k, s in ROWS if n > 30 or s == "name 1"]
    assert outcome.text("out") == as_text(row for row in wanted if row[1] < 12 and row[0] != 450 * 450 - 900)
    assert "split by key range" in outcome.spark_lines and "ran as [4] tasks." in outcome.spark_lines
    assert "row 421: " in outcome.log and PASSWORD not in outcome.log + (work.folder / "submitted").read_text()


@only_on("postgresql", "odbc-mariadb")
def test_tasks_share_a_snapshot_or_notice_that_the_table_has_changed(work, database):
    """Each task's connection deletes a row before it reads."""
    export = split_job(database)
    deletion = "DELETE FROM a WHERE n = -900 AND (SELECT count(*) FROM visits) > 2"
    database.execute("CREATE TABLE visits (n integer)")
    work.put("penstock.yaml", json.dumps({"connections": {"*": {
        "url": database.url, "connection_sql": f"INSERT INTO visits VALUES (1); {deletion}"}}}))
    outcome = work.run_once(export, *ON_STAND_IN)
    assert database.rows("SELECT count(*) FROM a") == [("599",)]
    if database.vendor == "postgresql":
        assert outcome.lines("out")[0] == "-900,0,name 0"
    else:
        assert outcome.code == 1 and "its table changed while the tasks read it" in outcome.messages
        assert "TgtFiles/out.out" not in outcome.files


@only_on("postgresql")
@pytest.mark.parametrize("settings, change", [({"Pre_SQL": "SET search_path = public"}, "SELECT 1"),
                                              ({}, "UPDATE a SET n = NULL WHERE n = 0")], ids=["script", "null-key"])
def test_a_table_that_cannot_be_split_is_relayed(work, database, settings, change):
    export = split_job(database, **settings)
    database.execute(change)
    assert "on rows that the driver read" in work.run(export, *everywhere(database)).spark_lines


@only_on("postgresql")
def test_a_job_in_yaml_splits_a_table_that_its_post_sql_empties(work, database):
    split_job(database)
    reading = {"read": "a", "connection": "dw", "columns": {"n": "integer"}, "split_key": "n", "post_sql": "TRUNCATE a"}
    run_job(work, {"dw": database.url}, reading, {"write": "out.csv"}, flags=ON_STAND_IN)
    assert (work.root / "out.csv").read_text() == "n\n" + as_text((n * n - 900,) for n in range(600))
    assert database.rows("SELECT * FROM a") == []


@pytest.mark.parametrize("settings, message", [
    ({"Split_Key": "s"}, "Split Key must be a numeric column of a, and s is none"),
    ({"Split_Key": "n", "Sql_Query": "SELECT 1, 2, 3"}, "Split Key is for one table, without Sql Query")])
def test_a_split_key_that_cannot_order_the_rows_is_refused(work, settings, message):
    export = TableExport()
    export.target("out", export.table("a", FIELDS, **settings))
    done = penstock("check", work.save(export))
    assert done.returncode == 2 and message in done.stdout + done.stderr


def test_random_keys_that_change_when_a_task_runs_again_fail_the_session(work, monkeypatch):
    monkeypatch.setenv("STAND_IN", "retry")
    export = Export()
    drawn = export.expression("EXP", export.source("rows", FIELDS), output("r double", "RAND()"))
    export.target("out", export.sorter("SRT", drawn, ["r"]))
    work.put("SrcFiles/rows.dat", ROWS)
    outcome = work.run_once(export, *ON_STAND_IN)
    assert outcome.code == 1 and "SRT: the rows that were shuffled are not those that were sent" in outcome.messages
    assert "TgtFiles/out.out" not in outcome.files


def test_masks_get_their_secret_without_an_argument(work, monkeypatch):
    monkeypatch.setenv("PENSTOCK_MASK_KEY", SECRET)
    monkeypatch.setenv("SUBMITTED", str(work.folder / "submitted"))
    job = masking_job(work, {"n": "integer", "id": ("integer", "key")}, [(n, n) for n in range(600)])
    outcome = work.run(job, "--connection", "DW=postgresql://etl:s3cr3t@127.0.0.1/dw")
    assert "in the tasks: read, mask, safe" in outcome.spark_lines
    arguments = (work.folder / "submitted").read_text()
    assert "--master stand-in" in arguments and SECRET not in arguments and "s3cr3t" not in arguments


def test_a_plan_gives_the_same_tables(plans):
    source = plans.database("sqlite", SHOP + SHOP_ROWS)
    local, spread = plans.database("sqlite"), plans.database("sqlite")
    masks = "mask: {people.id: key, people.name: last_name, people.email: email}"
    plans.run(masks, source=source, target=local)
    plans.run(masks, "--spark", "stand-in", source=source, target=spread)
    for query in ("SELECT * FROM people", "SELECT * FROM orders"):
        assert spread.rows(query) == local.rows(query) != source.rows(query)
    assert b"on rows that the driver read" in plans.leftovers()


def test_a_cluster_that_does_not_answer_leaves_the_target_alone(work, monkeypatch):
    monkeypatch.setenv("STAND_IN", "unreachable")
    work.put("SrcFiles/rows.dat", ROWS)
    work.put("TgtFiles/out.out", "old\n")
    outcome = work.run_once(copying(), *ON_STAND_IN)
    assert outcome.code == 1 and "Spark failed: no master answers" in outcome.messages
    assert outcome.text("out") == "old\n" and not list((work.root / "Temp").iterdir())


@pytest.mark.parametrize("flags, path, message", [
    (["--shadow", "shadow"], os.environ["PATH"], "cannot go with --shadow"),
    ([], "/nowhere", "needs spark-submit, which is neither on the PATH nor under $SPARK_HOME"),
], ids=["shadow", "no-spark"])
def test_refusals(work, flags, path, message):
    done = penstock("run", work.save(copying()), *ON_STAND_IN, *flags, cwd=work.root, env={"PATH": path})
    assert done.returncode == 2 and message in done.stderr and not list(work.root.iterdir())
