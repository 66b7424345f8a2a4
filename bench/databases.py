"""The jobs on PostgreSQL: a bulk load, an upsert and a masked copy against psql, and the memory of a long read."""
import itertools
import os
import statistics
import subprocess
import sys
import time
import xml.etree.ElementTree as ET
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from postgres import Server, programs

JOBS = ["load", "upsert", "read", "plan"]
LOAD = Path(__file__).resolve().parent / "jobs" / "load.xml"
COLUMNS = {"order_id": "bigint", "cust_id": "integer", "qty": "integer", "price": "numeric(10,2)",
           "order_date": "timestamp", "status": "varchar(10)", "clerk": "varchar(30)", "note": "varchar(40)"}
TABLE = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
FINGERPRINT = "SELECT count(*), sum(hashtextextended(t::text, 0)) FROM orders_dw t"
# A child's peak memory starts at its parent's, so a small process stands between.
PEAK_KILOBYTES = ("import resource, subprocess, sys;"
                  "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
                  "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
PLAN = """
source: "{source}"
target: "{target}"
mask:
  orders_dw.cust_id: key
  orders_dw.price: {{rule: blur, percent: 10}}
  orders_dw.order_date: {{rule: blur, days: 30}}
  orders_dw.clerk: last_name
  orders_dw.note: key
"""
UNMASKED = "SELECT count(*), sum(hashtextextended((order_id, qty, status)::text, 0)) FROM orders_dw"


def copy_from(table: str, path: Path) -> str:
    return f"\\copy {table} FROM '{path}' (FORMAT csv, HEADER)"


@dataclass
class Bench:
    """Each job prints its line, and says whether the result was right."""
    penstock: str
    server: Server
    root: Path
    rows: int
    runs: int

    def command(self, export: Path, *settings: str) -> list[str]:
        flags = [flag for setting in settings for flag in ("--set", setting)]
        return [self.penstock, "run", str(export), "--root", str(self.root), "--connection", f"*={self.server.url}",
                *flags]

    def race(self, job: str, rows: int, setup: list[str], command: list[str], peer: list[str],
             fingerprint: str = FINGERPRINT) -> bool:
        actions: list[Callable[[], object]] = [lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL),
                                               lambda: self.server.psql(*peer)]
        times: list[list[float]] = [[], []]
        results = set()
        for run in range(self.runs):
            for action, taken in zip(actions, times):
                self.server.psql("SET client_min_messages = error", "DROP TABLE IF EXISTS orders_dw", *setup,
                                 "CHECKPOINT")
                start = time.perf_counter()
                action()
                taken.append(time.perf_counter() - start)
                if run == 0:
                    results.add(self.server.psql(fingerprint))
        self.server.psql("DROP TABLE orders_dw")
        ours, theirs = (statistics.median(taken) for taken in times)
        verdict = f"{theirs / ours:8.2f}  same" if len(results) == 1 else f"{'-':>8}  DIFFERENT"
        print(f"{job:10}{ours:8.2f} s{theirs:8.2f} s{verdict}, {rows:,} rows", flush=True)
        return len(results) == 1

    def load(self) -> bool:
        peer = ["TRUNCATE orders_dw", copy_from("orders_dw", self.root / "SrcFiles" / "orders.csv")]
        return self.race("load", self.rows, [f"CREATE TABLE orders_dw ({TABLE})"], self.command(LOAD), peer)

    def upsert(self) -> bool:
        """A fifth of the orders, every other one of which is in the table with older values."""
        rows = self.rows // 5
        changes = self.root / "SrcFiles" / "changes.csv"
        with open(changes.with_name("orders.csv"), "rb") as orders, open(changes, "wb") as first:
            first.writelines(itertools.islice(orders, rows + 1))
        export = ET.parse(LOAD)
        next(export.iter("TARGETFIELD")).set("KEYTYPE", "PRIMARY KEY")
        export.write(self.root / "upsert.xml")
        setup = [f"CREATE TABLE orders_dw ({TABLE}, PRIMARY KEY (order_id))",
                 "INSERT INTO orders_dw SELECT i, 1, 1, 1, '2014-01-01', 'open', 'nobody', md5(i::text) "
                 f"FROM generate_series(2, {rows}, 2) i", "VACUUM ANALYZE orders_dw"]
        command = self.command(self.root / "upsert.xml", f"Source filename={changes.name}", "Target load type=Normal",
                               "Treat source rows as=Update", "Update else Insert=YES",
                               "Truncate target table option=NO")
        assignments = ", ".join(f"{name} = excluded.{name}" for name in list(COLUMNS)[1:])
        peer = [f"CREATE TEMPORARY TABLE staging ({TABLE})", copy_from("staging", changes),
                f"INSERT INTO orders_dw SELECT * FROM staging ON CONFLICT (order_id) DO UPDATE SET {assignments}"]
        return self.race("upsert", rows, setup, command, peer)

    def read(self) -> bool:
        """The orders twice over, from a table to a file."""
        fill = copy_from("once", self.root / "SrcFiles" / "orders.csv")
        self.server.psql(f"CREATE UNLOGGED TABLE once ({TABLE})", fill,
                         "CREATE VIEW orders AS SELECT * FROM once UNION ALL SELECT * FROM once")
        export = ET.parse(LOAD)
        source = next(export.iter("SOURCE"))
        source.set("DATABASETYPE", "Oracle")
        source[:] = source.findall("SOURCEFIELD")
        session = next(export.iter("SESSION"))
        session[:] = [part for part in session if part.tag != "SESSIONEXTENSION"]
        export.write(self.root / "read.xml")
        command = self.command(self.root / "read.xml", "Writer=File Writer", "ORDERS_DW.DELIMITED=YES",
                               "Output filename=read.out")
        kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK_KILOBYTES, *command]))
        self.server.psql("DROP VIEW orders", "DROP TABLE once")
        output = self.root / "TgtFiles" / "read.out"
        with open(output, "rb") as lines:
            count = sum(1 for _ in lines)
        output.unlink()
        is_right = count == 2 * self.rows
        print(f"{'read':10}{kilobytes / 1024:7.0f} MB at the peak, {count:,} rows{'' if is_right else ', WRONG'}",
              flush=True)
        return is_right

    def plan(self) -> bool:
        """The orders, from one database to a new table in another, with five columns masked."""
        self.server.psql("CREATE DATABASE production")
        source = Server(self.server.folder, "production")
        source.psql(f"CREATE TABLE orders_dw ({TABLE})", copy_from("orders_dw", self.root / "SrcFiles" / "orders.csv"),
                    "ALTER TABLE orders_dw ADD PRIMARY KEY (order_id)", "VACUUM ANALYZE orders_dw")
        (self.root / "plan.yaml").write_text(PLAN.format(source=source.url, target=self.server.url))
        os.environ["PENSTOCK_MASK_KEY"] = "the secret of the benchmark"
        command = [self.penstock, "plan", "run", str(self.root / "plan.yaml"), "--root", str(self.root)]
        pipe = f"\\! '{programs()}/pg_dump' '{source.url}' | '{programs()}/psql' -Xq '{self.server.url}'"
        is_right = self.race("plan", self.rows, [], command, [pipe], UNMASKED)
        kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK_KILOBYTES, *command]))
        self.server.psql("DROP TABLE orders_dw", "DROP DATABASE production")
        print(f"{'':10}{kilobytes / 1024:7.0f} MB at the peak", flush=True)
        return is_right
