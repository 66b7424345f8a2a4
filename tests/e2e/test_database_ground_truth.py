"""Real exports that load Oracle, against the tables and the session logs that PowerCenter left."""
import csv
import re
import xml.etree.ElementTree as ET
from datetime import datetime
from decimal import Decimal

import pytest

from harness import NOW, SHARED, needs_shared
from servers import only_on
from table_targets import summary

pytestmark = [needs_shared, only_on("sqlite", "postgresql"), pytest.mark.usefixtures("either_form")]

CUSTOMERS = SHARED / "corpus" / "tushitamallik__Customer-Information-System"
DIMENSIONS = SHARED / "corpus" / "navDataEng__scd-implementation-informatica"
LAST_NAME = 2
END_OF_TIME = datetime(9999, 12, 31)


def value(text):
    """Clients print one value in different ways."""
    if text and re.fullmatch(r"-?[\d.]+", text):
        return Decimal(text)
    if text and re.match(r"\d{4}-\d\d-\d\d ", text):
        return datetime.fromisoformat(text)
    return text or None


def dump(path):
    with open(path, newline="") as file:
        return [row for row in csv.reader(file) if row][1:]


def values(rows):
    return sorted((tuple(value(text and text.strip()) for text in row) for row in rows), key=lambda row: row[0])


def contents(database, table):
    return values(database.rows(f"SELECT * FROM {table}"))


def create(database, export, tag):
    """Makes the table of the export's only source or target, and returns its name."""
    [definition] = ET.parse(export).iter(tag)
    columns = []
    for field in definition.iter(f"{tag}FIELD"):
        # The one CHAR column is compared with a number, which only Oracle would convert it for.
        kinds = {"number": "numeric({PRECISION},{SCALE})", "date": "timestamp", "nchar": "integer"}
        kind = kinds.get(field.get("DATATYPE").removesuffix("(p,s)"), "varchar({PRECISION})").format(**field.attrib)
        columns.append(f"{field.get('NAME')} {kind}{' PRIMARY KEY' * field.get('KEYTYPE').startswith('PRIMARY')}")
    database.execute(f"CREATE TABLE {definition.get('NAME')} ({', '.join(columns)})")
    return definition.get("NAME")


def fill(database, table, rows):
    def literal(text):
        return "'" + text.strip().removesuffix(".000").replace("'", "''") + "'" if text else "NULL"
    database.execute(f"INSERT INTO {table} VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows))


def run(work, database, *arguments):
    outcome = work.run_once(*arguments, "--connection", f"*={database.url}")
    assert outcome.code == 0, outcome.messages
    return outcome


def load_customers(work, database, workflow):
    return run(work, database, CUSTOMERS, "--workflow", workflow, "--source-dir", CUSTOMERS / "Source File")


def logged_inserts(number):
    log = (CUSTOMERS / "Session Log" / f"s_m{number}_TushitaMallik_log.txt").read_text(errors="replace")
    counts = re.search(r"Inserted rows - Requested: (\d+) +Applied: (\d+) +Rejected: (\d+) +Affected: (\d+)", log)
    return {"Inserted": tuple(map(int, counts.groups()))}


def workflow_name(name):
    return next(ET.parse(CUSTOMERS / "Workflow XML" / f"wf_{name}.XML").iter("WORKFLOW")).get("NAME")


@pytest.mark.parametrize("number, name, count", [(1, "employee", 30), (2, "department", 50)])
def test_a_file_loads_powercenters_table(work, database, number, name, count):
    table = create(database, CUSTOMERS / "Mapping XML" / f"m{number}_TushitaMallik.XML", "TARGET")
    outcome = load_customers(work, database, workflow_name(name))
    assert outcome.counts == (count, count, 0, 0)
    assert summary(outcome) == logged_inserts(number)
    assert contents(database, table) == values(dump(CUSTOMERS / "Target File" / f"{name.title()} Table.csv"))


def test_a_repeated_join_succeeds_with_every_row_rejected(work, database):
    table = create(database, CUSTOMERS / "Mapping XML" / "m3_TushitaMallik.XML", "TARGET")
    expected = values(dump(CUSTOMERS / "Target File" / "Final Table.csv"))
    assert load_customers(work, database, workflow_name("final")).counts == (80, 30, 0, 0)
    assert contents(database, table) == expected
    repeated = load_customers(work, database, workflow_name("final"))
    assert repeated.counts == (80, 0, 30, 0) and repeated.report["status"] == "succeeded"
    assert summary(repeated) == logged_inserts(3)
    assert contents(database, table) == expected
    [rejects] = [list(csv.reader(content.decode().splitlines())) for name, content in repeated.files.items()
                 if name.endswith(".bad")]
    assert {(line[0], *set(line[1::2])) for line in rejects} == {("0", "D")}
    assert values(line[2::2] for line in rejects) == expected


class Dimension:
    """The employees, in which 101 has the last name Madala, and one of the jobs that keep a dimension of them."""

    def __init__(self, work, database, name):
        self.work = work
        self.database = database
        self.exports = [DIMENSIONS / "workflows" / f"wf_{name}.XML", DIMENSIONS / "mappings" / f"m_{name}.XML"]
        self.table = create(database, self.exports[1], "TARGET")
        self.dump = dump(DIMENSIONS / "target files" / f"{self.table}.csv")
        employees = dump(DIMENSIONS / "source files" / "S_EMP.csv")
        self.employees = values(employees)
        [self.changed] = [row for row in self.employees if row[0] == 101]
        self.unchanged = (*self.changed[:LAST_NAME], "Kochhar", *self.changed[LAST_NAME + 1:])
        fill(database, create(database, self.exports[1], "SOURCE"), employees)

    def rows(self):
        return contents(self.database, self.table)

    def load(self, last_name):
        """Returns the number of rows written."""
        self.database.execute(f"UPDATE S_EMP SET LAST_NAME = '{last_name}' WHERE EMPLOYEE_ID = 101")
        read, written, rejected, skipped = run(self.work, self.database, *self.exports).counts
        assert (read, rejected, skipped) == (73, 0, 0)
        return written


def test_type_1_overwrites_the_changed_row(work, database):
    dimension = Dimension(work, database, "SCD1")
    assert dimension.load("Kochhar") == 73
    assert dimension.unchanged in dimension.rows()
    assert dimension.load("Madala") == 1
    assert dimension.rows() == values(dimension.dump) == dimension.employees
    assert dimension.load("Madala") == 0


@pytest.mark.parametrize("name, written", [("SCD2_Flag", 2), ("SCD2_Version", 1)])
def test_type_2_keeps_the_old_row_beside_the_new(work, database, name, written):
    dimension = Dimension(work, database, name)
    assert dimension.load("Kochhar") == 73
    assert dimension.load("Madala") == written
    rows = dimension.rows()
    assert [row[0] for row in rows] == list(range(77, 77 + 74))
    assert [row[1:] for row in rows if row[1] == 101] == [row[1:] for row in values(dimension.dump) if row[1] == 101]
    assert sorted(row[1:] for row in rows if row[1] != 101) == [
        (*row, 1) for row in dimension.employees if row[0] != 101]
    assert dimension.load("Madala") == 0


def test_type_2_by_date_ends_the_old_row_in_powercenters_table(work, database):
    dimension = Dimension(work, database, "SCD2_Date")
    fill(database, dimension.table, dimension.dump)
    before = dimension.rows()
    [old] = [row for row in before if row[1] == 101]
    assert old[1:-2] == dimension.unchanged
    assert dimension.load("Madala") == 2
    now = datetime.fromisoformat(NOW)
    assert set(dimension.rows()) ^ set(before) == {old, (*old[:-1], now), (77, *dimension.changed, now, END_OF_TIME)}
    assert dimension.load("Madala") == 0
