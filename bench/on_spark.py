"""Times Penstock on Spark against Spark SQL on the same cluster. make bench-cluster runs it."""

import argparse
import filecmp
import hashlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from service import installed
from spark_cluster import Spark

BENCH = Path(__file__).resolve().parent
PENSTOCK = os.environ.get("PENSTOCK", str(BENCH.parent / "build" / "penstock"))
IN_SQL = ["cleanse", "aggregate"]
JOBS = [*IN_SQL, "match"]
FEW_ROWS = 1000
CORES = 2
LARGER_CLUSTER = 32


class Times(NamedTuple):
    spread: float
    in_stages: float
    sql: float  # 0 for a job that is not in SQL
    local: float


def seconds(command: list[str | Path], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def digest(paths: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while piece := file.read(1 << 20):
                total.update(piece)
    return total.hexdigest()


def generate(root: Path, rows: int) -> None:
    script = f"import pathlib, sys, peers; peers.generate(pathlib.Path(sys.argv[1]), {rows})"
    seconds([installed("peers") / "bin/python", "-c", script, root / "SrcFiles"], {"PYTHONPATH": str(BENCH)})


def run_each_way(job: str, root: Path, spark: Spark) -> Times:
    """Each time is that of the whole command, with the start of its Spark application."""
    [file] = (BENCH / "jobs").glob(f"{job}.*")
    run: list[str | Path] = [PENSTOCK, "run", file, "--root", root, "--source-dir", root / "SrcFiles", "--target-dir"]
    submit: list[str | Path] = ["spark-submit", "--master", spark.master, BENCH / "spark_sql.py"]
    spread = seconds([*run, root / "spread", "--spark", spark.master], spark.environment)
    [log] = root.glob("SessLogs/*.spark.txt")
    stages = re.findall(r"Job \d+ finished: .* took ([\d.]+) (m?s)", log.read_text())
    log.unlink()
    return Times(spread, sum(float(took) / (1000 if unit == "ms" else 1) for took, unit in stages),
                 seconds([*submit, job, root / "SrcFiles", root / "sql"], spark.environment) if job in IN_SQL else 0,
                 seconds([*run, root / "local"], spark.environment))


def race(job: str, root: Path, spark: Spark, runs: int) -> Times:
    rounds = [run_each_way(job, root, spark) for _ in range(runs)]
    output = root / "spread" / f"{job}.out"
    if not filecmp.cmp(output, root / "local" / output.name, shallow=False):
        sys.exit(f"{job}: the output differs from the local run's")
    if rounds[0].sql and digest([output]) != digest(sorted((root / "sql").glob("part-*"))):
        sys.exit(f"{job}: the output differs from Spark SQL's")
    return Times._make(statistics.median(times) for times in zip(*rounds))


def break_even(few: Times, many: Times, rows: int) -> str:
    """If the stages shrink in step with the cores, while the start and the driver's share stay."""
    in_stages = many.in_stages - few.in_stages
    in_driver = many.spread - few.spread - in_stages
    gain = many.local - few.local - in_driver - in_stages * CORES / LARGER_CLUSTER
    verdict = f"from {rows * (few.spread - few.local) / gain / 1e6:,.0f} million rows" if gain > 0 else "never"
    return (f"start {few.spread:.1f} s, stages {in_stages:.1f} s, driver {in_driver:.1f} s; "
            f"{LARGER_CLUSTER} cores would beat the local run: {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("jobs", nargs="*", default=JOBS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as folder, Spark(folder, java_options="") as spark:
        root = Path(folder)
        generate(root / "few", FEW_ROWS)
        generate(root / "many", arguments.rows)
        spark.bring_up()
        print(f"{arguments.rows:,} rows, median of {arguments.runs}; {CORES} workers of one core")
        print(f"{'job':10}{'--spark':>12}{'Spark SQL':>12}{'ratio':>8}{'local':>12}", flush=True)
        for job in arguments.jobs:
            few = race(job, root / "few", spark, 1)
            many = race(job, root / "many", spark, arguments.runs)
            against_sql = f"{many.sql:10.1f} s{many.sql / many.spread:8.2f}" if many.sql else ""
            print(f"{job:10}{many.spread:10.1f} s{against_sql:20}{many.local:10.1f} s  "
                  f"{break_even(few, many, arguments.rows)}", flush=True)


if __name__ == "__main__":
    main()
