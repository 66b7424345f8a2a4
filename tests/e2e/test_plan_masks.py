"""Which column gets which rule, a plan's settings, and that it fails closed."""
import pytest

from exports import output
from harness import PROJECT, penstock
from plans import SHOP, SHOP_ROWS, counts, environment
from tables import TableExport
from test_reuse import define_mapplet

REAL = [b"Quintessa", b"Zebulon", b"Xanthippe", b"real.example"]
JOINED = "SELECT orders.id, name, person FROM orders JOIN people ON people.id = person ORDER BY 1"


@pytest.fixture
def shop(plans):
    return {"source": plans.database("sqlite", SHOP + SHOP_ROWS), "target": plans.database("sqlite")}


def column(database, table, name):
    return [value for value, in database.rows(f"SELECT {name} FROM {table} ORDER BY rowid")]


@pytest.mark.parametrize("masked", ["people.id", "orders.person"])
def test_a_masked_key_takes_its_foreign_keys_along(plans, shop, masked):
    plans.run(f"mask: {{{masked}: key}}", **shop)
    rows = shop["target"].rows(JOINED)
    assert [row[:2] for row in rows] == [row[:2] for row in shop["source"].rows(JOINED)]
    assert not {row[2] for row in rows} & {"101", "102"}


def test_masks_depend_on_the_secret_and_the_seed_alone(plans, shop):
    def emails(plan, *arguments, **options):
        target = plans.database("sqlite")
        plans.run("mask: {people.email: email}\n" + plan, *arguments, source=shop["source"], target=target, **options)
        return column(target, "people", "email")
    first = emails("")
    assert first == emails("partitions: 2", "--threads", "3", "--batch-rows", "1", "--parallel", "1")
    assert first != emails("seed: 7") and first != emails("", key="another secret, just as long as the first")


def test_a_cascade_joins_columns_without_a_constraint(plans, shop):
    plan = "mask: {people.city: city}\ncascade: [[people.city, orders.city]]"
    shown = plans.preview(plan, **shop)
    assert shown["orders"]["masks"] == {"city": {"rule": "city", "origin": "follows people.city"}}
    plans.run(plan, **shop)
    people, orders = column(shop["target"], "people", "city"), column(shop["target"], "orders", "city")
    assert (orders[0], orders[2]) == (people[0], people[1]) and "Oslo" not in people + orders
    assert [row["city"] for row in shown["people"]["samples"]] == people


def test_names_outweigh_patterns_and_those_outweigh_policies(plans, shop):
    plans.put("policies/private.yaml", """
        rules: {hidden: {rule: constant, value: policy}}
        mask: {"*name*": hidden, city: hidden, "*phone*": phone, "*": keep}""")
    plans.run("""
        strict: true
        rules: {fixed: {rule: constant, value: rule}}
        mask:
          "order*.c*": fixed
          people.name: {rule: fixed, value: own}
        policies: {private: policies/private.yaml}
        """, **shop)
    assert shop["target"].rows("SELECT DISTINCT name, people.city, orders.city FROM people, orders") == [
        ("own", "policy", "rule")]


def test_a_rule_reads_columns_that_are_copied_exactly(plans):
    source = plans.database("sqlite", """CREATE TABLE t (born DATE, seen DATE, note TEXT, owner REFERENCES u);
        CREATE TABLE u (id INTEGER PRIMARY KEY); INSERT INTO u VALUES (5000);
        INSERT INTO t VALUES ('1990-05-17T01:02', '2020-02-03', 'x', 5000)""")
    target = plans.database("sqlite")
    plans.run("""
        mask:
          t.note: {rule: expression, expression: "TO_CHAR(born, 'YYYY')"}
          t.seen: {rule: expression, expression: "ADD_TO_DATE(value, 'DD', 1)"}
          u.id: key""", source=source, target=target)
    assert target.rows("SELECT born, seen, note, typeof(owner) FROM t JOIN u ON id = owner") == [
        ("1990-05-17T01:02", "2020-02-04", "1990", "integer")]


def test_mapplets_and_dictionaries_use_their_connections(plans, shop):
    def body(export, given):
        found = export.table_lookup("towns", given, "real string(20), fake string(20)", "real = town")
        return export.expression("EXP", found, output("masked string(20)", "fake"),
                                 output("initial string(20)", "SUBSTR(who, 1, 1)")).only("masked", "initial")
    export = TableExport()
    define_mapplet(export, "mplt_town", "town string(20), who string(20)", body)
    export.write(plans.folder / "rules.xml")
    for name, word in [("side.db", "one"), ("own.db", "two")]:
        plans.database("sqlite", f"""
            CREATE TABLE towns (real, fake); INSERT INTO towns VALUES ('Oslo', 'Ys'), ('Lima', 'Oz');
            CREATE TABLE words (word); INSERT INTO words VALUES ('{word}')""").path.rename(plans.folder / name)
    plan = """
        mask:
          people.city:
            {rule: mapplet, export: rules.xml, inputs: {town: city, who: name},
             outputs: {masked1: city, initial1: name}}
          people.email: {rule: email, domain_rule: {rule: substitution, table: words}}
          orders.city: {rule: substitution, table: words}
        email_dictionary_connection: sqlite:side.db
        dictionary_connection: sqlite:side.db
        tables: {orders: {dictionary_connection: "sqlite:own.db"}}
        """
    assert "lookup_connection must be a database" in plans.refusal(plan, **shop)
    plans.run(plan + "lookup_connection: sqlite:side.db", **shop)
    assert shop["target"].rows("SELECT name, city FROM people") == [("Q", "Ys"), ("Z", "Oz"), ("X", "Ys")]
    assert column(shop["target"], "people", "email")[0].endswith("@one")
    assert column(shop["target"], "orders", "city") == ["two"] * 3


def save_mapplet(plans, expression):
    export = TableExport()
    define_mapplet(export, "mplt_rule", "who string(20)", lambda export, given: export.expression(
        "EXP", given, output("masked string(60)", expression)).only("masked"))
    export.write(plans.folder / "rules.xml")


def test_a_mapplets_result_is_cut_to_its_column(plans):
    save_mapplet(plans, "RPAD(SUBSTR(who, 1, 1), 50, '*')")
    target = plans.database("postgresql")
    plans.run("mask: {people.name: {rule: mapplet, export: rules.xml}}",
              source=plans.database("postgresql", SHOP + SHOP_ROWS), target=target)
    assert target.rows("SELECT name FROM people ORDER BY id") == [(initial + "*" * 19,) for initial in "QZX"]


@pytest.mark.parametrize("rule", ["expression, expression: real_name", "shuffle, within: name",
                                  "conditional, cases: [{when: name = 'Zebulon', rule: nullify}, key]",
                                  "city, lookup: {name: state}"])
def test_a_rule_that_needs_the_value_under_a_mapplets_mask_is_refused(plans, shop, rule):
    save_mapplet(plans, "SUBSTR(who, 1, 1)")
    plan = "mask: {people.name: {rule: mapplet, export: rules.xml}, people.city: {rule: %s}}"
    assert "the real value of name cannot be read" in plans.refusal(plan % rule, **shop)
    plans.run(plan % "expression, expression: name", **shop)
    assert column(shop["target"], "people", "city") == ["Q", "Z", "X"]


def test_a_mapplet_can_be_a_tables_only_mask_and_fill_a_column_that_it_does_not_read(plans, shop):
    save_mapplet(plans, "SUBSTR(who, 1, 1)")
    plans.run("mask: {people.name: {rule: mapplet, export: rules.xml}}", **shop)
    assert shop["target"].rows("SELECT name, city FROM people") == [("Q", "Oslo"), ("Z", "Lima"), ("X", "Oslo")]
    plans.run("truncate: true\nmask: {people.name: {rule: mapplet, export: rules.xml, inputs: {who: city}}}", **shop)
    assert shop["target"].rows("SELECT name, email, city FROM people") == [
        ("O", "quintessa@real.example", "Oslo"), ("L", "zebulon@real.example", "Lima"), ("O", None, "Oslo")]


def test_a_generated_column_does_not_give_its_origin_away(plans):
    source = plans.database("sqlite", "CREATE TABLE t (name TEXT, loud AS (upper(name)), louder AS (loud || '!'));"
                                      "INSERT INTO t VALUES ('Zebulon')")
    target = plans.database("sqlite")
    plan = "mask: {t.name: {rule: constant, value: x}}"
    plans.run(plan, source=source, target=target)
    assert target.rows("SELECT * FROM t") == [("x", "X", "X!")]
    assert "t.loud would give away" in plans.run(plan, source=source, target="csv:out").stderr
    assert (plans.folder / "out/t.csv").read_text() == "name,loud,louder\nx,,\n"


@pytest.mark.parametrize("plan, message", [
    ("masks: {people.name: key}", "the key 'masks' is unknown; did you mean 'mask'?"),
    ("mask: {people.nam: key}", "line 3: people has no column nam; did you mean 'name'?"),
    ("mask: {peple.name: key}", "no table peple; did you mean 'people'?"),
    ("mask: {name: key}", "TABLE.COLUMN"),
    ("mask: {people.name: last_nane}", "last_name"),
    ("mask: {people.name: }", "line 3"),
    ("mask: {'*.phone': phone}", "matches no column"),
    ("mask: {people.name: nullify}", "NULL"),
    ("mask: {people.email: {rule: constant, value: x}}", "people.email"),
    ("mask: {people.name: {rule: constant, value: this is longer than twenty}}", "people.name"),
    ("mask: {people.id: {rule: blur, percent: 5}}", "UNIQUE or a key"),
    ("mask: {people.city: shuffle}\ncascade: [[people.city, orders.city]]", "must hold the same values as people.city"),
    ("mask: {people.id: key, orders.person: {rule: key, seed: 2}}", "cannot have the rules"),
    ("mask: {people.id: key}\nauto_cascade: false", "both need the same rule"),
    ("mask: {people.name: key, 'orders.*': keep}\nstrict: true", "2 columns have no rule; mask each, or mark it safe "
                                                                 "with keep: people.email, people.city"),
    ("subset: [{table: people, wher: id = 1}]", "did you mean 'where'?"),
    ("subset: [{table: people, where: idd = 1}]", "line 3: the rows of people: connection source: no such column: idd"),
    ("subset: [{table: people, where: id = $$ID}]", "$$ID has no value"),
    ("subset: [{table: people, percent: 0}]", "percent must be"),
    ("tables: {order: {truncate: true}}", "did you mean 'orders'?"),
    ("tables: {orders: {seed: 3}}", "belongs at the top"),
    ("commit_interval: many", "must be a whole number"),
    ("load_type: quick", "Normal|Bulk"),
    ("in_place: true\nmask: {people.name: key}", "no other can be given"),
    ("version: 2", "reads up to 1"),
])
def test_what_is_refused_before_a_row_moves(plans, shop, plan, message):
    assert message in plans.refusal(plan, **shop)
    assert not list(plans.folder.glob(f"*{shop['target'].path.name}*"))


def test_no_secret(plans, shop):
    assert "PENSTOCK_MASK_KEY" in plans.refusal("mask: {people.name: key}", key=None, **shop)
    assert plans.preview("mask: {people.name: key}", key=None, **shop)["people"]["samples"] == []
    assert not shop["target"].path.exists()


@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_the_source_under_another_name_is_no_target(plans, vendor):
    source = plans.database(vendor, SHOP + SHOP_ROWS)
    alias = source.url + "?application_name=other"
    if vendor == "sqlite":
        (plans.folder / "link.db").hardlink_to(source.path)
        alias = "sqlite:link.db"
    assert "in_place" in plans.refusal("truncate: true", source=source, target=alias)
    assert counts(source) == {"people": 3, "orders": 3}


@pytest.mark.parametrize("source_vendor, change, target_sql, plan", [
    ("sqlite", "UPDATE orders SET total = 'Zebulon'", "", "mask: {orders.total: key}"),
    ("sqlite", "UPDATE orders SET total = 'Zebulon'", "", ""),
    ("sqlite", "", SHOP + "INSERT INTO people VALUES (1, 'x', 'zebulon@real.example')", ""),
    ("sqlite", "", SHOP + "ALTER TABLE people ADD CHECK (id < 0)", ""),
    ("sqlite", "", SHOP + """CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN RAISE unique_violation USING MESSAGE = NEW.name; END $$;
        CREATE TRIGGER tell BEFORE INSERT ON people FOR EACH ROW EXECUTE FUNCTION tell()""", "disable_triggers: false"),
    ("postgresql", "", "", "subset: [{table: people, where: \"name <> 'Zebulon' AND name::integer > 0\"}]"),
])
def test_no_failure_shows_a_value(plans, source_vendor, change, target_sql, plan):
    source = plans.database(source_vendor, SHOP + SHOP_ROWS + change)
    target = plans.database("postgresql", target_sql)
    before = target.contents()
    done = plans.run(plan, source=source, target=target, code=2 if "subset" in plan else 1)
    written = (done.stdout + done.stderr).encode() + plans.leftovers(getattr(source, "path", None))
    assert not [value for value in REAL if value in written]
    assert target.contents() == before


def test_the_narrowest_setting_wins_and_says_where_it_is_from(plans):
    plans.database("sqlite", SHOP + SHOP_ROWS).path.rename(plans.folder / "shop.db")
    plans.put("in/people.csv", "id,town\n101,Oslo\n")
    plans.put("values.txt", "[Global]\n$DBConnection_Out=DEV\n")
    plans.put("penstock.yaml", "connections:\n  DEV: sqlite:dev.db\n")
    plan = """
        parameter_file: values.txt
        target: $DBConnection_Out
        Commit Interval: 500
        load_type: bulk
        sources:
          shop:
            source: sqlite:shop.db
            commit_interval: 50
            tables:
              orders: {commit_interval: 5}
          files:
            source: csv:in
            target: file:out
        mask: {shop.people.id: key}
        relations: [{child: files.people.id, parent: shop.people.id}]
        """
    shown = plans.preview(plan)

    def setting(table, name):
        return tuple(shown[table]["settings"][name].values())
    assert setting("orders", "commit_interval") == ("5", "table")
    assert setting("shop.people", "commit_interval") == ("50", "source")
    assert setting("orders", "load_type") == ("Bulk", "plan")
    assert setting("orders", "truncate") == ("NO", "default")
    assert setting("files.people", "encoding") == ("UTF-8", "the source file")
    assert "table, line 11" in plans.call("preview", plan).stdout
    assert not (plans.folder / "SessLogs").exists()
    plans.run(plan)
    masked = (plans.folder / "out/files.people.out").read_text().split()[1].split(",")[0]
    assert masked != "101" and masked in [str(row["id"]) for row in shown["shop.people"]["samples"]]


def test_the_example(plans):
    for name in ["plan.yaml", "shop.sql"]:
        plans.put(f"example/{name}", (PROJECT / "examples/test-data" / name).read_bytes())
    source = plans.database("sqlite", (plans.folder / "example/shop.sql").read_text())
    source.path.rename(plans.folder / "example/shop.db")
    done = penstock("plan", "run", "example/plan.yaml", cwd=plans.folder, env=environment())
    assert done.returncode == 0, done.stderr
    copy = (plans.folder / "example/dev.db").read_bytes()
    assert b"Teapot" in copy and b"Lindqvist" not in copy and b"Lantern" not in copy
