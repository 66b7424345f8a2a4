"""What the hub promises when runs overlap or are killed."""
import random
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import as_text
from hubs import wait_until
from servers import SQLiteDatabase, only_on

BATCH = "DIH__PUBLICATION_INSTANCE_ID"
KILLS = 50
ROWS = 300


def test_a_batch_that_finishes_after_a_later_one_is_still_delivered(hub):
    hub.publications["slow"] = {"topic": "Sales", "files": {"ORDERS": "slow.csv"}}
    hub.apply()
    gate = hub.gate("slow.csv")
    slow = hub.start("publish", "slow")
    with open(gate, "w") as rows:
        print("ID,AMOUNT\n1,1", file=rows, flush=True)
        assert "running already" in hub("publish", "slow", code=2)
        assert hub.publish(2) > hub.events("slow")[0]["id"]
        hub("consume")
        assert (hub.billed(), hub.statuses("slow")) == ([2], ["Processing"])
    assert slow.wait() == 0
    hub("consume")
    assert hub.billed() == [1, 2]


def test_rows_of_an_unfinished_batch_are_not_seen_and_go_after_a_kill(hub):
    hub.subscriptions["billing"].update(delivery="unbound", mode="overwrite")
    hub.apply()
    gate = hub.gate("orders.csv")
    publisher = hub.start("publish", "--set", "Commit Interval=1000", "--threads", "1")
    with open(gate, "w") as rows:
        print(as_text([("ID", "AMOUNT"), *((number, 1) for number in range(300000))]), file=rows, flush=True)
        wait_until(lambda: SQLiteDatabase(hub.root / "hub.db").rows("SELECT 1 FROM ORDERS LIMIT 1"))
        publisher.kill()
        publisher.wait()
    hub("consume")
    assert (hub.billed(), hub.statuses("shop"), hub.stored()) == ([], ["Error"], [])


def test_retention_never_deletes_under_a_running_subscription(hub):
    hub.topics["Sales"]["retention"] = {"consumed": "0s", "unconsumed": "1h"}
    hub.subscriptions["billing"] = {"topic": "Sales", "files": {"ORDERS": "out.csv"}, "mode": "overwrite"}
    hub.apply()
    hub.publish(1)
    gate = hub.gate("out.csv")
    subscriber = hub.start("consume")
    wait_until(lambda: hub.statuses("billing") == ["Processing"])
    hub("clean", "--now", "2200-01-01 00:00:00")
    assert hub.stored() == [1]
    assert gate.read_text() == "ID,AMOUNT\n1,1.50\n"
    assert (subscriber.wait(), hub.stored()) == (0, [])


def run_and_kill(hub, arguments, seed, kills):
    """Runs the command again and again. Most runs are killed, at a seeded share of the time of the last whole one."""
    chance = random.Random(seed)
    whole = None
    attempt = 0
    while kills:
        attempt += 1
        start = time.monotonic()
        process = hub.start(*arguments)
        try:
            assert process.wait(whole * chance.uniform(0.2, 1) if whole and attempt % 3 else None) == 0, \
                process.stderr.read()
            whole = time.monotonic() - start
        except subprocess.TimeoutExpired:
            process.kill()
            kills -= process.wait() == -signal.SIGKILL


@only_on("sqlite", "postgresql", "odbc-mariadb")
def test_four_publishers_and_four_subscribers_under_fire(hub, database):
    hub.top["repository"] = database.url
    hub.topics["Sales"]["tables"]["LINES_OF"] = {"ID": "bigint"}
    tables = ["ORDERS", "LINES_OF"]
    hub.publications = {f"p{number}": {"topic": "Sales", "files": dict.fromkeys(tables, f"{number}.csv")}
                        for number in range(4)}
    targets = [SQLiteDatabase(hub.root / f"s{number}.db") for number in range(2)]
    targets += [database if database.vendor != "sqlite" else SQLiteDatabase(hub.root / "both.db")] * 2
    hub.subscriptions = {
        f"s{number}": {"topic": "Sales", "target": target.url, "delivery": ["each", "aggregated"][number % 2],
                       "tables": {name: {"table": f"s{number}_{name}", "columns": [BATCH, "ID"]} for name in tables}}
        for number, target in enumerate(targets)}
    hub.apply()
    for number in range(4):
        hub.work.put(f"{number}.csv", as_text([("ID", "AMOUNT"), *((row, 1) for row in range(ROWS))]))
    commands = [["publish", name, "--set", "Commit Interval=100"] for name in hub.publications]
    commands += [["consume", name] for name in hub.subscriptions]
    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(lambda number: run_and_kill(hub, commands[number], number, len(range(number, KILLS, 8))),
                      range(len(commands))))
    hub("consume")
    events = hub.events()
    completed = [event["id"] for event in events if event["type"] == "Publication" and event["status"] == "Complete"]
    expected = Counter((str(batch), str(row)) for batch in completed for row in range(ROWS))
    for number, target in enumerate(targets):
        for table in tables:
            assert Counter(target.rows(f"SELECT * FROM s{number}_{table}")) == expected
    assert len(completed) >= 4 and any("process ended" in event["message"] for event in events)
    assert database.rows("SELECT COUNT(*) FROM ORDERS") == [(str(ROWS * len(completed)),)]
