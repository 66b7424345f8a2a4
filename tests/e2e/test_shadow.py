"""run --shadow: the real root and the real database stay as they are, and later work sees what the shadow wrote."""
import json
import sqlite3
from contextlib import closing

import pytest

from exports import Export, output, parse
from harness import penstock
from servers import MariaDBDatabase, SQLiteDatabase, only_on
from sessions import Session
from table_targets import DELETE, FIELDS, INSERT, UPDATE, changing, loading, table
from tables import TableExport
from test_sql_transformation import querying
from workflows import Flow, copying_export

TABLES = """
    CREATE TABLE items (id integer PRIMARY KEY, name varchar(20) NOT NULL UNIQUE, note varchar(20) DEFAULT 'none');
    INSERT INTO items VALUES (1, 'one', 'old'), (2, 'two', NULL);
    CREATE TABLE prices (id integer, price decimal(8,2));
    INSERT INTO prices VALUES (1, 1.25), (3, 3.75);"""
BUMP = {
    "postgresql": "CREATE FUNCTION bump() RETURNS integer LANGUAGE sql AS "
                  "$$ UPDATE prices SET price = 0; SELECT 1 $$; CREATE VIEW bumping AS SELECT bump() AS n;",
    "mariadb": "\nDELIMITER //\n"
               "CREATE FUNCTION bump() RETURNS integer BEGIN UPDATE prices SET price = 0; RETURN 1; END //",
}
on_sqlite = only_on("sqlite")
on_servers = only_on("postgresql", "odbc-postgresql", "odbc-mariadb")


def snapshot(folder):
    return {str(path): (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns)
            for path in [folder, *folder.rglob("*")]}


class Shadow:
    """Each run demands that nothing real has changed."""

    def __init__(self, work):
        self.work = work
        self.folder = work.folder / "shadow"
        self.outside = work.folder / "outside"
        self.outside.mkdir()

    def real(self):
        files = [each.path.read_bytes() for each in self.work.databases if each.kind == "sqlite"]
        return snapshot(self.work.root), snapshot(self.outside), files, [d.contents() for d in self.work.databases]

    def run(self, export, *flags, code=0, sets=(), **inputs):
        for name, content in inputs.items():
            self.work.put(f"SrcFiles/{name}.dat", content)
        connections = [f"--connection=*={each.url}" for each in self.work.databases]
        path = self.work.save(getattr(export, "export", export))
        before = self.real()
        done = penstock("run", path, "--shadow", self.folder, "--json", *connections, *flags,
                        *(f"--set={setting}" for setting in sets), cwd=self.work.root)
        assert done.returncode == code, done.stderr
        assert self.real() == before
        self.report = json.loads(done.stdout or "{}")
        return done.stderr

    def refuses(self, export, *flags, **options):
        messages = self.run(export, *flags, code=2, **options)
        assert not (self.folder / "SessLogs").exists()
        return messages

    def text(self, name):
        return (self.folder / name).read_text()

    def select(self, query, fields=FIELDS, **options):
        self.run(selecting(query, fields), **options)
        return self.text("TgtFiles/out.out").splitlines()


def selecting(query, fields=FIELDS):
    export = TableExport()
    export.target("out", export.table("items", fields, Sql_Query=query))
    return export


@pytest.fixture
def shadow(work):
    return Shadow(work)


@pytest.fixture
def tables(shadow, database):
    database.execute(TABLES)
    return shadow


def test_files_logs_and_rejects_go_to_the_shadow(shadow, work):
    work.put("TgtFiles/out.out", "real\n")
    shadow.run(copying_export(), src="1\n2\n")
    assert shadow.text("TgtFiles/out.out") == "1\n2\n"
    assert "Load complete" in shadow.text("SessLogs/m_test.log")
    shadow.run(copying_export(), sets=[f"Output file directory={shadow.outside}/../outside",
                                       f"Session Log File directory={shadow.outside}"])
    assert shadow.text(f"Elsewhere{shadow.outside}/out.out") == "1\n2\n"
    shadow.run(copying_export(), "--target-dir", shadow.outside, src="3\n")
    assert shadow.text(f"Elsewhere{shadow.outside}/out.out") == "3\n"


def test_an_append_starts_from_the_real_file_once(shadow, work):
    work.put("TgtFiles/out.out", "0\n")
    for _ in range(2):
        shadow.run(copying_export(), sets=["Append if Exists=YES"], src="1\n")
    assert shadow.text("TgtFiles/out.out") == "0\n1\n1\n"


@pytest.mark.parametrize("settings", [
    {"Source file directory": "$PMTargetFileDir", "Source filename": "first.out"},
    {"Source filename": "list", "Source filetype": "Indirect"},
    {"Source file directory": "$PMRootDir/linked", "Source filename": "first.out"},
])
def test_a_later_session_reads_the_shadowed_file(shadow, work, settings):
    work.put("TgtFiles/first.out", "99\n")
    work.put("SrcFiles/list", "../TgtFiles/first.out\n")
    (work.root / "linked").symlink_to("TgtFiles")
    flow = Flow()
    flow.session("first")
    flow.session("second").connect("src", "File Reader", settings)
    shadow.run(flow, src="1\n2\n")
    assert shadow.text("TgtFiles/second.out") == "1\n2\n"


def test_the_folder_must_be_its_own(shadow, work):
    work.put("TgtFiles/out.out", "real\n")
    shadow.folder.mkdir()
    (shadow.folder / "TgtFiles").symlink_to(work.root / "TgtFiles")
    assert "a link leads" in shadow.refuses(copying_export(), src="1\n")
    shadow.folder = work.folder
    assert "holds the root" in shadow.refuses(copying_export())


def numbering(sequence="SEQ"):
    export = Export()
    export.target("out", [export.source("src", "id integer"), export.sequence(sequence).only(key="NEXTVAL")])
    return export


def test_state_follows_the_real_one_until_the_shadow_moves_it(shadow, work):
    for sequence in "SEQ", "LATER":
        work.put("SrcFiles/src.dat", "7\n")
        assert work.run_once(numbering(sequence)).text("out") == "7,1\n"
    shadow.run(numbering())
    assert shadow.text("TgtFiles/out.out") == "7,2\n"
    for sequence in "SEQ", "SEQ", "LATER":
        work.run_once(numbering(sequence))
    for sequence in "SEQ", "LATER":
        shadow.run(numbering(sequence))
        assert shadow.text("TgtFiles/out.out") == "7,3\n"
    assert len(penstock("runs", "--json", "--root", shadow.folder).stdout.splitlines()) == 3


def test_a_persistent_cache_is_read_from_the_root_and_saved_in_the_shadow(shadow, work):
    export = Export()
    export.target("out", export.lookup("names", export.source("src", "n integer"), FIELDS, "id = n",
                                       settings={"Lookup cache persistent": "YES"}).only("name"))
    work.put("SrcFiles/src.dat", "1\n")
    work.put("LkpFiles/names.dat", "1,cached\n")
    work.run_once(export)
    work.put("LkpFiles/names.dat", "1,fresh\n")
    for sets, expected in ([], "cached\n"), (["Re-cache from lookup source=YES"], "fresh\n"), ([], "fresh\n"):
        shadow.run(export, sets=sets)
        assert shadow.text("TgtFiles/out.out") == expected


def test_only_allowed_commands_run_and_mail_and_watched_files_stay(shadow, work):
    work.put("penstock.yaml", "shadow:\n  commands: ['cp $PMTargetFileDir/*']\n")
    work.put("ready", "")
    flow = Flow()
    flow.task("wait", "Event Wait", {"Filewatch name": "$PMRootDir/ready", "Delete Filewatch file": "YES"})
    flow.session("load")
    flow.command("tidy", "rm $PMSourceFileDir/src.dat", "cp $PMTargetFileDir/load.out $PMTempDir/kept")
    flow.task("tell", "Email", {"Email User Name": "ops@example.com", "Email Subject": "Done", "Email Text": "Hello"})
    assert "--shadow leaves out the command [rm " in shadow.run(flow, src="1\n")
    assert shadow.text("Temp/kept") == "1\n"
    assert shadow.text("Mail/1.tell.txt") == "To: ops@example.com\nSubject: Done\n\nHello\n"


def test_the_command_of_a_source_must_be_allowed(shadow, work):
    sets = ["src.Input Type=Command", "src.Command=cat SrcFiles/src.dat"]
    assert "src: --shadow cannot isolate its command [cat" in shadow.refuses(copying_export(), sets=sets, src="5\n")
    work.put("penstock.yaml", "shadow:\n  commands: [cat *]\n")
    shadow.run(copying_export(), sets=sets)
    assert shadow.text("TgtFiles/out.out") == "5\n"


def test_a_copy_has_the_rows_keys_and_defaults_and_later_runs_read_it(tables, database):
    rows = [(INSERT, 3, "three"), (INSERT, 1, "same key"), (INSERT, 4, "one"), (INSERT, 5, None), (UPDATE, 1, "uno"),
            (DELETE, 2, "")]
    tables.run(changing(), src=rows)
    assert tables.report["sessions"][0]["rows_rejected"] == 3
    assert len(tables.text("BadFiles/items.bad").splitlines()) == 3
    assert tables.select("", f"{FIELDS}, note string") == ["1,uno,old", "3,three,none"]

    owner = {"sqlite": "dbo", "postgresql": "public"}.get(database.vendor) or database.name
    joined = f"SELECT i.id, {owner}.prices.price FROM {owner}.ITEMS i, {owner}.prices WHERE i.id = prices.id ORDER BY 1"
    assert tables.select(joined) == ["1,1.25", "3,3.75"]
    database.execute("UPDATE prices SET price = 9.75 WHERE id = 3")
    assert tables.select(joined) == ["1,1.25", "3,9.75"]


@pytest.mark.parametrize("cached", ["YES", "NO"])
@only_on("sqlite", "postgresql")
def test_a_lookup_on_the_target_sees_what_earlier_shadow_runs_loaded(tables, cached):
    export = TableExport()
    source = export.source("src", "new_id integer, new_name string(20)")
    found = export.table_lookup("items_", source, "id integer", "id = new_id", Lookup_table_name="items",
                                Lookup_caching_enabled=cached)
    table(export, "items", export.filter("NEW", found, "ISNULL(id)").only(id="new_id", name="new_name"))
    for written in 1, 0:
        tables.run(export, src="1,again\n3,three\n")
        assert [tables.report["sessions"][0][f"rows_{kind}"] for kind in ("written", "rejected")] == [written, 0]


def test_truncation_and_scripts_change_only_copies(tables):
    tables.run(loading(), src="3,three\n", sets=[
        "Truncate target table option=YES", "items.Pre SQL=DROP TABLE IF EXISTS log; CREATE TABLE log (n integer)",
        "items.Post SQL=INSERT INTO log SELECT id FROM items; UPDATE prices SET price = 7 WHERE id IN "
        "(SELECT n FROM log); CREATE INDEX by_n ON log (n); COMMIT"])
    assert tables.select("SELECT id, name FROM items") == ["3,three"]
    assert tables.select("SELECT id, price FROM prices ORDER BY id") == ["1,1.25", "3,7"]


def test_a_view_over_a_copy_shows_the_copy(tables, database):
    database.execute("CREATE VIEW priced AS SELECT items.id, name FROM items JOIN prices ON prices.id = items.id;"
                     "CREATE VIEW outermost AS SELECT id, name FROM priced")
    tables.run(loading(), src="3,three\n")
    assert tables.select("SELECT id, name FROM outermost ORDER BY id") == ["1,one", "3,three"]
    assert "it changes the view priced" in tables.run(loading(), sets=["Target Table Name=priced"], code=2)


@only_on("sqlite", "postgresql")
def test_sql_transformations_environment_sql_and_error_tables_use_copies(tables, database, work):
    work.put("penstock.yaml", f"connections:\n  '*':\n    url: '{database.url}'\n"
                              "    connection_sql: UPDATE prices SET price = 5\n")
    tables.run(querying("DELETE FROM items WHERE name = ?who?", "SQLError string", Auto_Commit="FALSE"),
               f"--connection=$Target={database.url}", src="one\n")
    assert tables.select("") == ["2,two"]
    before = tables.real()
    done = penstock("run", work.save(loading()), "--shadow", tables.folder, "--set=Error Log Type=Relational Database",
                    "--set=Error Log DB Connection=DW", "--root", work.root)
    assert done.returncode == 0 and tables.real() == before, done.stderr
    assert tables.select("SELECT id, price FROM prices ORDER BY id") == ["1,5", "3,5"]
    assert tables.select("SELECT count(*), 'x' FROM PMERR_MSG") == ["1,x"]


@on_sqlite
@pytest.mark.parametrize("sql, reason", [
    ("CALL tidy()", "its text does not show"),
    ("BEGIN tidy\\; END", "its text does not show"),
    ("SET default_transaction_read_only = off", "its text does not show"),
    ("PRAGMA user_version = 4", "its text does not show"),
    ("SELECT 1 EXEC tidy", "it has EXEC"),
    ("SELECT 1\\; DELETE FROM items", "several statements"),
    ("SELECT keys.NEXTVAL FROM dual", "it has NEXTVAL"),
    ("SELECT id FROM items FOR UPDATE", "it locks rows"),
    ("DELETE FROM items@far", "database link"),
])
def test_what_cannot_be_isolated_is_refused_before_any_session_runs(tables, sql, reason):
    flow = Flow(loading())
    for name, script in ("first", ""), ("second", sql):
        Session(flow.export, name, parent=flow.element).connect("items", "Relational Writer", {"Post SQL": script})
        flow.instance(name, "Session")
    messages = tables.refuses(flow, src="3,three\n")
    assert "second" in messages and "items: Post SQL: --shadow cannot isolate" in messages and reason in messages


@on_servers
def test_functions_that_write_are_refused_and_the_connection_is_read_only(tables, database, work):
    database.execute(BUMP[database.vendor])
    assert "the function bump may change data" in tables.refuses(selecting("SELECT bump(), name FROM items"))
    export = Export()
    export.transformation("Stored Procedure", "bump", parse("RETURN_VALUE integer", PORTTYPE="RETURN/OUTPUT"))
    export.target("out", export.expression("EXP", export.source("src", "n integer"),
                                           output("bumped integer", ":SP.bump(PROC_RESULT)")))
    assert "cannot isolate the procedure bump" in tables.refuses(export, src="1\n")
    work.put("penstock.yaml", "shadow: {procedures: {bump: skip}}")
    tables.run(export)
    assert tables.text("TgtFiles/out.out") == "1,\n"
    work.put("penstock.yaml", "shadow: {procedures: {bump: read}}")
    assert "25006" in tables.run(export, code=1)


@only_on("postgresql")
def test_the_copy_of_a_server_table_treats_values_as_the_server_does(tables, database):
    database.execute("CREATE TABLE rich (id serial PRIMARY KEY, day date, code varchar(3), amount numeric(6,1),"
                     "done boolean DEFAULT false, picture bytea);"
                     "INSERT INTO rich VALUES (7, '2020-01-02', 'abc', 1.5, true, '\\x00ff');"
                     "CREATE SCHEMA other; CREATE TABLE other.rich AS SELECT 42 AS id")
    export = Export()
    fields = "day date, code string(9), amount decimal(9,3)"
    table(export, "rich", export.source("src", fields), fields)
    tables.run(export, sets=["rich.Post SQL=UPDATE other.rich SET id = id + 1"],
               src="03/04/2021 10:11:12,xy,2.26\n03/04/2021 10:11:12,long,1\n")
    with closing(sqlite3.connect(tables.folder / "Databases/Target.db")) as copies:
        assert copies.execute("SELECT * FROM rich").fetchall() == [
            (7, "2020-01-02 00:00:00", "abc", 1.5, 1, b"\0\xff"), (8, "2021-03-04 00:00:00", "xy", 2.3, 0, None)]
    assert tables.select("SELECT rich.id, 'x' FROM other.rich") == ["43,x"]


@pytest.fixture
def store(database, work):
    """An empty database of the same kind."""
    if database.vendor == "sqlite":
        yield SQLiteDatabase(work.folder / "store.db")
        return
    if database.vendor == "mariadb":
        other = MariaDBDatabase(database.server)
    else:
        database.execute("DROP DATABASE IF EXISTS copies; CREATE DATABASE copies")
        other = type(database)(database.server, database.kind)
        other.name = "copies"
        other.url = database.url.replace("=postgres;", "=copies;").replace(f"{database.server.port}/postgres",
                                                                           f"{database.server.port}/copies")
    yield other
    other.drop()


def test_a_named_connection_takes_the_copies(tables, database, store, work):
    work.put("penstock.yaml", "shadow: {connections: {'*': COPIES}}")
    assert "leads to the real database" in tables.refuses(loading(), f"--connection=COPIES={database.url}", src="3,a\n")
    flag = f"--connection=COPIES={store.url}"
    owner = {"sqlite": "main", "postgresql": "public"}.get(database.vendor) or database.name
    tables.run(loading(), flag, src="3,three\n1,again\n", sets=[
        f"Table Name Prefix={owner}",
        f"items.Post SQL=DELETE FROM {owner}.prices WHERE id IN (SELECT max(id) FROM items)"])
    assert store.rows("SELECT * FROM items ORDER BY 1") == [("1", "one", "old"), ("2", "two", None),
                                                            ("3", "three", "none")]
    assert store.rows("SELECT * FROM prices") == [("1", "1.25")]
    tables.folder = work.folder / "another"
    assert "has a table items that this shadow did not make" in tables.refuses(loading(), flag)


@only_on("postgresql")
def test_sql_that_sqlite_cannot_run_needs_a_named_connection(tables, store, work):
    query = "WITH gone AS (DELETE FROM items WHERE id = 1 RETURNING id, name) SELECT id, name::text FROM gone"
    assert "name an empty PostgreSQL database" in tables.refuses(selecting(query))
    assert tables.select("SELECT id, name::text FROM items WHERE id = 2") == ["2,two"]
    work.put("penstock.yaml", f"shadow: {{connections: {{DB: '{store.url}'}}}}")
    assert tables.select(query) == ["1,one"]
    assert tables.select("") == ["2,two"]


@only_on("postgresql")
def test_a_copy_on_postgresql_keeps_counters_formulas_checks_and_types(tables, database, store, work):
    database.execute("CREATE TYPE mood AS ENUM ('a', 'b'); CREATE TABLE \"Rich\" (n serial PRIMARY KEY, id integer "
                     "CHECK (id > 0), twice integer GENERATED ALWAYS AS (2 * id) STORED, m mood DEFAULT 'b');"
                     "INSERT INTO \"Rich\" (id) VALUES (5)")
    work.put("penstock.yaml", f"shadow: {{connections: {{'*': '{store.url}'}}}}")
    tables.run(loading(fields="id integer"), src="6,a\n-1,b\n", sets=['Target Table Name="Rich"'])
    assert store.rows('SELECT n > 1, id, twice, m FROM "Rich" ORDER BY n') == [("f", "5", "10", "b"),
                                                                               ("t", "6", "12", "b")]


@only_on("sqlite", "postgresql")
def test_a_shadow_run_resumes_from_its_own_checkpoints(tables):
    export = Export()
    source = export.filter("FIL", export.source("src", FIELDS), "IIF(id = $$STOP, ABORT('stop'), 1)")
    export.parameter("$$STOP integer", "5")
    table(export, "items", source)
    sets = ["Recovery Strategy=Resume from last checkpoint", "Commit Interval=1"]
    tables.run(export, sets=sets, src="3,c\n4,d\n5,e\n", code=1)
    assert "stop" in tables.run(export, "--recover", sets=sets, code=1)
    assert tables.report["sessions"][0]["rows_rejected"] == 0
    assert sorted(tables.select("")) == ["1,one", "2,two", "3,c", "4,d"]


def test_a_sqlite_file_that_the_job_would_make_is_not_made(shadow):
    flag = f"--connection=*=sqlite:{shadow.outside}/new.db"
    shadow.run(loading(), flag, sets=["items.Pre SQL=CREATE TABLE items (id, name)"], src="1,a\n")
    shadow.run(selecting(""), flag)
    assert shadow.text("TgtFiles/out.out") == "1,a\n"


@on_sqlite
def test_a_ledger_of_a_later_format_is_refused(tables):
    (tables.folder / "Databases").mkdir(parents=True)
    (tables.folder / "Databases/tables.tsv").write_text("Penstock shadow tables, format 2\n")
    assert "from a later Penstock" in tables.refuses(loading(), src="3,three\n")


def test_a_rehearsal_reads_no_script_outside_its_folder(work):
    script = work.put("outside.sql", "SELECT marker FROM nowhere")
    export = querying("", "ScriptResult string, ScriptError string(400)", SQL_Mode="1",
                      before=[output("ScriptName string(300)", f"'{script}'")])
    done = penstock("rehearse", work.save(export), "--json", "--keep", work.folder / "kept")
    seen = done.stdout + "".join(path.read_text(errors="replace") for path in (work.folder / "kept").rglob("*.log"))
    assert f"Elsewhere{script}" in seen and "nowhere" not in seen
