"""Which rows a plan takes. The figures for Chinook and Sakila are those of their README."""
import csv

import pytest

from harness import needs_shared
from plans import SHOP, SHOP_ROWS, counts, plain
from servers import only_on

VENDORS = pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
FILTERS = {"chinook": "{table: Customer, where: \"Country = 'Brazil'\"}",
           "sakila": "{table: customer, where: customer.customer_id = 1}"}
MODES = {"minor": "severity: minor", "referential": "", "transactional": "integrity: transactional"}
EXPECTED = {
    ("chinook", "minor"): dict(customer=5, employee=5),
    ("chinook", "referential"): dict(album=89, artist=60, customer=5, employee=5, genre=13, invoice=35, invoiceline=190,
                                     mediatype=3, track=190),
    ("chinook", "transactional"): dict(album=347, artist=204, customer=59, employee=8, genre=25, invoice=412,
                                       invoiceline=2240, mediatype=5, playlist=14, playlisttrack=8715, track=3503),
    ("sakila", "minor"): dict(address=3, city=2, country=2, customer=1, staff=1, store=1),
    ("sakila", "referential"): dict(address=5, city=3, country=3, customer=1, film=30, inventory=32, language=1,
                                    payment=32, rental=32, staff=2, store=2),
    ("sakila", "transactional"): dict(actor=200, address=603, category=16, city=600, country=109, customer=599,
                                      film=1000, filmactor=5462, filmcategory=1000, inventory=4581, language=1,
                                      payment=16049, rental=16044, staff=2, store=2),
}


def constraints(database):
    if database.vendor == "sqlite":
        assert database.rows("PRAGMA foreign_key_check") == []
        made = database.rows("SELECT name, coalesce(sql, '') FROM sqlite_master WHERE type IN ('table', 'index')")
        return sorted((name, sql.split()) for name, sql in made)
    return sorted(database.rows("SELECT conrelid::regclass::text, pg_get_constraintdef(oid), convalidated "
                                "FROM pg_constraint WHERE connamespace = 'public'::regnamespace UNION ALL "
                                "SELECT tablename, indexdef, true FROM pg_indexes WHERE schemaname = 'public'"))


@needs_shared
@VENDORS
@pytest.mark.parametrize("name, mode", EXPECTED)
def test_the_six_subsets(plans, samples, vendor, name, mode):
    source, target = samples(name, vendor), plans.database(vendor)
    plans.run(f"subset: [{FILTERS[name]}]\n{MODES[mode]}", source=source, target=target)
    assert counts(target) == EXPECTED[name, mode]
    assert constraints(target) == constraints(source)


@needs_shared
def test_from_postgresql_to_sqlite_and_to_csv(plans, samples):
    source, target = samples("sakila", "postgresql"), plans.database("sqlite")
    plan = f"subset: [{FILTERS['sakila']}]"
    plans.run(plan, source=source, target=target)
    assert counts(target) == EXPECTED["sakila", "referential"]
    assert target.rows("PRAGMA foreign_key_check") == []
    assert target.rows("SELECT count(*) FROM pragma_foreign_key_list('rental')") == [("3",)]
    query = "SELECT rental_id, rental_date, return_date FROM rental WHERE customer_id = 1 ORDER BY 1"
    assert target.rows(query) == source.rows(query)

    plans.run(plan, source=source, target="csv:out")
    files = {path.stem: list(csv.DictReader(path.open(newline=""))) for path in (plans.folder / "out").iterdir()}
    assert {plain(name): len(rows) for name, rows in files.items() if rows} == EXPECTED["sakila", "referential"]
    assert {row["inventory_id"] for row in files["rental"]} == {row["inventory_id"] for row in files["inventory"]}
    films = {(row["film_id"], row["special_features"], row["fulltext"]) for row in files["film"]}
    assert films < set(source.rows("SELECT film_id, special_features, fulltext FROM film"))


@needs_shared
@VENDORS
def test_a_cycle_loads_into_tables_that_are_there_with_their_triggers_off(plans, samples, vendor):
    source = samples("sakila", vendor)
    target = plans.database(vendor)
    if vendor == "sqlite":
        target.path.write_bytes(source.path.read_bytes())
    else:
        target = type(source)(source.server, template=source.name)
    definitions = target.definitions if vendor == "postgresql" else lambda: sorted(
        target.rows("SELECT name, sql FROM sqlite_master"), key=repr)
    before = definitions()
    plans.run(f"subset: [{FILTERS['sakila']}]\ntruncate: true\ndisable_indexes: true\nmask: {{store.store_id: key}}",
              source=source, target=target)
    assert counts(target) == EXPECTED["sakila", "referential"]
    assert definitions() == before
    query = "SELECT * FROM rental WHERE customer_id = 1 ORDER BY 1"
    assert target.rows(query) == source.rows(query)


AWKWARD = """
    CREATE TABLE region (country varchar(2), code varchar(8), name varchar(9), PRIMARY KEY (country, code)) {bare};
    CREATE TABLE site (id integer PRIMARY KEY, tag varchar(9) UNIQUE, country varchar(2), code varchar(8), boss integer,
        FOREIGN KEY (country, code) REFERENCES region (country, code), FOREIGN KEY (boss) REFERENCES site (id));
    CREATE TABLE visit (tag varchar(9), note varchar(9), FOREIGN KEY (tag) REFERENCES site (tag));
    CREATE TABLE remark (site integer, note varchar(9));
    INSERT INTO region VALUES ('no', 'o''s', 'a'), ('no', 'b', 'b'), ('pe', 'o''s', 'c');
    INSERT INTO site VALUES (1, 'top', 'no', 'b', NULL), (2, 'mid', 'no', 'o''s', 1), (3, 'low', 'pe', NULL, 2),
        (4, 'far', 'pe', 'o''s', 1);
    INSERT INTO visit VALUES ('mid', 'x'), ('mid', 'x'), ('low', NULL), ('top', 'y'), (NULL, 'z');
    INSERT INTO remark VALUES (3, 'kept'), (4, 'left');
"""


@VENDORS
def test_an_emitted_job_finds_the_same_rows_and_holds_no_secret(plans, vendor):
    source = plans.database(vendor, AWKWARD.format(bare="") + SHOP + SHOP_ROWS)
    target, direct = plans.database(vendor), plans.database(vendor)
    plan = """
        subset: [{table: site, where: id = 2}, {table: orders, percent: 50, integrity: transactional}]
        mask: {people.email: email}"""
    plans.run(plan, "--emit", "job.yaml", source=source, target=target, key=None)
    job = (plans.folder / "job.yaml").read_text()
    assert "postgresql:" not in job and "sqlite:" not in job
    done = plans.run_emitted(source, target)
    assert done.returncode == 0, done.stderr
    plans.run(plan, source=source, target=direct)
    assert target.contents() == direct.contents() and constraints(target) == constraints(source)


@only_on("sqlite", "postgresql", "odbc-postgresql", "odbc-mariadb")
def test_composite_unique_keyless_logical_and_self_references(plans, database):
    database.execute(AWKWARD.format(bare="WITHOUT ROWID" if database.vendor == "sqlite" else ""))
    target = plans.database("sqlite")
    plans.run("""
        subset: [{table: site, where: id = 2}]
        relations: [{child: remark.site, parent: site}]
        """, source=database, target=target)
    assert target.rows("SELECT id FROM site ORDER BY 1") == [("1",), ("2",), ("3",)]
    assert target.rows("SELECT name FROM region ORDER BY 1") == [("a",), ("b",)]
    assert target.rows("SELECT * FROM visit ORDER BY 1") == [("low", None), ("mid", "x"), ("mid", "x")]
    assert target.rows("SELECT note FROM remark") == [("kept",)]
    assert target.rows("SELECT count(*) FROM pragma_foreign_key_list('site')") == [("3",)]


@only_on("odbc-mariadb")
def test_rows_without_a_key_differ_by_their_long_text(plans, database):
    database.execute("CREATE TABLE notes (n integer, body longtext); INSERT INTO notes VALUES (1, 'a\\\\b'), (1, 'c')")
    target = plans.database("sqlite")
    plans.run("subset: [{table: notes, where: body LIKE 'a%'}]", source=database, target=target)
    assert target.rows("SELECT body FROM notes") == [("a\\b",)]


@pytest.mark.parametrize("plan, people, orders", [
    ("subset: [{table: orders, where: id = 1}]", 1, 1),
    ("subset: [{table: orders, where: id = 1, integrity: transactional}]", 1, 2),
    ("subset: [{table: orders, where: id = 1}]\nintegrity: transactional\noptimize_relations: true", 1, 1),
    ("subset: [{table: people, where: id = 101}]\nrelations: [{child: orders, parent: people, severity: minor}]", 1, 0),
    ("subset: [{table: orders, where: id = 1}]\nrelations: [{child: orders.person, severity: off}]", 0, 1),
    ("subset: [{group: [orders]}]", 2, 3),
    ("subset: [{group: people}, {table: orders, where: id = 3}]", 3, 1),
    ("subset: [{table: people, percent: 50}]", 2, 2),
    ("subset: [{table: orders, every: 2}]", 2, 2),
    ("subset: [{table: people, where: \"city = '$$CITY'\", limit: 1}]\nparameters: {CITY: Oslo}", 1, 2),
])
def test_criteria_and_severities(plans, plan, people, orders):
    source, target = plans.database("sqlite", SHOP + SHOP_ROWS), plans.database("sqlite")
    shown = plans.preview(plan, source=source, target=target)
    assert not target.path.exists()
    plans.run(plan, source=source, target=target)
    assert counts(target) == {name: count for name, count in [("people", people), ("orders", orders)] if count}
    assert (shown["people"]["rows"], shown["orders"]["rows"]) == (people, orders)


def test_partitioned_and_inherited_tables(plans):
    source = plans.database("postgresql", SHOP + SHOP_ROWS + """
        CREATE TABLE log (person integer REFERENCES people, day date, PRIMARY KEY (person, day))
            PARTITION BY RANGE (day);
        CREATE TABLE log_old PARTITION OF log FOR VALUES FROM ('2000-01-01') TO ('2020-01-01');
        CREATE TABLE log_new PARTITION OF log DEFAULT;
        CREATE INDEX ON log_new (day);
        CREATE TABLE old_orders (FOREIGN KEY (person) REFERENCES people) INHERITS (orders);
        INSERT INTO log VALUES (101, '2010-01-01'), (102, '2030-01-01'), (101, '2031-01-01');
        INSERT INTO old_orders VALUES (7, 101, 'Rome', 1), (8, 102, 'Rome', 1);""")
    target = plans.database("postgresql")
    plans.run("""
        subset: [{table: people, where: id = 101}]
        mask: {orders.city: nullify}
        tables: {log: {partitions: 2, partition_type: database partitioning}}
        """, source=source, target=target)
    assert target.rows("SELECT tableoid::regclass, day FROM log ORDER BY 2") == [("log_old", "2010-01-01"),
                                                                                 ("log_new", "2031-01-01")]
    assert target.rows("SELECT id, city FROM orders ORDER BY 1") == [("1", None), ("2", None), ("7", None)]
    assert constraints(target) == constraints(source)


def test_tables_are_read_from_one_snapshot(plans):
    """The criterion itself has another connection change both tables."""
    source = plans.database("postgresql", SHOP + SHOP_ROWS + """
        CREATE EXTENSION dblink;
        CREATE FUNCTION meddle() RETURNS boolean LANGUAGE sql AS $$ SELECT dblink_exec(
            'host=' || current_setting('unix_socket_directories') || ' port=' || current_setting('port') ||
            ' user=tester dbname=' || current_database(),
            'DELETE FROM orders; UPDATE people SET name = ''new''') > '' $$;""")
    target = plans.database("sqlite")
    plans.run("subset: [{table: people, where: (SELECT meddle())}]", source=source, target=target)
    assert source.rows("SELECT count(*) FROM orders") == [("0",)]
    assert counts(target) == {"people": 3, "orders": 3}
    assert target.rows("SELECT count(*) FROM people WHERE name = 'new'") == [("0",)]
