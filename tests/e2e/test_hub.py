"""Topics, automatic publications and subscriptions, and what an operator does with them."""
import json
import sqlite3

import pytest

from harness import penstock
from servers import SQLiteDatabase, only_on


def test_batches_pass_each_kind_of_repository_whole(hub, database):
    hub.top.update(repository=database.url, first_id=2 ** 62 + 1)
    hub.topics["Sales"]["tables"]["ORDERS"].update(NOTE="string(12)", DAY="date", SEEN="datetime", BIG="decimal(28,4)")
    hub.subscriptions["copy"] = {"topic": "Sales", "files": {"ORDERS": {
        "path": "copy.csv", "columns": {"DIH__PUBLICATION_INSTANCE_ID": "BATCH"}}}}
    hub.apply()
    rows = ['9007199254740993,1.50,"é, \'x\' ""y""",2024-02-29,2024-02-29 23:59:58,123456789012345678901234.5678',
            "2,,,,,"]
    hub.work.put("orders.csv", "ID,AMOUNT,NOTE,DAY,SEEN,BIG\n" + "\n".join(rows))
    hub("publish")
    hub("consume")
    assert "nothing to consume" in hub("consume")
    assert (hub.root / "copy.csv").read_text().splitlines() == [
        "ID,AMOUNT,NOTE,DAY,SEEN,BIG,BATCH", *(f"{row},{2 ** 62 + 1}" for row in rows)]
    assert hub.billed() == [2, 9007199254740993]
    assert [(event["id"] - 2 ** 62, event["type"], event["name"], event["status"], event["rows_written"])
            for event in hub.events()] == [(1, "Publication", "shop", "Complete", 2),
                                           (2, "Subscription", "billing", "Complete", 2),
                                           (3, "Subscription", "copy", "Complete", 2)]


@pytest.mark.parametrize("delivery, billed, statuses", [
    ("each", [1, 2, 3], ["Complete"] * 3),
    ("aggregated", [1, 2, 3], ["Complete"] * 4),
    ("latest", [3], ["Discarded", "Discarded", "Complete"]),
    ("unbound", [1, 2, 3], ["Complete"]),
])
def test_deliveries(hub, delivery, billed, statuses):
    hub.subscriptions["billing"]["delivery"] = delivery
    hub.apply()
    for number in (1, 2, 3):
        hub.publish(number)
    hub("consume", "billing")
    assert (hub.billed(), hub.statuses("billing")) == (billed, statuses)


@pytest.mark.parametrize("mode, rows", [
    ("append", [(1, 1.5), (2, 2.5), (2, 7), (3, 8)]),
    ("upsert", [(1, 1.5), (2, 7), (3, 8)]),
    ("overwrite", [(2, 7), (3, 8)]),
])
@only_on("sqlite", "postgresql", "odbc-mariadb")
def test_modes(hub, database, mode, rows):
    hub.subscriptions["billing"].update(mode=mode, target=database.url)
    hub.apply()
    hub.publish(1, 2)
    hub.work.put("orders.csv", "ID,AMOUNT\n2,7\n3,8\n")
    hub("publish")
    hub("consume")
    assert sorted((int(key), float(amount)) for key, amount in database.rows("SELECT * FROM ORDERS")) == rows


def test_tables_filters_and_columns_at_both_ends(hub):
    SQLiteDatabase(hub.root / "shop.db").execute(
        "CREATE TABLE SOLD (NO INTEGER, AMOUNT REAL, STATE TEXT);"
        "INSERT INTO SOLD VALUES (1, 5, 'paid'), (2, 50, 'paid'), (3, 60, 'open')")
    hub.publications["shop"] = {"topic": "Sales", "source": "sqlite:shop.db", "tables": {
        "ORDERS": {"table": "SOLD", "columns": {"ID": "NO"}, "filter": "STATE = 'paid'"}}}
    hub.subscriptions["billing"]["tables"] = {"ORDERS": {"table": "LARGE", "columns": ["ID"], "filter": "AMOUNT > 9"}}
    hub.apply()
    hub("publish")
    hub("consume")
    assert (hub.stored(), hub.billing.rows("SELECT * FROM LARGE")) == ([1, 2], [("2",)])


def test_a_value_that_does_not_fit_fails_the_batch(hub):
    SQLiteDatabase(hub.root / "shop.db").execute("CREATE TABLE T (NOTE TEXT); INSERT INTO T VALUES ('ok'), ('long')")
    hub.topics["Sales"]["tables"] = {"T": {"NOTE": "string(3)"}}
    hub.publications["shop"] = {"topic": "Sales", "source": "sqlite:shop.db"}
    hub.apply()
    assert "NOTE" in hub("publish", code=1)
    assert hub.statuses("billing") == []


def test_a_failed_batch_is_never_seen_and_can_be_reprocessed(hub):
    hub.subscriptions["all"] = {"topic": "Sales", "delivery": "unbound", "files": {"ORDERS": "all.csv"},
                                "mode": "overwrite"}
    hub.apply()
    hub.work.put("orders.csv", "ID,AMOUNT\n" + "".join(f"{number},1\n" for number in range(3000)) + "x,1\n")
    assert "orders.csv" in hub("publish", "--set", "Commit Interval=100", code=1)
    hub("consume")
    assert (hub.stored(), hub.statuses("billing"), (hub.root / "all.csv").read_text()) == ([], [], "ID,AMOUNT\n")
    hub.work.put("orders.csv", "ID,AMOUNT\n7,1\n")
    hub("reprocess", 1)
    hub("consume")
    assert (hub.billed(), hub.statuses("shop")) == ([7], ["Reprocessed", "Complete"])
    assert "is Reprocessed" in hub("reprocess", 1, code=2)


def test_a_failed_delivery_leaves_nothing_and_holds_back_later_ones(hub):
    hub.billing.execute("CREATE TABLE ORDERS (ID INTEGER CHECK (ID <> 2), AMOUNT REAL)")
    hub.apply()
    hub.publish(1, 2)
    hub.publish(3)
    assert "CHECK" in hub("consume", "billing", code=1)
    assert (hub.billed(), hub.statuses("billing")) == ([], ["Error", "Delayed"])
    assert hub.events(1)[0]["consumption"] == "Error"
    hub.billing.execute("DROP TABLE ORDERS")
    hub("consume")
    assert (hub.billed(), hub.statuses("billing")) == ([1, 2, 3], ["Reprocessed", "Complete", "Complete"])
    assert [step["status"] for step in hub.events(2)[0]["history"]] == ["Delayed", "Processing", "Error", "Reprocessed"]


def test_a_target_that_has_a_batch_does_not_get_it_again(hub):
    """As when the process dies between the target's commit and the hub's."""
    hub.apply()
    hub.publish(1)
    hub("consume")
    SQLiteDatabase(hub.root / "hub.db").execute("UPDATE penstock_hub_events SET event_status='Processing' WHERE id = 2")
    assert hub.statuses("billing") == ["Error"]
    hub("consume")
    assert (hub.billed(), hub.statuses("billing")) == ([1], ["Complete"])


def test_pause_discard_reconsume_and_backfill(hub):
    hub.apply()
    first = hub.publish(1)
    hub("pause", "billing")
    second = hub.publish(2)
    assert "is paused" in hub("consume", "billing", code=2)
    assert json.loads(hub("status", "--json").splitlines()[1]) == {
        "subscription": "billing", "state": "paused", "waiting": 2, "running": 0, "failed": 0, "rows": 2}
    hub("discard", first + 1)
    hub("resume", "billing")
    hub("consume")
    hub("reconsume", second + 1)
    assert hub.billed() == [2, 2]
    hub.subscriptions["late"] = {"topic": "Sales", "files": {"ORDERS": "late-{batch}.csv"}}
    hub.apply()
    hub("backfill", "late", "--from", second)
    hub("backfill", "late")
    hub("consume", "late")
    assert {path.name: path.read_text() for path in hub.root.glob("late-*")} == {
        f"late-{first}.csv": "ID,AMOUNT\n1,1.50\n", f"late-{second}.csv": "ID,AMOUNT\n2,2.50\n"}


def test_a_disabled_subscription_misses_what_is_published(hub):
    hub.subscriptions["billing"]["enabled"] = False
    hub.apply()
    hub.publish(1)
    assert "disabled" in hub("consume", "billing", code=2)
    assert hub.statuses("billing") == []


def test_a_compound_subscription_waits_for_its_mandatory_topics(hub):
    hub.topics.update(Stock={"tables": {"ITEMS": {"ID": "bigint", "AMOUNT": "double"}}},
                      Notes={"tables": {"NOTES": {"ID": "bigint"}}})
    hub.publications["store"] = {"topic": "Stock", "files": {"ITEMS": "orders.csv"}}
    hub.subscriptions["billing"] = {"topics": ["Sales", "Stock"], "optional_topics": ["Notes"],
                                    "target": "sqlite:billing.db"}
    hub.apply()
    hub.publish(1)
    assert "waits for a batch of Stock" in hub("consume")
    hub.publish(2, name="store")
    assert "Compound Subscription" in hub("consume")
    assert (hub.billed(), hub.billing.rows("SELECT ID FROM ITEMS")) == ([1], [("2",)])
    hub.subscriptions["billing"]["wait"] = "0s"
    hub.apply()
    hub.publish(3)
    hub("consume")
    assert [(event["type"], event["status"]) for event in hub.events("billing")[-2:]] == [
        ("Subscription", "Discarded"), ("System", "Error")]


def test_retention(hub):
    hub.topics["Sales"]["retention"] = {"consumed": "1d", "unconsumed": "3d"}
    hub.apply()
    hub.publish(1)
    hub("consume")
    hub.publish(2)

    def stored_after(hours):
        SQLiteDatabase(hub.root / "hub.db").execute(
            f"UPDATE penstock_hub_batches SET published_at = published_at - {hours * 3600000};"
            f"UPDATE penstock_hub_events SET started_at = started_at - {hours * 3600000},"
            f" ended_at = MAX(ended_at - {hours * 3600000}, 0)")
        hub("clean")
        return hub.stored()
    assert [stored_after(hours) for hours in (23, 2, 46, 2)] == [[1, 2], [2], [2], []]
    assert hub.statuses("billing") == ["Complete", "Discarded"]
    assert "no longer kept" in hub("reconsume", 2, code=2)


@only_on("postgresql")
def test_partitions_by_date(hub, database):
    hub.top.update(repository=database.url, partition_by_date=True)
    hub.topics["Sales"]["retention"] = {"consumed": "1h"}
    hub.apply()
    partitions = "SELECT count(*) FROM pg_inherits WHERE inhparent = 'orders'::regclass"
    for day in (1, 2):
        hub.work.put("orders.csv", f"ID,AMOUNT\n{day},1\n")
        hub("publish", "--now", f"2024-03-0{day} 23:59:59")
    assert database.rows(partitions) == [("2",)]
    hub("consume", "--now", "2024-03-03 10:00:00")
    hub("clean")
    assert (hub.billed(), database.rows(partitions)) == ([1, 2], [("0",)])


@only_on("sqlite", "postgresql", "odbc-mariadb")
def test_apply_extends_and_never_drops(hub, database):
    hub.top["repository"] = database.url
    if database.vendor == "postgresql":
        hub.billing = database
        hub.subscriptions["billing"].update(target=database.url, tables={"ORDERS": "BILLED"})
    columns = hub.topics["Sales"]["tables"]["ORDERS"]
    hub.apply()
    hub.publish(1)
    hub("consume")
    for change in ({"AMOUNT": "decimal(10,1)"}, {"AMOUNT": "string(20)"}, {"ID": "integer key"}):
        hub.topics["Sales"]["tables"]["ORDERS"] = {**columns, **change}
        assert "would drop data" in hub.apply(code=2)
    hub.topics["Sales"]["tables"]["ORDERS"] = {"ID": columns["ID"]}
    assert "ORDERS.AMOUNT is missing" in hub.apply(code=2)
    assert "run 'penstock hub apply'" in hub("publish", code=2)
    hub.topics["Sales"]["tables"]["ORDERS"] = {**columns, "AMOUNT": "decimal(13,3)", "NOTE": "string(5)"}
    assert "Extended" in hub.apply()
    hub.work.put("orders.csv", "ID,AMOUNT,NOTE\n2,1234567890.125,new\n")
    hub("publish")
    hub("consume")
    rows = hub.billing.rows(f"SELECT AMOUNT, NOTE FROM {'BILLED' if hub.billing is database else 'ORDERS'} ORDER BY ID")
    assert [(float(amount), note) for amount, note in rows] == [(1.5, None), (1234567890.125, "new")]
    assert hub.apply() == ""


def test_apply_keeps_a_subscription_that_is_owed_a_batch(hub):
    hub.apply()
    hub.publish(1)
    hub.subscriptions.clear()
    assert "still owed batch 1" in hub.apply(code=2)


def test_a_newer_repository_is_refused(hub):
    hub.apply()
    with sqlite3.connect(hub.root / "hub.db") as connection:
        connection.execute("UPDATE penstock_hub SET format_version = 2")
    assert "later Penstock" in hub("events", code=2)


@pytest.mark.parametrize("form", ["xml", "yaml"])
def test_definitions_load(hub, form):
    hub.apply()
    path = hub.work.put(f"sales.{form}", hub("definitions", "Sales", "--format", form))
    text = penstock("convert", path).stdout if form == "xml" else path.read_text()
    assert penstock("check", path).stderr.count("error") == 0
    for word in ("DIH__PUBLICATION_INSTANCE_ID", "DIH__PUBLICATION_INSTANCE_DATE", "decimal(10,2)"):
        assert text.count(word) == 2


@pytest.mark.parametrize("change, message", [
    ({"topic": "Sale"}, "did you mean 'Sales'"),
    ({"delivry": "each"}, "did you mean 'delivery'"),
    ({"delivery": "all"}, "must be each, aggregated, latest or unbound"),
    ({"schedule": "daily 25:00"}, "schedule must be"),
    ({"schedule": "after nobody"}, "must name one other"),
    ({"workflow": "wf.xml"}, "only one of"),
    ({"tables": {"ORDERS": {"columns": ["AMONT"]}}}, "did you mean 'AMOUNT'"),
    ({"mode": "upsert", "tables": {"ORDERS": {"columns": ["AMOUNT"]}}}, "cannot do without the column ID"),
])
def test_faults_in_the_file(hub, change, message):
    hub.subscriptions["billing"].update(change)
    said = hub.apply(code=2)
    assert message in said and "hub.yaml, line" in said and not (hub.root / "hub.db").exists()
