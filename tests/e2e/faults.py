"""Runs a job with one fault at a time, through tests/faults/seam.c, and judges what each run leaves behind.

A job's parts are its target files, tables, caches and stored values. Two runs without a fault show how each part looks
when it is old, new and made a second time; the job itself says what the new targets must hold.
"""
import functools
import os
import re
import shutil
import sqlite3
import struct
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from harness import NOW, PENSTOCK, is_sanitizer_report
from plans import KEY

SEAM = Path(PENSTOCK).with_name("libfault_seam.so")
# In the order of the seam's fault_kind, each with the words that make its message clear.
DISK = "Input/output error|disk I/O error"
FULL = "No space left on device|disk is full|disk I/O error"
CAUSES = {"allocate": "out of memory", "library allocate": ".", "open": f"{DISK}|unable to open database|readonly",
          "read": DISK, "write": f"{DISK}|{FULL}", "sync": DISK, "rename": DISK, "remove": DISK,
          "network": "(?i)connect|server|socket|NameNode|DataNode", "full": FULL, "kill": ""}
# After these the process had no chance, or no way, to remove what it had made.
UNTIDY = {"allocate", "library allocate", "remove", "network", "kill"}
PLAN = struct.Struct(f"qq{len(CAUSES)}q128s")
LITTER = re.compile(r"(^|/)\.|\.ready$|^(Temp|tmp)/")
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]
ON_SMALL_DISK = """
    set -e; cd "$1"; free=$2; shift 2
    mount -t tmpfs none root
    cp -a start/. root
    echo "a size of 0 would mean no limit" > root/ballast
    page=$(getconf PAGESIZE)
    mount -o remount,size=$((($(df -B $page --output=used root | tail -1) + free) * page)) root
    status=0; env -C root "$@" || status=$?
    rm -rf after; cp -a root after; umount root; rm -rf root; mv after root
    exit $status"""


@functools.cache
def can_mount():
    trial = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "none", tempfile.gettempdir()]
    return subprocess.run(trial, capture_output=True).returncode == 0


def copy_tree(origin, destination):
    shutil.rmtree(destination, ignore_errors=True)
    shutil.copytree(origin, destination)


class Job:
    """follows names, for a part, the one whose progress decides what the next run makes of it; by default itself."""

    def __init__(self, work, request):
        self.work = work
        self.root = work.root
        self.put = work.put
        self.fixture = request.getfixturevalue
        self.when_done = request.addfinalizer
        self.arguments = []
        self.expected = {}
        self.follows = {}
        self.queries = {}
        self.server = None
        self.reset_server = lambda: None
        self.settle_server = lambda: None
        self.more_litter = lambda: []
        self.judged = set()
        (self.root / "tmp").mkdir()

    def runs(self, export, *flags):
        self.arguments = ["run", self.work.save(export), "--now", NOW, "--threads", "1", *flags]

    def call(self, kind="kill", nth=0, prefix=(), **environment):
        """The outcome also has the calls of each kind that were made, and the one that failed."""
        plan = self.work.folder / "fault-plan"
        plan.write_bytes(PLAN.pack(list(CAUSES).index(kind), nth, *[0] * len(CAUSES), b""))
        environment = {
            **os.environ, "TMPDIR": str(self.root / "tmp"), "PENSTOCK_MASK_KEY": KEY, "no_proxy": "*",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            **({} if prefix else {"LD_PRELOAD": str(SEAM), "FAULT_PLAN": str(plan)}), **environment}
        done = subprocess.run([*prefix, PENSTOCK, *self.arguments], cwd=self.root, env=environment,
                              capture_output=True, timeout=120, encoding="utf-8", errors="replace")
        self.settle_server()
        _, _, *counts, victim = PLAN.unpack(plan.read_bytes())
        done.counts = dict(zip(CAUSES, counts))
        done.victim = victim.split(b"\0")[0].decode()
        return done

    def succeed(self):
        done = self.call()
        assert done.returncode == 0 and not is_sanitizer_report(done.stderr), done.stderr
        return done

    def rows(self, name, sql):
        """From a copy, since to open the file itself would mend it for the next run."""
        copy = self.work.folder / "looked-at"
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        for path in self.root.glob(f"{name}*"):
            shutil.copyfile(path, copy / path.name)
        with closing(sqlite3.connect(copy / Path(name).name)) as database:
            return database.execute(sql).fetchall() if database.execute("PRAGMA page_count").fetchone()[0] else []

    def files(self):
        return {os.path.relpath(os.path.join(folder, name), self.root): Path(folder, name)
                for folder, folders, names in os.walk(self.root) for name in folders + names}

    def parts(self):
        found = {name: path.read_bytes() for name, path in self.files().items()
                 if name.startswith(("TgtFiles/", "Cache/")) and path.is_file()
                 and not LITTER.search(name) and not name.endswith(".partial")}
        for table in ("sequences", "variables"):
            found[table] = self.rows("Storage/penstock.db", f"SELECT * FROM {table}")
        found.update({name: self.rows(*query) for name, query in self.queries.items()})
        return {**found, **(self.server() if self.server else {})}

    def litter(self):
        return sorted([name for name in self.files() if LITTER.search(name)] + self.more_litter())

    def reset(self):
        copy_tree(self.work.folder / "start", self.root)
        self.reset_server()

    def learn(self):
        copy_tree(self.root, self.work.folder / "start")
        self.reset()
        self.old = self.parts()
        self.counts = self.succeed().counts
        self.new = self.parts()
        self.rejects = self.read_rejects()
        assert self.expected and {name: self.new[name] for name in self.expected} == self.expected
        assert all(self.old.get(name) != self.new[name] for name in [*self.expected, *self.follows.values()])
        self.succeed()
        self.again = self.parts()

    def read_rejects(self):
        return {path.name: path.read_bytes() for path in self.root.glob("BadFiles/*")}

    def judge(self, kind, done):
        parts = self.parts()
        if is_sanitizer_report(done.stderr) or "signal" in done.stderr:
            raise AssertionError("it crashed or leaked")
        elif done.returncode == 0:
            assert self.read_rejects() == self.rejects
            assert parts == self.new or (self.follows and "next run" in done.stderr)
        elif kind == "kill":
            assert done.returncode == -9
        else:
            is_clear = done.returncode in (1, 2) and re.search(CAUSES[kind], done.stderr + done.stdout)
            assert is_clear
        for name in {*parts, *self.old}:
            assert parts.get(name) in (self.old.get(name), self.new.get(name)), name
        if parts["variables"] != self.old["variables"]:
            assert all(parts.get(name) == self.new[name] for name in self.expected)
        litter = self.litter()
        assert kind in UNTIDY or not litter or "next run" in done.stderr, litter
        self.judge_next_run(parts, litter)

    def judge_next_run(self, parts, litter):
        """Most faults leave what another has left already, and one next run stands for them all."""
        journals = [name for name in self.files() if name.endswith(("-journal", "-wal", ".partial"))]
        state = repr([sorted(parts.items()), re.sub(r"-\w{6,}", "", repr(litter)), sorted(journals)])
        if state in self.judged:
            return
        self.succeed()
        has_moved = {name: parts.get(name) != self.old.get(name) for name in self.new}
        assert self.parts() == {name: (self.again if has_moved[self.follows.get(name, name)] else self.new)[name]
                                for name in self.new}
        assert not self.litter() and not list(self.root.rglob("*.partial"))
        self.judged.add(state)

    def fault(self, kind, nth):
        """What is wrong after a run whose nth call of that kind failed, if anything."""
        self.reset()
        done = self.call(kind, nth)
        try:
            self.judge(kind, done)
        except AssertionError as error:
            return f"{kind} {nth} ({done.victim}): status {done.returncode}: {done.stderr[-1500:]}\n{error}"

    def on_small_disk(self, free_pages):
        """Runs it on a real file system with so many pages free, in a mount namespace of its own."""
        self.reset()
        done = self.call(prefix=[*PRIVATE_MOUNTS, "sh", "-c", ON_SMALL_DISK, "sh", self.work.folder, str(free_pages)])
        self.judge("full", done)
        return done
