"""What a plan makes of a database: faithful copies, settings, failures and masking in place."""
import re
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from harness import PENSTOCK
from plans import SHOP, SHOP_ROWS, counts, environment
from servers import MariaDBDatabase, only_on

VENDORS = pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
TYPES = r"""
    CREATE SCHEMA "Other Side";
    CREATE TYPE mood AS ENUM ('sad', 'it''s ok');
    CREATE TYPE pair AS (a integer, b mood);
    CREATE DOMAIN year AS integer CHECK (VALUE > 1900);
    CREATE FUNCTION twice(integer) RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT $1 * 2';
    CREATE TABLE "All Types" (id serial PRIMARY KEY, "Wide" numeric, exact numeric(38,10), f float8, r real, b bytea,
        z timestamptz, t timestamp, d date, i interval, words text[], m mood, p pair, y year, v tsvector, j json,
        jb jsonb, u uuid, ok boolean, "select" text COLLATE "C", c char(3), big bigint,
        doubled integer GENERATED ALWAYS AS (twice(y)) STORED, CHECK (id < 100));
    CREATE UNIQUE INDEX lower_text ON "All Types" (lower("select")) WHERE id > 0;
    CREATE TABLE "Other Side".child (id bigint GENERATED ALWAYS AS IDENTITY (INCREMENT 5) PRIMARY KEY,
        parent integer REFERENCES "All Types" ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED, m mood DEFAULT 'sad');
    INSERT INTO "All Types" VALUES
        (7, 123456789012345678901234567890123456789012.50, 0.0000000001, 0.1::float8 + 0.2, 1.1, '\x00ff5c0a',
         '2024-03-31 02:30:00.123456+05:30', '0044-03-15 12:00 BC', 'infinity', '1 year -2 days 03:04',
         '{"a,b",NULL,""}',
         'it''s ok', '(1,sad)', 1999, 'a:1 fat:2', '{"a":  1, "a": 2}', '[1.10]', gen_random_uuid(), true,
         E'tab\t\\N\n"é😀', 'a', -9223372036854775808),
        (8, 'NaN', 0, 'NaN', '-Infinity', '', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, '', 'null',
         NULL, NULL, false,
         '', NULL, NULL);
    INSERT INTO "Other Side".child (parent) VALUES (7), (8);
"""
LOOSE = """
    CREATE TABLE loose (id INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER, t TEXT, r REAL, any, "a b" NUMERIC(5,1),
                        next AS (id + 1));
    INSERT INTO loose VALUES (5, 'abc', x'00ff', 0.1 + 0.2, 1.0, 1.2345), (6, 1.5, '', 9e999, '1', 9007199254740993),
        (7, NULL, CAST(x'ff' AS TEXT), 'x', x'', NULL), (8, x'31', 'a' || char(0) || 'b', 5e-324, 1, '');
"""


def test_postgresql_to_postgresql_keeps_every_type_and_definition(plans):
    source, target = plans.database("postgresql", TYPES), plans.database("postgresql")
    plans.run(source=source, target=target)
    assert target.contents() == source.contents()
    assert target.definitions() == source.definitions()
    plans.run("truncate: true", source=source, target=target)
    assert target.contents() == source.contents()
    assert target.rows("""SELECT nextval('"All Types_id_seq"'), nextval('"Other Side".child_id_seq')""") == [
        ("9", "11")]


def test_postgresql_to_sqlite_loses_no_digit(plans):
    source, target = plans.database("postgresql", TYPES), plans.database("sqlite")
    assert "All Types is made in SQLite without" in plans.run(source=source, target=target).stderr
    with closing(sqlite3.connect(target.path)) as connection:
        rows = connection.execute('SELECT "Wide", exact, f, r, b, d, ok, "select", big, doubled FROM "All Types"')
        assert list(rows) == [
            ("123456789012345678901234567890123456789012.50", "0.0000000001", 0.1 + 0.2, 1.1, b"\0\xff\\\n", "infinity",
             1, 'tab\t\\N\n"é😀', -2 ** 63, 3998),
            ("NaN", "0.0000000000", "NaN", float("-inf"), b"", None, 0, "", None, None)]
    assert target.rows("SELECT parent, m FROM Other_Side_child") == [("7", "sad"), ("8", "sad")]


def test_sqlite_to_sqlite_keeps_each_value_with_its_own_type(plans):
    source, target = plans.database("sqlite", LOOSE), plans.database("sqlite")
    query = "SELECT " + ", ".join(f"typeof({name}), hex(quote({name})), hex({name})"
                                  for name in ["id", "n", "t", "r", "any", '"a b"', "next"]) + " FROM loose"
    for plan in ["", "truncate: true"]:
        plans.run(plan, source=source, target=target)
        assert target.rows(query) == source.rows(query)
    assert target.rows("SELECT * FROM sqlite_sequence") == [("loose", "8")]


@only_on("postgresql", "odbc-postgresql", "odbc-mariadb")
def test_sqlite_to_a_server_and_on(plans, database):
    source = plans.database("sqlite", SHOP + SHOP_ROWS + """
        CREATE TABLE misc (x REAL, b BLOB, day DATE, at DATETIME DEFAULT CURRENT_TIMESTAMP, t TEXT DEFAULT 'a''b');
        INSERT INTO misc VALUES (0.1 + 0.2, x'00ff', '2024-02-29', '2024-02-29 10:20:30', ''),
            (NULL, NULL, NULL, NULL, 'é😀')""")
    plans.run(source=source, target=database)
    plans.run("truncate: true", source=source, target=database)
    with pytest.raises(AssertionError, match="foreign key"):
        database.execute("INSERT INTO orders (id, person) VALUES (9, 999)")
    back = plans.database("sqlite")
    plans.run(source=database, target=back)
    query = "SELECT x, b, day, substr(at, 1, 19), t FROM misc"
    assert back.rows(query) == source.rows(query) and back.contents()['"orders"'] == source.contents()['"orders"']
    database.execute("INSERT INTO people (name) VALUES ('next'); INSERT INTO misc (x) VALUES (1)")
    assert database.rows("SELECT id FROM people WHERE name = 'next'") == [("104",)]
    assert database.rows("SELECT t FROM misc WHERE x = 1 AND at IS NOT NULL") == [("a'b",)]


@only_on("odbc-mariadb")
def test_mariadb_to_mariadb_and_in_place(plans, database):
    database.execute(SHOP + SHOP_ROWS + """CREATE TABLE misc (id bigint unsigned AUTO_INCREMENT PRIMARY KEY,
        kind enum('a', 'b') DEFAULT 'b', n int CHECK (n > 0), twice int AS (n * 2) STORED, f float);
        INSERT INTO misc (id, n, f) VALUES (18446744073709551614, 2, 16777215)""")
    target = MariaDBDatabase(database.server)
    plans.run(f"target_jdbc_connection: {target.url}", source=database, target=target)
    assert target.contents() == database.contents()
    plans.run("in_place: true\nmask: {people.id: key, orders.city: nullify, misc.kind: {rule: constant, value: a}}",
              source=target)
    assert target.rows("SELECT name, orders.city FROM people JOIN orders ON people.id = person AND person > 103 "
                       "ORDER BY orders.id") == [("Quintessa", None), ("Quintessa", None), ("Zebulon", None)]
    assert target.rows("SELECT kind, twice, f + 0e0 FROM misc") == [("a", "4", "16777215")]
    assert len(target.contents()) == 3
    target.drop()


def keywords(database):
    """MariaDB and PostgreSQL list theirs. SQLite's are nearly all PostgreSQL's too."""
    listing = "information_schema.keywords" if database.vendor == "mariadb" else "pg_get_keywords()"
    return sorted({word.lower() for word, in database.rows(f"SELECT word FROM {listing}")
                   if word and word.isidentifier()})


@only_on("postgresql", "odbc-mariadb")
def test_a_column_may_be_named_after_any_keyword(plans, database):
    words = keywords(database)
    columns = ", ".join(f'"{word}" INTEGER' for word in words)
    row = tuple(str(number) for number in range(len(words)))
    source = plans.database("sqlite", f'CREATE TABLE "if" ({columns}); INSERT INTO "if" VALUES ({", ".join(row)})')
    back = plans.database("sqlite")
    plans.run(source=source, target=database)
    plans.run(source=database, target=back)
    assert len(words) > 400 and back.rows('SELECT * FROM "if"') == [row]


@VENDORS
@pytest.mark.parametrize("work_tables", ["true", "false"])
def test_update_strategies(plans, vendor, work_tables):
    source = plans.database("sqlite", SHOP + SHOP_ROWS)
    target = plans.database(vendor, SHOP + "INSERT INTO people VALUES (101, 'old', NULL, NULL), (9, 'own', NULL, NULL)")
    plan = f"work_tables: {work_tables}\ntreat_rows_as: update\ncommit_interval: 1\ncommit_type: source\n"
    plans.run(plan, source=source, target=target)
    assert target.rows("SELECT name FROM people ORDER BY id") == [("own",), ("Quintessa",)]
    plans.run(plan + "update_as: update else insert", source=source, target=target)
    assert counts(target) == {"people": 4, "orders": 3}
    done = plans.run(source=source, target=target, code=1)
    assert "people has rows already, which truncate: true would replace" in done.stderr


@VENDORS
def test_a_failure_leaves_the_target_as_it_was(plans, vendor):
    source = plans.database(vendor, SHOP + SHOP_ROWS + "CREATE TABLE extra (n integer); INSERT INTO extra VALUES (1)")
    target = plans.database(vendor, SHOP.replace("total decimal(8,2)", "total decimal(8,2) CHECK (total < 30)") +
                            "INSERT INTO people VALUES (9, 'own', NULL, NULL);"
                            "INSERT INTO orders VALUES (9, 9, NULL, 1)")
    before = target.contents()
    done = plans.run("truncate: true\ndisable_constraints: true\ncommit_interval: 1", source=source, target=target,
                     code=1)
    assert "no target has been changed" in done.stderr and "30.25" not in done.stderr
    assert target.contents() == before
    if vendor == "postgresql":
        assert target.rows("SELECT count(*) FROM pg_constraint WHERE contype = 'f'") == [("1",)]


@VENDORS
@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_emptying_a_table_leaves_those_that_refer_to_it(plans, vendor, action):
    parents = "CREATE TABLE p (id integer PRIMARY KEY); INSERT INTO p VALUES (1);"
    source = plans.database("sqlite", parents)
    target = plans.database(vendor, f"{parents} CREATE TABLE own (id integer REFERENCES p ON DELETE {action});"
                                    "INSERT INTO own VALUES (1)")
    places = {"source": source, "target": target}
    assert "change the rows of own too" in plans.refusal("truncate: true\nwork_tables: false", **places)
    plans.run("truncate: true", **places)
    plans.run("truncate: true", "--emit", "job.yaml", **places)
    done = plans.run_emitted(source, target, key=None)
    assert done.returncode == 0 and target.rows("SELECT id FROM own") == [("1",)], done.stderr


def test_without_work_tables_a_trigger_fires_only_on_request(plans):
    source = plans.database("sqlite", "CREATE TABLE t (n integer); INSERT INTO t VALUES (1), (2)")
    target = plans.database("sqlite", """CREATE TABLE t (n integer);
        CREATE TRIGGER odd BEFORE INSERT ON t WHEN new.n = 2 BEGIN SELECT RAISE(IGNORE); END""")
    assert "cannot be switched off without work" in plans.refusal("work_tables: false", source=source, target=target)
    done = plans.run("work_tables: false\ndisable_triggers: false\ndisable_indexes: true", source=source, target=target)
    assert "indexes stay on without work tables" in done.stderr and counts(target) == {"t": 1}


@only_on("odbc-mariadb")
def test_a_trigger_that_would_see_the_real_values_is_refused(plans, database):
    database.execute(SHOP + SHOP_ROWS + """CREATE TABLE audit (name varchar(20));
        CREATE TRIGGER keep_old AFTER UPDATE ON people FOR EACH ROW INSERT INTO audit VALUES (OLD.name)""")
    assert "people has a trigger" in plans.refusal("in_place: true\nmask: {people.name: key}", source=database)
    plans.run("in_place: true\nmask: {orders.city: key}", source=database)
    assert not database.rows("SELECT name FROM audit")


@only_on("postgresql", "odbc-mariadb")
def test_a_sqlite_value_that_a_server_would_change_fails(plans, database):
    table = "CREATE TABLE t (n DECIMAL(15,2), i INTEGER, day DATE, at DATETIME);"
    for column, value in [("n", 1.239), ("i", 1.5), ("day", "2020-01-02 10:00"), ("day", "01/02/2020"), ("at", "now"),
                          ("at", "2020-01-02T10:00:00+02:00")]:
        source = plans.database("sqlite", f"{table} INSERT INTO t ({column}) VALUES ('{value}')")
        done = plans.run(source=source, target=database, code=1)
        assert f"t.{column} has a value that the target's" in done.stderr and str(value) not in done.stderr
    rows = "INSERT INTO t VALUES (0.1 + 0.2, -7, '2020-01-02 00:00:00', '2020-01-02T10:11:12');"
    rows += "INSERT INTO t (n) VALUES (NULL), (1e10 + 0.1 + 0.2)"
    plans.run(source=plans.database("sqlite", table + rows), target=database)
    assert database.rows("SELECT n, i, day FROM t WHERE at = '2020-01-02 10:11:12'") == [("0.30", "-7", "2020-01-02")]
    assert database.rows("SELECT max(n), count(*) FROM t") == [("10000000000.30", "3")]


def test_a_target_that_holds_less_is_named(plans):
    source = plans.database("postgresql", "CREATE TABLE t (a numeric(9,4), b numeric, c timestamp, d integer, e date)")
    target = plans.database("postgresql", "CREATE TABLE t (a numeric(9,1), b int, c date, d numeric(9), e timestamp)")
    warnings = plans.run(source=source, target=target).stderr
    assert re.findall(r"t\.(\w) is .* may round or cut", warnings) == ["a", "b", "c"]


@pytest.mark.parametrize("clause", ["REPLACE", "IGNORE"])
def test_a_tables_conflict_clause_drops_no_row(plans, clause):
    table = f"CREATE TABLE t (id INTEGER PRIMARY KEY, code TEXT UNIQUE ON CONFLICT {clause});"
    rows = "INSERT INTO t VALUES (1, 'ab'), (2, 'ac')"
    source = plans.database("sqlite", table + rows)
    mask = "mask: {t.code: {rule: expression, expression: 'SUBSTR(value, 1, 1)', unique: true}}\n"
    for there, more in [("", ""), (table, ""), (table, "work_tables: false"),
                        (table + rows, "work_tables: false\ntreat_rows_as: update")]:
        done = plans.run(mask + more, source=source, target=plans.database("sqlite", there), code=1)
        assert "UNIQUE constraint failed: t.code" in done.stderr
    target = plans.database("sqlite")
    plans.run(mask, "--emit", "job.yaml", source=source, target=target)
    done = plans.run_emitted(source, target)
    assert done.returncode == 1 and "UNIQUE constraint failed" in done.stderr, done.stderr


def test_orphans_in_the_source_fail_and_leave_no_file(plans):
    source = plans.database("sqlite", SHOP + SHOP_ROWS + "INSERT INTO orders VALUES (4, 999, NULL, NULL)")
    target = plans.database("sqlite")
    done = plans.run(source=source, target=target, code=1)
    assert "1 row would break the foreign key of orders (person)" in done.stderr
    assert not list(plans.folder.glob(f"*{target.path.name}*"))
    plans.run("relations: [{child: orders.person, severity: off}]", source=source, target=target)
    assert counts(target) == {"people": 3, "orders": 4}


def test_schemas_scripts_and_hints(plans):
    source = plans.database("postgresql", "CREATE SCHEMA design; CREATE SCHEMA live; SET search_path = design;" + SHOP +
                            "CREATE TYPE mood AS ENUM ('ok'); ALTER TABLE people ADD m mood, ADD n serial;"
                            "SET search_path = live;" + SHOP + SHOP_ROWS +
                            "ALTER TABLE people ADD m text, ADD n serial;"
                            "CREATE TABLE public.diary (entry text)")
    plans.run("""
        imported_owner: design
        runtime_owner: live
        target_prefix: copy
        pre_sql: INSERT INTO diary VALUES ('pre'); DELETE FROM live.orders WHERE id = 3
        post_sql: INSERT INTO diary VALUES ('post')
        target_post_sql: INSERT INTO diary SELECT count(*) FROM copy.people
        tables:
          orders: {target_schema: other, target_table: sales, hint: FULL(orders), load_type: bulk}
        """, source=source, target=source)
    assert source.rows("SELECT * FROM diary") == [("pre",), ("3",), ("post",)]
    assert source.rows("SELECT name FROM other.sales JOIN copy.people p ON p.id = person") == [("Quintessa",)] * 2
    assert source.rows("SELECT nextval('copy.people_n_seq'), nextval('design.people_n_seq')") == [("4", "1")]
    assert "SELECT /*+ FULL(orders) */ id" in (plans.folder / "SessLogs/plan_plan.orders.log").read_text()


@VENDORS
def test_partitions_share_the_rows_out(plans, vendor):
    tables = {"by_place": "partitions: 3", "by_key": "partitions: 3, partition_type: key range",
              "by_bounds": "partition_key: word, partition_bounds: [w3, w6]"}
    source = plans.database(vendor, "".join(f"""
        CREATE TABLE {name} (id integer PRIMARY KEY, word text);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)
        INSERT INTO {name} SELECT i, 'w' || nullif(i % 10, 0) FROM n;""" for name in tables))
    plans.run("tables:\n" + "".join(f"  {name}: {{{text}}}\n" for name, text in tables.items()), source=source,
              target="csv:out")
    for name in tables:
        parts = [(plans.folder / f"out/{name}{number}.csv").read_text().split()[1:] for number in ["", 2, 3]]
        assert all(parts) and sorted(int(line.split(",")[0]) for part in parts for line in part) == list(range(1, 901))


MASKS = "mask: {people.id: key, people.name: last_name, people.email: email, orders.city: key}"


@VENDORS
def test_masking_in_place_gives_what_a_copy_gives(plans, vendor):
    notes = """CREATE TABLE notes (body text); INSERT INTO notes VALUES ('Zebulon'), ('Zebulon'), (NULL);
               CREATE TABLE calls (who text); INSERT INTO calls VALUES ('Zebulon'), ('Xanthippe');"""
    source, copy = plans.database(vendor, SHOP + SHOP_ROWS + notes), plans.database(vendor)
    masks = MASKS[:-1] + ", notes.body: key, calls.who: key}\ntables: {calls: {use_rowid: true, batch_size: 1}}\n"
    plans.run(masks, source=source, target=copy)
    plans.run(masks + "in_place: true", source=source)
    assert source.contents() == copy.contents()
    if vendor == "sqlite":
        assert b"Zebulon" not in plans.leftovers() and b"real.example" not in plans.leftovers()


def test_masking_in_place_leaves_rows_outside_the_subset(plans):
    source = plans.database("postgresql", SHOP + SHOP_ROWS)
    plan = "in_place: true\nsubset: [{table: people, where: id = 101}]\n"
    assert "would lose their parents" in plans.refusal(plan + MASKS, source=source)
    plans.run(plan + "mask: {people.email: email, orders.city: nullify}", source=source)
    assert source.rows("SELECT id FROM people WHERE email LIKE '%real%'") == [("102",)]
    assert source.rows("SELECT city FROM orders ORDER BY id") == [(None,), (None,), ("Lima",)]


def test_a_kill_in_post_sql_masks_no_row_twice(plans):
    source, copy = plans.database("postgresql", SHOP + SHOP_ROWS), plans.database("postgresql")
    plans.run(MASKS, source=source, target=copy)
    plan = MASKS + "\nin_place: true\npost_sql: "
    sleeping = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    with subprocess.Popen([PENSTOCK, "plan", "run", plans.write(plan + "SELECT pg_sleep(60)", source=source)],
                          cwd=plans.folder, env=environment()) as process:
        while not source.rows(f"SELECT pid {sleeping}"):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    source.rows(f"SELECT pg_terminate_backend(pid, 10000) {sleeping}")
    assert "would mask it all again" in plans.run(plan + "SELECT 1 / 0", source=source, code=1).stderr
    assert source.contents() == copy.contents()


@VENDORS
def test_masking_in_place_goes_on_after_a_kill(plans, vendor):
    rows = """CREATE TABLE cards (id integer PRIMARY KEY, number text);
              WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
              INSERT INTO cards SELECT i, 'card ' || i FROM n;"""
    source, copy = plans.database(vendor, SHOP + SHOP_ROWS + rows), plans.database("sqlite")
    masks = MASKS[:-1] + ", cards.number: key}\n"
    plans.run(masks, source=source, target=copy)
    if vendor == "sqlite":
        source.execute("PRAGMA journal_mode = WAL")
    plan = plans.write(masks + "in_place: true\nbatch_size: 1", source=source)
    with subprocess.Popen([PENSTOCK, "plan", "run", plan], cwd=plans.folder, env=environment()) as process:
        while source.rows("SELECT number FROM cards WHERE id = 2") == [("card 2",)]:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert source.rows("SELECT number FROM cards WHERE id = 20000") == [("card 20000",)]
    assert "half masked" in plans.refusal("in_place: true\nmask: {cards.number: nullify}", source=source)
    assert "earlier run" in plans.run(masks + "in_place: true", source=source).stdout
    assert counts(source) == counts(copy)
    for table in ["cards", "people", "orders"]:
        assert source.rows(f"SELECT * FROM {table} ORDER BY id") == copy.rows(f"SELECT * FROM {table} ORDER BY id")
