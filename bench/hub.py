"""What the hub adds to the plain sessions that move the same rows, and whether kept batches slow it down."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import postgres

JOBS = ["hub"]
ROWS = 1_000_000
KEPT = 1000
COLUMNS = {"ID": "bigint", "CUSTOMER": "integer", "NAME": "string(40)", "PLACED": "datetime", "AMOUNT": "decimal(10,2)"}


class Site:
    """A hub with one publication and one subscription, and the jobs that do without it."""

    def __init__(self, penstock: str, folder: Path, repository: str, target: str) -> None:
        self.penstock = penstock
        self.folder = folder
        folder.mkdir()
        self.save("hub", {"repository": repository, "topics": {"Sales": {"tables": {"ORDERS": COLUMNS}}},
                          "publications": {"shop": {"topic": "Sales", "files": {"ORDERS": "orders.csv"}}},
                          "subscriptions": {"billing": {"topic": "Sales", "target": target,
                                                        "tables": {"ORDERS": "BILLED"}}}})

        def write(table: str, url: str) -> dict[str, object]:
            return {"write": table, "connection": url, "create": True, "load_type": "bulk"}
        self.save("load", {"steps": [{"read": "orders.csv", "columns": COLUMNS},
                                     write("LOADED", repository)]})
        stamps = {"DIH__PUBLICATION_INSTANCE_ID": "TO_BIGINT('900000')",
                  "DIH__PUBLICATION_INSTANCE_DATE": "SESSSTARTTIME"}
        self.save("stamp", {"steps": [{"read": "orders.csv", "columns": COLUMNS}, {"compute": stamps},
                                      write("ORDERS", repository)]})
        self.save("copy", {"steps": [{"read": "LOADED", "connection": repository, "columns": COLUMNS},
                                     write("COPIED", target)]})
        self.time("hub", "apply")

    def save(self, name: str, content: object) -> None:
        (self.folder / f"{name}.yaml").write_text(json.dumps(content, indent=1))

    def put_rows(self, count: int) -> None:
        with open(self.folder / "orders.csv", "w") as file:
            print(*COLUMNS, sep=",", file=file)
            file.writelines(f"{row},{row * 7919 % 100000},customer {row * 31 % 9973},"
                            f"2024-{row % 12 + 1:02}-{row % 28 + 1:02} 10:{row % 60:02}:00,"
                            f"{row % 99991}.{row % 100:02}\n" for row in range(count))

    def time(self, *arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([self.penstock, *arguments], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    def rows_delivered(self) -> int:
        lines = subprocess.check_output([self.penstock, "hub", "events", "billing", "--json"], cwd=self.folder)
        return sum(json.loads(line)["rows_written"] for line in lines.splitlines())


def race(label: str, new_site: Callable[[], Site], runs: int) -> bool:
    rounds = []
    is_whole = True
    for _ in range(runs):
        site = new_site()
        site.put_rows(ROWS)
        rounds.append([site.time("hub", "publish"), site.time("run", "load.yaml"),
                       site.time("hub", "consume"), site.time("run", "copy.yaml"), site.time("run", "stamp.yaml")])
        is_whole &= site.rows_delivered() == ROWS
    publish, load, consume, copy, stamp = (float(statistics.median(times)) for times in zip(*rounds))
    for name, own, plain in (("publish, same table", publish, stamp), ("publish, bare table", publish, load),
                             ("consume", consume, copy)):
        print(f"{f'{label}: {name}':34}{own:9.2f} s{plain:9.2f} s{own / plain:8.2f}", flush=True)
    return is_whole


def time_with_batches_kept(label: str, new_site: Callable[[], Site]) -> None:
    site = new_site()
    site.put_rows(1000)

    def one_batch() -> float:
        site.time("hub", "publish")
        return site.time("hub", "consume")
    one_batch()
    few = statistics.median(one_batch() for _ in range(21))
    for _ in range(KEPT):
        site.time("hub", "publish")
    site.time("hub", "consume")
    many = statistics.median(one_batch() for _ in range(21))
    print(f"{f'{label}: one batch':34}{many * 1000:8.0f} ms{few * 1000:8.0f} ms{many / few:8.2f}"
          f"   with {KEPT:,} kept, against a few", flush=True)


def time_hub(penstock: str, root: Path, runs: int) -> list[bool]:
    print(f"\nThe hub against plain sessions, {ROWS:,} rows (goal 1.3); medians of {runs}")
    print(f"{'':34}{'hub':>11}{'plain':>11}{'ratio':>8}")
    folders = (root / f"hub{number}" for number in range(1000))
    with postgres.server(root.parent) as server:
        def on_sqlite() -> Site:
            return Site(penstock, next(folders), "sqlite:hub.db", "sqlite:billing.db")

        def on_postgresql() -> Site:
            server.psql("SET client_min_messages = error", "DROP SCHEMA public CASCADE", "CREATE SCHEMA public",
                        "CHECKPOINT")
            return Site(penstock, next(folders), server.url, server.url)
        results = []
        for label, new_site in (("SQLite", on_sqlite), ("PostgreSQL", on_postgresql)):
            results.append(race(label, new_site, runs))
            time_with_batches_kept(label, new_site)
    return results
