"""Times Penstock against DuckDB, Polars and psql, and checks that the results agree. README.md gives the method."""

import argparse
import filecmp
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import polars

import assessment
import databases
import hub
import peers
import plot
import postgres
import production
import scaling
import spill
import starts

BENCH = Path(__file__).resolve().parent
PENSTOCK = os.environ.get("PENSTOCK", str(BENCH.parent / "build" / "penstock"))
ROOM_PER_ROW = 350  # bytes: the input, and the outputs of one job
JOBS = peers.JOBS + production.JOBS + scaling.JOBS + databases.JOBS + spill.JOBS + starts.JOBS + assessment.JOBS
JOBS += hub.JOBS


def scratch_parent(rows: int) -> Path:
    memory = Path("/dev/shm")
    if memory.is_dir() and shutil.disk_usage(memory).free > rows * ROOM_PER_ROW:
        return memory
    return Path(tempfile.gettempdir())


def run_penstock(export: Path, root: Path, flags: list[str]) -> None:
    done = subprocess.run(
        [PENSTOCK, "run", export, "--root", root, "--source-dir", root / "SrcFiles", *flags],
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        sys.exit(done.stderr)


def seconds(action: Callable[[], None], output: Path) -> float:
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def has_reference_bytes(job: str, output: Path, reference: Path) -> bool:
    if job in peers.UNORDERED:
        subprocess.run(
            ["sort", "-t|", "-k1,1n", "-o", reference, reference], check=True, env={**os.environ, "LC_ALL": "C"}
        )
    return filecmp.cmp(output, reference, shallow=False)


def entrants(job: str, root: Path, rows: int) -> dict[str, tuple[Callable[[], None], Path]]:
    """How each runs the job, and where its output goes."""
    if job in production.JOBS:
        made = production.MAKERS[job](root, rows)
        return {
            "penstock": (partial(run_penstock, made.export, root, made.flags), root / "TgtFiles" / "job.out"),
            "duckdb": (partial(peers.write_query, made.query, root / "duckdb"), root / "duckdb"),
        }
    return {
        "penstock": (partial(run_penstock, BENCH / "jobs" / f"{job}.xml", root, []), root / "TgtFiles" / f"{job}.out"),
        **{
            name: (partial(run, job, root / "SrcFiles", root / name), root / name)
            for name, run in peers.peers(job).items()
        },
    }


def race(job: str, root: Path, rows: int, runs: int) -> float:
    """Prints the job's line of the table, and returns its ratio, or 0 if the output was wrong."""
    field = entrants(job, root, rows)
    actions = {name: action for name, (action, _) in field.items()}
    outputs = {name: output for name, (_, output) in field.items()}
    rounds = [{name: seconds(action, outputs[name]) for name, action in actions.items()} for _ in range(runs)]
    median = {name: statistics.median(times[name] for times in rounds) for name in actions}
    is_right = has_reference_bytes(job, outputs["penstock"], outputs["duckdb"])
    for output in [*outputs.values(), *(root / "SrcFiles").glob("*.dat"), *(root / "SessLogs").iterdir()]:
        output.unlink()

    ratio = min(taken for name, taken in median.items() if name != "penstock") / median["penstock"]
    cells = "".join(
        f"{median[name]:8.2f} s" if name in median else f"{'-':>10}" for name in ("penstock", "duckdb", "polars")
    )
    print(f"{job:10}{cells}" + (f"{ratio:8.2f}  same" if is_right else f"{'-':>8}  DIFFERENT"), flush=True)
    return ratio if is_right else 0


def race_on_files(jobs: list[str], root: Path, rows: int, runs: int, picture: Path | None) -> list[bool]:
    if not jobs:
        return []
    print(f"\nMedian of {runs}; DuckDB {duckdb.__version__}, Polars {polars.__version__}")
    print(f"{'job':10}{'Penstock':>10}{'DuckDB':>10}{'Polars':>10}{'ratio':>8}  bytes")
    ratios = {job: race(job, root, rows, runs) for job in jobs}
    if all(ratios.get(job) for job in peers.JOBS):
        print(
            f"Geometric mean of the seven file jobs: {statistics.geometric_mean(ratios[job] for job in peers.JOBS):.2f}"
        )
    if picture:
        plot.write(picture, ratios)
    return [ratio > 0 for ratio in ratios.values()]


def race_on_postgresql(jobs: list[str], root: Path, rows: int, runs: int) -> list[bool]:
    if not jobs:
        return []
    parent = scratch_parent(rows)
    with postgres.server(parent) as server:
        print(f"\nMedian of {runs}; PostgreSQL {server.psql('SHOW server_version').split()[0]} in {parent}")
        print(f"{'job':10}{'Penstock':>10}{'psql':>10}{'ratio':>8}  table")
        bench = databases.Bench(PENSTOCK, server, root, rows, runs)
        return [getattr(bench, job)() for job in jobs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)} (default: all)")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, help="default: 3 on files, 5 on PostgreSQL")
    parser.add_argument("--plot", type=Path, help="write the ratios on files to this SVG")
    arguments = parser.parse_args()
    jobs = arguments.jobs or JOBS
    if unknown := set(jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    if arguments.rows < 100 or (arguments.runs is not None and arguments.runs < 1):
        parser.error("it takes at least 100 rows and one run")

    with tempfile.TemporaryDirectory(prefix="penstock-bench-", dir=scratch_parent(arguments.rows)) as folder:
        root = Path(folder)
        if set(jobs) - set(starts.JOBS + assessment.JOBS + hub.JOBS):
            peers.generate(root / "SrcFiles", arguments.rows)
        print(f"{arguments.rows:,} rows in {root.parent}, {len(os.sched_getaffinity(0))} cores")
        results = race_on_files(
            [job for job in jobs if job in peers.JOBS + production.JOBS],
            root,
            arguments.rows,
            arguments.runs or 3,
            arguments.plot,
        )
        if "threads" in jobs:
            scaling.threads(PENSTOCK, root, arguments.runs or 3)
        if "growth" in jobs:
            scaling.growth(PENSTOCK, root, arguments.rows, arguments.runs or 3)
        if "hub" in jobs:
            results += hub.time_hub(PENSTOCK, root, arguments.runs or 3)
        if "spill" in jobs:
            results += spill.compare_all(PENSTOCK, root, arguments.rows, arguments.runs or 3)
        results += race_on_postgresql(
            [job for job in jobs if job in databases.JOBS], root, arguments.rows, arguments.runs or 5
        )
    results += starts.time_starts(PENSTOCK, [job for job in jobs if job in starts.JOBS])
    if "assessment" in jobs:
        results += assessment.time_assessment(PENSTOCK)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
