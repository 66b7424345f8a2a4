"""Times Penstock on Spark against Spark SQL on the same cluster. make bench-cluster runs it."""

import argparse
import filecmp
import hashlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from service import installed
from spark_cluster import Spark

BENCH = Path(__file__).resolve().parent
PENSTOCK = os.environ.get("PENSTOCK", str(BENCH.parent / "build" / "penstock"))
JOBS = ["cleanse", "aggregate"]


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


def race(job: str, root: Path, spark: Spark, runs: int) -> bool:
    """Each time is that of the whole command, with the start of its Spark application."""
    run: list[str | Path] = [PENSTOCK, "run", BENCH / "jobs" / f"{job}.xml", "--root", root, "--target-dir"]
    submit: list[str | Path] = ["spark-submit", "--master", spark.master, BENCH / "spark_sql.py"]
    commands = [
        [*run, root / "spread", "--spark", spark.master],
        [*submit, job, root / "SrcFiles", root / "sql"],
        [*run, root / "local"],
    ]
    rounds = [[seconds(command, spark.environment) for command in commands] for _ in range(runs)]
    spread, sql, local = (statistics.median(times[i] for times in rounds) for i in range(len(commands)))
    output = root / "spread" / f"{job}.out"
    is_same = filecmp.cmp(output, root / "local" / output.name, shallow=False)
    agrees = digest([output]) == digest(sorted((root / "sql").glob("part-*")))
    verdict = "same" if is_same and agrees else "DIFFERENT from " + ("Spark SQL" if is_same else "the local run")
    print(f"{job:10}{spread:10.1f} s{sql:10.1f} s{sql / spread:8.2f}{local:10.1f} s  {verdict}", flush=True)
    return is_same and agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as folder, Spark(folder, java_options="") as spark:
        root = Path(folder)
        script = f"import pathlib, sys, peers; peers.generate(pathlib.Path(sys.argv[1]), {arguments.rows})"
        seconds([installed("peers") / "bin/python", "-c", script, root / "SrcFiles"], {"PYTHONPATH": str(BENCH)})
        spark.bring_up()
        print(f"{arguments.rows:,} rows, median of {arguments.runs}; two workers of one core")
        print(f"{'job':10}{'--spark':>12}{'Spark SQL':>12}{'ratio':>8}{'local':>12}  bytes", flush=True)
        results = [race(job, root, spark, arguments.runs) for job in JOBS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
