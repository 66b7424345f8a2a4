"""Jobs that are written by hand as a list of steps."""
import json
import shutil
from textwrap import dedent

import pytest

from harness import PROJECT, penstock
from servers import SQLiteDatabase

ORDERS = "id,item,quantity,price,placed\n1,bolt,2,9.95,2024-01-31\n2,nut,0,4,2024-02-01\n3,bolt,3,0.1,2024-02-29\n"
READ = """\
steps:
  - read: orders.csv
    columns: {id: integer, item: string, quantity: integer, price: decimal, placed: date}
"""


def job(work, steps, heading="", write="  - write: out.csv\n"):
    work.put("orders.csv", ORDERS)
    lines = "".join(f"  {line}\n" for line in dedent(steps).strip().splitlines())
    work.put("job.yaml", heading + READ + lines + write)
    return "job.yaml"


def lines(work, steps, *arguments, **options):
    return work.run(job(work, steps, **options), *arguments).files["out.csv"].decode().splitlines()


def test_the_example_loads_a_table_and_can_run_again(work, database):
    shutil.copytree(PROJECT / "examples" / "orders", work.root / "job")
    assert len((work.root / "job/orders.yaml").read_text().splitlines()) <= 21
    for _ in range(2):
        assert work.run_once("job/orders.yaml", "--connection", f"orders_db={database.url}").code == 0
    rows = database.rows("SELECT id, name, country, total, month, placed FROM sales ORDER BY id")
    assert [(*row[:3], float(row[3]), row[4], row[5][:10]) for row in rows] == [
        ("1", "Harbour Supplies, Ltd", "GB", 19.9, "2024-01", "2024-01-31"),
        ("3", None, None, 0.3, "2024-02", "2024-02-29"),
        ("4", "Bäckerei Nord", "DE", 120.0, "2024-03", "2024-03-01")]


def test_paths_and_databases_start_at_the_jobs_folder(work):
    shutil.copytree(PROJECT / "examples" / "orders", work.root / "job")
    assert work.run_once("job").counts == (4, 3, 0, 0)
    assert (work.root / "job/sales.db").exists()


def test_a_copy_keeps_every_value_as_it_is_written(work):
    assert lines(work, "") == ORDERS.splitlines()


def test_computed_columns_are_exact_and_see_the_earlier_ones(work):
    assert lines(work, """
        - compute:
            total: quantity * price
            third: total / 3
            rounded: decimal(6,1) = total
            item: UPPER(item) || '!'
            same: id = 1
            next: ADD_TO_DATE(placed, 'HH', 36)
        - filter: quantity > 0
        - select: [item, total, {a_third: third}, rounded, same, next]
        """) == ["item,total,a_third,rounded,same,next",
                 "BOLT!,19.90,6.633333333333333333333333333,19.9,1,2024-02-01 12:00:00",
                 "BOLT!,0.3,0.1,0.3,0,2024-03-01 12:00:00"]


def test_aggregate_and_sort(work):
    assert lines(work, """
        - aggregate: {quantity: SUM(quantity), orders: COUNT(*), last: "date = MAX(placed)"}
          by: item
        - sort: [orders, item desc]
        """) == ["item,quantity,orders,last", "nut,0,1,2024-02-01", "bolt,5,2,2024-02-29"]


def test_parameters_have_defaults_and_take_values(work):
    options = {"heading": "parameters:\n  LEAST: integer = 3\n"}
    steps = "- filter: quantity >= $$LEAST\n- select: id"
    assert lines(work, steps, **options) == ["id", "3"]
    assert lines(work, steps, "--param", "LEAST=1", **options) == ["id", "1", "3"]


def test_a_write_leaves_the_rows_for_the_steps_after_it(work):
    outcome = work.run(job(work, "- {write: first.csv, columns: [id]}\n- filter: id > 2\n- select: item"))
    assert (outcome.files["first.csv"], outcome.files["out.csv"]) == (b"id\n1\n2\n3\n", b"item\nbolt\n")


def test_appending_writes_one_header(work):
    name = job(work, "- select: id", write="  - {write: out.csv, mode: append}\n")
    work.run_once(name)
    assert work.run_once(name).files["out.csv"] == b"id\n1\n2\n3\n1\n2\n3\n"


def test_a_lookup_with_two_matches_fails_unless_told_what_to_do(work):
    work.put("items.csv", "Item Name,colour\nbolt,grey\nbolt,black\n")
    lookup = "- lookup: items.csv\n  match: {item_name: item}\n  columns: {colour: string}\n%s- select: [id, colour]"
    outcome = work.run(job(work, lookup % ""), code=1)
    assert "out.csv" not in outcome.files
    assert sorted(lines(work, lookup % "  on_multiple_match: use all values\n")) == [
        "1,black", "1,grey", "2,", "3,black", "3,grey", "id,colour"]


@pytest.mark.parametrize("mode, expected", [
    ("append", [("1", "old"), ("1", "bolt"), ("2", "nut"), ("3", "bolt"), ("9", "old")]),
    ("replace", [("1", "bolt"), ("2", "nut"), ("3", "bolt")]),
    ("update", [("1", "bolt"), ("9", "old")]),
    ("upsert", [("1", "bolt"), ("2", "nut"), ("3", "bolt"), ("9", "old")]),
    ("delete", [("9", "old")]),
])
def test_the_modes_of_a_table(work, mode, expected):
    database = SQLiteDatabase(work.root / "shop.db")
    database.execute("CREATE TABLE t (id INTEGER, item TEXT); INSERT INTO t VALUES (1, 'old'), (9, 'old')")
    write = f"  - {{write: t, connection: 'sqlite:shop.db', mode: {mode}, key: id, columns: [id, item]}}\n"
    assert work.run_once(job(work, "", write=write)).code == 0
    assert database.rows("SELECT * FROM t ORDER BY id, rowid") == expected


def test_tables_are_read_and_looked_up(work, database):
    database.execute("CREATE TABLE sold (id INTEGER, item VARCHAR(9)); CREATE TABLE items (item VARCHAR(9), size INT);"
                     "INSERT INTO sold VALUES (2, 'nut'), (1, 'a,\"b'), (3, 'x'); INSERT INTO items VALUES ('nut', 8)")
    work.put("job.yaml", """\
steps:
  - {read: sold, connection: SHOP, filter: id < 3, columns: {id: integer, item: string}}
  - {lookup: items, connection: SHOP, match: item, columns: {size: integer}}
  - sort: id
  - write: out.csv
""")
    outcome = work.run_once("job.yaml", "--connection", f"SHOP={database.url}")
    assert outcome.files.get("out.csv") == b'id,item,size\n1,"a,""b",\n2,nut,8\n', outcome.messages


@pytest.mark.parametrize("steps, line, words", [
    ("- filtre: id > 1", 4, "the step 'filtre' is unknown; did you mean 'filter'?"),
    ("- filter: quantiy > 1", 4, "the column 'quantiy' is unknown; did you mean 'quantity'?"),
    ("- compute:\n    a: id\n    b: UPPPER(item)", 6, "UPPER"),
    ("- sort: id\n  distinc: true", 5, "the key 'distinc' is unknown; did you mean 'distinct'?"),
    ("- sort: id\n  distinct: maybe", 5, "distinct must be true or false"),
    ("- select: [id, itme]", 4, "did you mean 'item'?"),
    ("- select: [id, {id: item}]", 4, "two columns named id"),
    ("- {write: t, connection: DW, mode: upsert}", 4, "needs a key"),
    ("- {write: t.csv, mode: upsert}", 4, "mode must be"),
    ("- {write: t.csv, columns: {price: decimal(10,2)}}", 4, "put one such as decimal(10,2) in quotes"),
    ("- {write: t.csv, columns: {price: decimel}}", 4, "'decimel' is not a type; did you mean 'decimal'?"),
    ("- {lookup: a.csv, match: id, columns: {item: string}}", 4, "a column item already"),
    ("- {lookup: a.csv, columns: {size: integer}}", 4, "needs a match"),
    ("- read: more.csv", 4, "the first step, and only that"),
    ("- filter: 'a' = item", 4, "double quotes"),
    ("- compute:\n\ta: id", 5, "not tabs"),
])
def test_a_slip_is_named_with_its_line(work, steps, line, words):
    done = penstock("run", job(work, steps), cwd=work.root)
    assert done.returncode == 2 and f"job.yaml, line {line}: " in done.stderr and words in done.stderr, done.stderr
    assert not (work.root / "out.csv").exists()


@pytest.mark.parametrize("text, words", [
    ("", "a job has keys"),
    ("step:\n  - read: a.csv\n", "did you mean 'steps'?"),
    ("version: 2\nsteps: []\n", "up to version 1"),
    (READ, "the last step must be a write"),
])
def test_what_is_no_job_is_refused(work, text, words):
    done = penstock("check", work.put("job.yaml", text))
    assert done.returncode == 2 and words in done.stderr, done.stderr


def test_a_password_in_a_job_reaches_no_message(work):
    write = "  - {write: t, connection: 'postgresql://ann:${SECRET}@/db?host=/nowhere'}\n"
    done = penstock("run", job(work, "", write=write), cwd=work.root, env={"SECRET": "hunter2"})
    logs = "".join(path.read_text() for path in work.root.rglob("*.log"))
    assert done.returncode == 1 and "job_db" in done.stderr + done.stdout
    assert "hunter2" not in done.stderr + done.stdout + logs


@pytest.mark.parametrize("text, message", [
    ("steps: " + "[" * 1000000, "line 1: lists and mappings are nested past the limit of 64 levels"),
    ("steps: &loop [*loop]", "line 1: lists and mappings are nested past the limit of 64 levels"),
], ids=["brackets", "alias"])
def test_endless_nesting_is_refused(work, text, message):
    done = penstock("run", work.put("job.yaml", text), cwd=work.root)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize("read", [
    "in.csv",
    "in.csv, skip_rows: 2, delimiter: ';'",
    "in.csv.gz",
    "in.csv.zst",
])
def test_a_job_whose_file_has_a_header_can_be_rehearsed(work, read):
    job = work.put("job.yaml", f"steps:\n- {{read: {read},\n"
                               "   columns: {id: integer, day: {type: date, heading: 'The \"day\"'}}}\n"
                               "- write: out.csv\n")
    verdict = json.loads(penstock("rehearse", job, "--json", cwd=work.root).stdout)
    assert (verdict["status"], verdict["rows_written"], verdict["reasons"]) == ("ran", 18, [])
