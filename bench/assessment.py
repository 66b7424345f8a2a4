"""How long check and report take on a large repository with one faulty file."""

import subprocess
import tempfile
import time
from pathlib import Path

import starts

JOBS = ["assessment"]
RUNS = 3


def best_time(command: list[str], expected: str) -> tuple[float, bool]:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
    return min(times), expected in done.stdout


def time_both(penstock: str, folder: Path, label: str) -> list[bool]:
    (folder / "faulty.xml").write_text("<POWERMART>")
    page = folder.with_suffix(".html")
    check, is_checked = best_time([penstock, "check", str(folder)], f"{3 * starts.MAPPINGS} ready")
    report, is_reported = best_time([penstock, "report", str(folder), "-o", str(page)], f"{starts.MAPPINGS} of")
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    print(f"{label:28}{megabytes:7.1f} MB{check:9.1f} s{report:9.1f} s{page.stat().st_size / 1e6:7.1f} MB", flush=True)
    for path in folder.iterdir():
        path.unlink()
    return [is_checked, is_reported]


def time_assessment(penstock: str) -> list[bool]:
    print(f"\ncheck (goal 5 s) and report (goal 60 s) on {starts.MAPPINGS:,} mappings; best of {RUNS}")
    print(f"{'repository':28}{'size':>10}{'check':>11}{'report':>11}{'page':>10}")
    objects = starts.numbered_objects()
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as scratch:
        folder = Path(scratch) / "exports"
        folder.mkdir()
        for number in range(starts.MAPPINGS):
            starts.write_export(folder / f"{number}.xml", objects, range(number, number + 1))
        results = time_both(penstock, folder, "a file each")
        starts.write_export(folder / "all.xml", objects, range(starts.MAPPINGS))
        return results + time_both(penstock, folder, "in one file")
