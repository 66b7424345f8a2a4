"""Small jobs that have, between them, every transformation and connector. Each fills in a faults.Job.

Most first run once on other input, so that there are old targets, caches and stored values to lose.
"""
import gzip
import json

from caches import make_dynamic, sets
from exports import Export, Port, add, output, parse
from harness import as_text
from hubs import Hub
from mainframe import Item, cobol_source, normalizer, packed, sequential_target
from plans import SHOP, SHOP_ROWS
from servers import MariaDBDatabase, PostgreSQLDatabase, SQLiteDatabase
from sessions import Session
from table_targets import controlled, flagged, table
from tables import TableExport
from webhdfs_stand_in import WebHdfs
from workflows import Flow
from xml_exports import xml_generator, xml_parser, xml_source, xml_target

JOBS = {}


def listed(function):
    JOBS[function.__name__] = function
    return function


def texts(**rows):
    return {f"TgtFiles/{name}.out": as_text(content).encode() for name, content in rows.items()}


def old_targets(job):
    for name in job.expected:
        job.put(name, "old\n")


@listed
def operators(job):
    export = Export()
    source = export.filter("FIL", export.source("src", "k integer, n integer"), "n > 0")
    computed = export.expression("EXP", source, output("x integer", "IIF(REG_MATCH(n, '[0-9]'), 12 / n)"))
    low, high = export.router("RTR", computed, low="k < 2")
    joined = export.joiner("JNR", export.union("UNI", high, low), export.source("names", "m integer, name string"),
                           "m = k")
    export.target("sorted", export.sorter("SRT", joined, ["-n"]).only("name", "x"))
    export.target("best", export.rank("RNK", joined, "n", 1, ["k"]).only("k", "n"))
    export.target("sums", export.aggregator("AGG", source, ["k"], output("s integer", "SUM(n)")).only("k", "s"))
    wide = export.source("wide", "part_in1 integer, part_in2 integer")
    unfolded = normalizer(export, wide, [Item("part", "9(5)", occurs=2)])
    export.target("parts", flagged(export, unfolded.only("part"), "IIF(part = 8, DD_REJECT, DD_INSERT)"), order=2)
    job.runs(export, *sets("Error Log Type=Flat File"))
    job.put("SrcFiles/src.dat", "1,2\n2,3\nbad,1\n1,4\n2,0\n")
    job.put("SrcFiles/names.dat", "1,one\n2,two\n")
    job.put("SrcFiles/wide.dat", "7,8\n9,10\n")
    job.expected = texts(sorted=[("one", 3), ("two", 4), ("one", 6)], best=[(1, 4), (2, 3)], sums=[(1, 6), (2, 3)],
                         parts=[(7,), (9,), (10,)])
    old_targets(job)


@listed
def spilling(job):
    rows = [(number * 7 % 40, "x" * 25000) for number in range(40)]
    export = Export()
    source = export.source("src", "k integer, s string(25000)")
    ordered = export.sorter("SRT", source, ["k"])
    found = export.lookup("LKP", ordered, "lk integer, ls string(25000)", "lk = k")
    joined = export.joiner("JNR", found, export.source("master", "m integer, ms string(25000)"), "m = k")
    size = output("size integer", "MAX(LENGTH(s || ls || ms))")
    summed = export.aggregator("AGG", joined, ["k", "s"], size)
    export.target("out", export.rank("RNK", summed, "size", 1, ["k", "s"]).only("k", "size"))
    job.runs(export, "--memory", "1MB", *sets("Line Sequential Buffer Length=30000"))
    for name in ("SrcFiles/src.dat", "SrcFiles/master.dat", "LkpFiles/LKP.dat"):
        job.put(name, rows)
    assert "spilled to disk" in job.succeed().stdout
    job.expected = texts(out=[(number, 75000) for number in range(40)])
    old_targets(job)


@listed
def caches_and_state(job):
    """In a workflow. A run takes the rows past $$LAST, so a cache that moved on without it would count them twice."""
    export = Export()
    export.parameter("$$LAST integer", "0", "MAX")
    source = export.filter("FIL", export.source("src", "id integer, k integer"), "id > $$LAST")
    noted = export.expression("EXP", source, output("last integer", "SETMAXVARIABLE($$LAST, id)"))
    export.target("sums", export.aggregator("AGG", noted, ["k"], output("s integer", "SUM(id)")).only("k", "s", "last"))
    persistent = {"Lookup cache persistent": "YES"}
    seen = make_dynamic(export.lookup("KNOWN", source, "sk integer", "sk = k", settings=persistent))
    export.target("seen", seen.only("k", "NewLookupRow"))
    keys = export.source("keys", "p integer")
    named = export.lookup("NAMES", keys, "nk integer, name string", "nk = p", settings=persistent)
    export.target("numbered", [named.only("name"), export.sequence("SEQ").only("NEXTVAL")])
    flow = Flow(export)
    Session(export, "s", {"Incremental Aggregation": "YES"}, flow.element)
    flow.instance("s", "Session")
    job.runs(export)
    for name, content in {"SrcFiles/src": "1,1\n", "SrcFiles/keys": "1\n", "LkpFiles/KNOWN": "",
                          "LkpFiles/NAMES": "1,one\n"}.items():
        job.put(f"{name}.dat", content)
    job.succeed()
    job.put("SrcFiles/src.dat", "1,1\n2,1\n3,2\n")
    job.put("LkpFiles/NAMES.dat", "1,not the cached name\n")
    job.expected = texts(sums=[(1, 3, 2), (2, 3, 3)], seen=[(1, 0), (2, 1)], numbered=[("one", 2)])
    job.follows = {**{name: "variables" for name in job.parts() if "/" in name}, "TgtFiles/numbered.out": "sequences"}


@listed
def appends(job):
    """With compression, and footers, whose command runs when the rows are in place."""
    export = Export()
    source = export.source("src", "n integer")
    for name in ("added", "zipped", "footed", "added_footed"):
        export.target(name, source)
    session = Session(export)
    adding, footer = {"Append if Exists": "YES"}, {"Footer Command": "echo end"}
    zipping = {"Compression By Name": "YES"}
    session.connect("src", "File Reader", {**zipping, "Source filename": "src.dat.gz"})
    session.connect("added", "File Writer", adding)
    session.connect("zipped", "File Writer", {**adding, **zipping, "Output filename": "zipped.gz"})
    session.connect("footed", "File Writer", footer)
    session.connect("added_footed", "File Writer", {**adding, **footer})
    job.runs(export)
    job.put("SrcFiles/src.dat.gz", gzip.compress(b"0\n"))
    job.succeed()
    job.put("SrcFiles/src.dat.gz", gzip.compress(b"11\n22\n"))
    job.expected = texts(added=[(0,), (11,), (22,)], footed=[(11,), (22,), ("end",)],
                         added_footed=[(0,), ("end",), (11,), (22,), ("end",)])


@listed
def partitions(job):
    export = Export()
    export.target("out", export.source("src", "n integer"))
    session = Session(export)
    session.divide("SQ_src", 2)
    session.divide("out", 2, "ROUND-ROBIN")
    session.connect("out", "File Writer", {"Merge Type": "Sequential Merge", "Merge File Name": "all.out"})
    job.runs(export)
    job.put("SrcFiles/src.dat", "1\n2\n3\n")
    job.expected = texts(out=[(1,), (3,)], out2=[(2,)], all=[(1,), (3,), (2,)])
    old_targets(job)


@listed
def file_per_transaction(job):
    export = Export()
    named = export.expression("EXP", export.source("src", "n integer"), output("FileName string(20)", "n || '.out'"))
    export.target("out", controlled(export, named, "TC_COMMIT_BEFORE"),
                  [Port("FileName string(20)", ISFILENAMEFIELD="YES"), *parse("n integer")])
    Session(export).connect("src", "File Reader", {"Input Type": "Command", "Command": "seq 2"})
    job.runs(export)
    job.expected = {"TgtFiles/1.out": b"1\n", "TgtFiles/2.out": b"2\n"}
    job.put("TgtFiles/1.out", "old\n")


@listed
def cobol(job):
    export = Export()
    records = cobol_source(export, [Item("name", "X(2)"), Item("pay", "S9(3)", "COMP-3")], {"CODEPAGE": "IBM037"})
    sequential_target(export, records, "name CHAR(2), pay UZONED(3)", {"Disp": "MOD"})
    job.runs(export)
    job.put("SrcFiles/src.dat", "al".encode("cp037") + packed(12, 3) + "bo".encode("cp037") + packed(345, 3))
    job.expected = {"TgtFiles/out.out": b"old\nal012\nbo345\n"}
    old_targets(job)


@listed
def xml(job):
    views = [("orders", "shop/order", ["XPK_order", "id integer = ./@id"]),
             ("items", "shop/order/item", ["FK_order > XPK_order", "sku = ."])]
    export = Export()
    generated = xml_generator(export, xml_source(export, views, settings={"Restart": "YES"}), views)
    xml_target(export, xml_parser(export, generated.only(DataInput="DataOutput"), views), views)
    job.runs(export)
    job.put("SrcFiles/src.dat", '<shop><order id="7"><item>a&amp;</item><item>b</item></order></shop>')
    job.expected = {"TgtFiles/out.out": b'<?xml version="1.0" encoding="UTF-8"?>\n<shop>\n<order id="7">\n'
                                        b'<item>a&amp;</item>\n<item>b</item>\n</order>\n</shop>\n'}
    old_targets(job)


def on_database(job, database, has_procedures=True):
    """Reads a table, looks one up, queries one, calls a function and adds to a table, which refuses one row."""
    database.execute("CREATE TABLE pets (id integer, kind integer); INSERT INTO pets VALUES (1, 1), (2, 2), (3, 3);"
                     "CREATE TABLE kinds (k integer, name varchar(20)); INSERT INTO kinds VALUES (1, 'a'), (3, 'c');"
                     "CREATE TABLE items (id integer, name varchar(20) NOT NULL, total integer);")
    export = TableExport()
    found = export.table_lookup("kinds", export.table("pets", "id integer, kind integer", Number_Of_Sorted_Ports=1),
                                "k integer, name string(20)", "k = kind")
    query = export.transformation("Custom Transformation", "SQL", parse("id integer", PORTTYPE="INPUT") + parse(
        "twice integer", PORTTYPE="OUTPUT"), {"Is Active": "NO"}, found, TEMPLATENAME="SQL Transform")
    add(query.element, "METADATAEXTENSION", NAME="SQL_Query", VALUE="SELECT 2 * id FROM pets WHERE id = ?id?")
    total = query.only(total="twice")
    if has_procedures:
        database.execute("CREATE FUNCTION same(n integer) RETURNS integer RETURN n;")
        ports = [Port("total integer", PORTTYPE="RETURN/OUTPUT"), Port("twice integer", PORTTYPE="INPUT")]
        total = export.transformation("Stored Procedure", "same", ports, inputs=query)
    table(export, "items", [found.only("id", "name"), total], "id integer, name string(20), total integer", keys=())
    job.runs(export, "--connection", f"*={database.url}")


@listed
def sqlite(job):
    on_database(job, SQLiteDatabase(job.root / "shop.db"), has_procedures=False)
    job.queries = {"items": ("shop.db", "SELECT * FROM items")}
    job.expected = {"items": [(1, "a", 2), (3, "c", 6)]}


def on_server(job, database, lock):
    """The lock waits for the server to end the transaction of a client that is gone."""
    job.when_done(database.drop)
    on_database(job, database)
    job.server = lambda: {"items": database.server.client(database.name, lock).split()}
    job.reset_server = lambda: database.execute("DELETE FROM items")
    job.expected = {"items": ["1a2", "3c6"]}


@listed
def postgresql(job):
    on_server(job, PostgreSQLDatabase(job.fixture("postgresql_server"), "postgresql"),
              "BEGIN; LOCK items; COPY (SELECT concat(id, name, total) FROM items ORDER BY 1) TO STDOUT; COMMIT")


@listed
def odbc(job):
    on_server(job, MariaDBDatabase(job.fixture("mariadb_server")),
              "LOCK TABLES items WRITE; SELECT concat(id, name, total) FROM items ORDER BY 1")


@listed
def hdfs(job):
    lake = WebHdfs()
    lake.handle_error = lambda *connection: None
    job.when_done(lake.server_close)
    job.when_done(lake.shutdown)
    start = {"/in.csv": b"id\n1\n2\n", "/out.csv": b"old\n"}
    steps = [{"read": "hdfs://lake/in.csv", "columns": {"id": "integer"}},
             {"write": "hdfs://lake/out.csv", "mode": "append"}]
    job.runs(job.put("job.yaml", json.dumps({"steps": steps})), "--connection", f"lake=webhdfs://{lake.host}?retries=0")
    job.settle_server = lake.settle
    job.server = lambda: {"out": lake.files["/out.csv"]}
    job.reset_server = lambda: setattr(lake, "files", dict(start))
    job.more_litter = lambda: [name for name in lake.files if name not in start]
    job.expected = {"out": b"old\n1\n2\n"}


@listed
def plan_of_tables(job):
    """A masked subset, into a database that has the tables already."""
    SQLiteDatabase(job.root / "real.db").execute(SHOP + SHOP_ROWS)
    SQLiteDatabase(job.root / "test.db").execute(SHOP + "INSERT INTO people VALUES (1, 'old', NULL, NULL)")
    plan = {"source": "sqlite:real.db", "target": "sqlite:test.db", "truncate": True,
            "subset": [{"table": "people", "where": "id = 102"}],
            "mask": {"people.email": "nullify", "people.name": "key"}}
    job.arguments = ["plan", "run", job.put("plan.yaml", json.dumps(plan)), "--threads", "1"]
    job.queries = {"tables": ("test.db", "SELECT id, email FROM people UNION ALL SELECT id, city FROM orders")}
    job.more_litter = lambda: job.rows("test.db", "SELECT name FROM sqlite_master WHERE name LIKE 'penstock%'")
    job.expected = {"tables": [(102, None), (3, "Lima")]}


@listed
def plan_of_files(job):
    """A subset of files goes through a scratch database and a scratch folder."""
    job.put("in/people.csv", "id\n1\n2\n")
    plan = {"source": "csv:in", "target": "csv:TgtFiles", "tables": {"people": {"key": "id"}},
            "subset": [{"table": "people", "where": "id = 2"}]}
    job.arguments = ["plan", "run", job.put("plan.yaml", json.dumps(plan)), "--threads", "1"]
    job.expected = {"TgtFiles/people.csv": b"id\n2\n"}
    old_targets(job)


def with_hub(job):
    hub = Hub(job.work)
    hub.apply()
    hub.publish(1)
    hub("consume")
    return hub


@listed
def hub_publish(job):
    with_hub(job)
    job.put("orders.csv", "ID,AMOUNT\n2,1\n3,1\n")
    job.arguments = ["hub", "publish", "shop", "--threads", "1"]
    complete = "DIH__PUBLICATION_INSTANCE_ID IN (SELECT id FROM penstock_hub_events WHERE event_status = 'Complete')"
    job.queries = {"published": ("hub.db", f"SELECT ID FROM ORDERS WHERE {complete} ORDER BY 1")}
    job.expected = {"published": [(1,), (2,), (3,)]}


@listed
def hub_consume(job):
    with_hub(job).publish(2, 3)
    job.arguments = ["hub", "consume", "billing", "--threads", "1"]
    job.queries = {"billed": ("billing.db", "SELECT ID FROM ORDERS ORDER BY 1")}
    job.expected = {"billed": [(1,), (2,), (3,)]}
