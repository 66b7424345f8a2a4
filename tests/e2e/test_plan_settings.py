"""The settings of plans that the tests of subsets, masks, targets and files do not try."""
import pytest

from plans import SHOP, SHOP_ROWS, counts
from servers import MariaDBDatabase, only_on
from test_plan_files import CUSTOMER, FIRST, SCHEMA, XML_PLAN, canonical, customer, document

# Each change of people is noted, with what could be seen of the database at that moment.
WATCH = """
    CREATE SCHEMA aside; CREATE TABLE aside.seen (what text, xid bigint, keys bigint, indexes bigint);
    CREATE FUNCTION aside.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO aside.seen VALUES (TG_OP, txid_current(), (SELECT count(*) FROM pg_constraint WHERE contype = 'f'),
                                       (SELECT count(*) FROM pg_class WHERE relname = 'by_person'));
        RETURN NEW; END $$;
    CREATE TRIGGER noting BEFORE INSERT OR UPDATE ON people FOR EACH ROW EXECUTE FUNCTION aside.note();
"""


@pytest.fixture
def shop(plans):
    return {"source": plans.database("sqlite", SHOP + SHOP_ROWS), "target": plans.database("sqlite")}


@pytest.mark.parametrize("plan, keys, indexes", [
    ("", "1", "1"), ("disable_constraints: true", "0", "1"), ("disable_indexes: true", "1", "0")])
def test_constraints_and_indexes_are_off_during_the_load(plans, shop, plan, keys, indexes):
    target = plans.database("postgresql", SHOP + WATCH)
    before = target.definitions()
    plans.run(f"disable_triggers: false\n{plan}", source=shop["source"], target=target)
    assert set(target.rows("SELECT keys, indexes FROM aside.seen")) == {(keys, indexes)}
    assert target.definitions() == before


@pytest.mark.parametrize("plan, commits", [
    ("", "1"), ("commit_interval: 2", "2"), ("commit_type: source\ncommit_interval: 1", "3")])
def test_commits_without_work_tables(plans, shop, plan, commits):
    target = plans.database("postgresql", SHOP + WATCH)
    plans.run(f"work_tables: false\ndisable_triggers: false\n{plan}", source=shop["source"], target=target)
    assert target.rows("SELECT count(*), count(DISTINCT xid) FROM aside.seen") == [("3", commits)]


@pytest.mark.parametrize("plan, commits", [("batch_size: 2", "2"), ("batch_size: 1\nbatch_update: false", "1")])
def test_batches_in_place(plans, plan, commits):
    source = plans.database("postgresql", SHOP + SHOP_ROWS)
    plans.run(f"in_place: true\nmask: {{people.city: nullify}}\n{plan}", source=source)
    assert source.rows("SELECT count(city), count(DISTINCT xmin::text) FROM people") == [("0", commits)]


@only_on("odbc-mariadb")
@pytest.mark.parametrize("plan", ["target_jdbc_connection: %s", "teradata_odbc_connection: %s"])
def test_a_side_connection_serves_the_catalog_and_the_ddl(plans, shop, database, plan):
    """Each connection notes that it was made."""
    target = MariaDBDatabase(database.server)
    target.execute("CREATE TABLE visits (who text, tables integer)")
    count = "(SELECT count(*) FROM information_schema.tables WHERE table_schema = DATABASE())"
    plans.put("penstock.yaml", "connections:\n" + "".join(
        f"  {name}:\n    url: '{target.url}'\n    connection_sql: INSERT INTO visits SELECT '{name}', {count}\n"
        for name in ["LOADER", "SIDE"]))
    plans.run(plan % "SIDE", source=shop["source"], target="LOADER")
    assert target.rows("SELECT who, min(tables) > 1 FROM visits GROUP BY who ORDER BY who") == [
        ("LOADER", "1"), ("SIDE", "0")]
    assert target.rows("SELECT count(*) FROM people JOIN orders ON people.id = person") == [("3",)]
    target.drop()


def test_source_schema_and_target_scripts(plans):
    source = plans.database("postgresql", "CREATE SCHEMA live; SET search_path = live;" + SHOP + SHOP_ROWS +
                            "CREATE SCHEMA other; SET search_path = other;" + SHOP)
    target = plans.database("sqlite", SHOP + "INSERT INTO people VALUES (101, 'in the way', NULL, NULL)")
    plans.run("runtime_owner: other\nsource_schema: live\ntarget_pre_sql: DELETE FROM people", source=source,
              target=target)
    assert counts(target) == {"people": 3, "orders": 3}


def test_exclude_and_auto_cascade(plans, shop):
    plans.run("tables: {orders: {exclude: true}}", **shop)
    assert counts(shop["target"]) == {"people": 3}
    assert "both need the same rule" in plans.refusal("auto_cascade: false\nmask: {people.id: key}", **shop)


@pytest.mark.parametrize("plan, orders", [("", 2), ("optimize_relations: true", 1)])
def test_optimize_relations(plans, shop, plan, orders):
    plans.run(f"integrity: transactional\nsubset: [{{table: orders, where: id = 1}}]\n{plan}", **shop)
    assert counts(shop["target"]) == {"people": 1, "orders": orders}


def test_max_parallel_sessions(plans, shop):
    """Each connection notes when it started and ended a pause."""
    target = plans.database("postgresql", "CREATE TABLE pauses (span tstzrange, EXCLUDE USING gist (span WITH &&))")
    pause = "INSERT INTO pauses SELECT tstzrange(now(), clock_timestamp()) FROM pg_sleep(0.1)"
    plans.put("penstock.yaml", f"connections:\n  DEV:\n    url: {target.url}\n    connection_sql: {pause}\n")
    plans.run("max_parallel_sessions: 1", "--parallel", 4, source=shop["source"], target="DEV")
    assert counts(target) == {"people": 3, "orders": 3, "pauses": 3}


def test_a_stored_mask_outlasts_its_dictionary(plans, shop):
    store = plans.database("sqlite", "CREATE TABLE other (n)")
    plan = f"storage_connection: {store.url}\ntruncate: true\n" \
           "mask: {people.name: {rule: substitution, file: names.txt, storage: true}}"
    for word in ["first", "second"]:
        plans.put("names.txt", f"name\n{word}\n")
        plans.run(plan, **shop)
        assert shop["target"].rows("SELECT DISTINCT name FROM people") == [("first",)]
    assert "penstock_masks" in str(store.contents()) and b"Zebulon" not in store.path.read_bytes()


def test_a_source_directory_and_quotes(plans):
    plans.put("elsewhere/t.dat", "\ufeffa.txt\r\n".encode())
    plans.put("elsewhere/a.txt", "n,s\n2353,'I''m going, tomorrow'\n")
    target = plans.database("sqlite")
    plans.run("source_directory: elsewhere\nsource_type: indirect\nquotes: single", source="file:in", target=target)
    assert target.rows("SELECT * FROM t") == [("2353", "I'm going, tomorrow")]


def test_the_layout_of_an_unload(plans):
    def line(name):
        return b"\0\1" + "CUST    ".encode("cp037") + b"\2" + customer(11, name)[:-2] + b"\0\0" + "\n".encode("cp037")
    plans.put("customer.cpy", CUSTOMER)
    plans.put("in/SHOP.unl", line("Zebulon") * 2)
    plans.run("""
        source_file: SHOP.unl
        target_file: SHOP.unl
        unload_file: true
        source_encoding: IBM037
        record_end: LF
        segment_name_offset: 2
        segment_data_offset: 11
        tables: {CUST: {copybook: customer.cpy}}
        mask: {CUST.CUST_NAME: {rule: constant, value: Doe}}
        """, source="file:in", target="file:out")
    assert (plans.folder / "out/SHOP.unl").read_bytes() == line("Doe") * 2


@pytest.mark.parametrize("settings, customer_text", [
    ("root: shop, empty_attribute: no attribute", FIRST.replace(' nick=""', "")),
    ("empty_is_null: true", FIRST.replace(' nick=""', "").replace("<note/>", "")),
    ("null_content: tag with empty content", FIRST.replace("<note/>", "<note/><seen/>"))])
def test_nulls_and_empty_text_in_a_document(plans, settings, customer_text):
    plans.put("shop.xsd", SCHEMA)
    plans.put("in/shop.dat", document(FIRST.format("Zebulon")))
    plans.run(XML_PLAN % settings, source="file:in", target="file:out")
    expected = document(customer_text.format("Doe"))
    assert canonical((plans.folder / "out/shop.out").read_text()) == canonical(expected)
