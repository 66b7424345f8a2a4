"""Runs the product as a user does, in a scratch root."""
import functools
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PENSTOCK = os.environ.get("PENSTOCK", str(PROJECT / "build" / "penstock"))
SHARED = PROJECT.parent / "shared"
NOW = "2024-03-15 10:20:30"
SHAPES = [["--threads", "1"], ["--threads", "2"], ["--threads", "7"], ["--threads", "7", "--batch-rows", "3"]]
SPILL_LINE = re.compile(rb"^.*Spilled to disk: .*\n", re.MULTILINE)
ON_STAND_IN = ["--threads", "3", "--spark", "stand-in"]
SPARK_LINE = re.compile(rb"^.*SPARK.*\n", re.MULTILINE)

os.environ["PATH"] = f"{Path(__file__).parent / 'spark_stand_in'}:{os.environ['PATH']}"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference material in ../shared is absent")


@functools.cache
def is_sanitized():
    return b"san_init" in Path(PENSTOCK).read_bytes()


def is_sanitizer_report(messages):
    """In a task's process, a sanitizer's exit status would pass for a failure of the task."""
    return "Sanitizer" in messages or "runtime error:" in messages


def penstock(*arguments, cwd=None, **options):
    done = subprocess.run([PENSTOCK, *map(str, arguments)], cwd=cwd, capture_output=True, timeout=300,
                          encoding="utf-8", errors="replace", **options)
    assert done.returncode in (0, 1, 2, 3) and not is_sanitizer_report(done.stderr), done.stderr
    return done


def as_text(rows):
    """Rows of values as a comma-delimited file, with None as an empty field."""
    return "".join(",".join("" if value is None else str(value) for value in row) + "\n" for row in rows)


class Outcome:
    def __init__(self, done, root):
        self.code = done.returncode
        self.messages = done.stderr
        self.report = json.loads(done.stdout) if done.stdout.strip() else None
        self.files = {str(path.relative_to(root)): path.read_bytes() for path in sorted(root.rglob("*"))
                      if path.is_file() and path.relative_to(root).parts[0] != "Storage"}

    def take_spilled(self):
        """The bytes spilled, which vary with the threads, and so leave the report and the logs."""
        self.files = {name: SPILL_LINE.sub(b"", content) if ".log" in name else content
                      for name, content in self.files.items()}
        return sum(session.pop("bytes_spilled") for session in (self.report or {}).get("sessions", []))

    def take_spark_lines(self):
        """What the logs say of the cluster, which is all that --spark may add to a run's files."""
        lines = "".join(line.decode(errors="replace") for name, content in self.files.items() if ".log" in name
                        for line in SPARK_LINE.findall(content))
        self.files = {name: SPARK_LINE.sub(b"", content) if ".log" in name else content
                      for name, content in self.files.items() if not name.endswith(".spark.txt")}
        return lines

    @property
    def counts(self):
        """Rows read, written, rejected and skipped by the first session."""
        return tuple(self.report["sessions"][0][f"rows_{kind}"] for kind in ("read", "written", "rejected", "skipped"))

    @property
    def log(self):
        return "".join(content.decode(errors="replace") for name, content in self.files.items()
                       if name.endswith(".log"))

    def text(self, target, suffix=".out"):
        return self.files[f"TgtFiles/{target}{suffix}"].decode()

    def lines(self, target, suffix=".out"):
        return self.text(target, suffix).splitlines()


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "root"
        self.root.mkdir()
        self.databases = []
        self.shapes = SHAPES
        self.converts = False

    def put(self, name, content):
        """Writes bytes, text or rows under the root."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, (str, bytes)) else as_text(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def save(self, export):
        if not isinstance(export, (str, Path)):
            export.write(self.folder / "export.xml")
            export = self.folder / "export.xml"
        if not self.converts or str(export).endswith(".yaml"):
            return export
        done = penstock("convert", export, "-o", self.folder / "converted.yaml", cwd=self.root)
        assert done.returncode == 0, done.stderr
        return self.folder / "converted.yaml"

    def run_once(self, export, *arguments):
        done = penstock("run", self.save(export), "--json", "--no-commands", "--now", NOW, "--memory", "1GB",
                        *arguments, cwd=self.root)
        return Outcome(done, self.root)

    def run(self, export, *arguments, code=0, **inputs):
        """Runs from the same start in each of SHAPES, and demands the same status, counts, files, log and tables.

        Each of inputs becomes NAME.dat among the source and the lookup files. The root is left as after one run.
        """
        for name, content in inputs.items():
            self.put(f"SrcFiles/{name}.dat", content)
            self.put(f"LkpFiles/{name}.dat", content)
        start = self.folder / "start"
        shutil.rmtree(start, ignore_errors=True)
        shutil.copytree(self.root, start, symlinks=True)
        for database in self.databases:
            database.save()
        outcomes = []
        spilled = []
        for shape in self.shapes:
            for database in self.databases if outcomes else []:
                database.restore()
            shutil.rmtree(self.root)
            shutil.copytree(start, self.root, symlinks=True)
            outcome = self.run_once(export, *arguments, *shape)
            outcome.tables = [database.contents() for database in self.databases]
            spilled.append(outcome.take_spilled())
            outcomes.append(outcome)
            outcomes[0].spark_lines = outcome.take_spark_lines()
            assert outcome.code == code, outcome.messages
            assert outcome.files == outcomes[0].files, shape
            assert outcome.report == outcomes[0].report, shape
            assert outcome.tables == outcomes[0].tables, shape
        outcomes[0].least_spilled = min(spilled)
        return outcomes[0]
