"""Gathers the first inputs of each fuzz target from our own tests and examples: seeds.py FOLDER.

It runs the quicker end-to-end tests, and keeps the files that they give to penstock. FOLDER/TARGET/seeds gets the
inputs, and FOLDER/TARGET/jobs what jobs.h describes.
"""
import hashlib
import os
import re
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(PROJECT / "tests" / "e2e"))

import harness  # noqa: E402

TESTS = ("aggregation cobol date_settings dynamic_lookup expression_ports flat_file_code_pages flat_file_delimited "
         "flat_file_fixed_width flat_file_values full_jobs joiner lookup masking movement_modes normalizer overrides "
         "partitions plan_files procedures reuse routing sequential_files settings short_jobs sql_transformation "
         "database_reader tasks workflows xml_sources xml_targets").split()
LONGEST_JOB = 40000
LONGEST_FILE = 2000
MOST_JOBS = 256  # one byte chooses among them


class Seeds:
    def __init__(self, folder):
        self.folder = folder
        self.jobs = {}

    def add(self, target, content):
        path = self.folder / target / "seeds" / hashlib.sha1(content).hexdigest()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def add_job(self, target, export, arguments):
        """Returns the byte that chooses the job, or None when there is no room for it."""
        known = self.jobs.setdefault(target, {})
        key = (export, "\n".join(arguments))
        if key not in known and len(known) < MOST_JOBS:
            folder = self.folder / target / "jobs" / str(len(known))
            folder.mkdir(parents=True)
            (folder / "export.xml").write_bytes(export)
            (folder / "arguments").write_text(key[1])
            known[key] = bytes([len(known)])
        return known.get(key)

    def add_document(self, path):
        if not path.is_file() or path.stat().st_size > LONGEST_JOB:
            return
        content = path.read_bytes()
        if b"<POWERMART" in content:
            self.add("export", content)
        elif path.suffix == ".yaml" and re.search(rb"^(steps|folders?|mappings):", content, re.MULTILINE):
            self.add("yaml_job", content)
        elif path.suffix == ".cpy":
            self.add("copybook", content)
        elif re.search(rb"^\$.*=", content, re.MULTILINE):
            self.add("parameter_file", b"\0" + content)

    def add_source(self, export, root, arguments):
        """From a run of a lone mapping that has one source and one target, and keeps nothing else."""
        sources = list(root.glob("SrcFiles/*.dat"))
        is_plain = export.count(b"<INSTANCE ") == 3 and not re.search(rb"<SESSION|<MAPPINGVARIABLE|<XML", export)
        if len(sources) != 1 or not is_plain or not sources[0].is_file():
            return
        definition = export[export.index(b"<SOURCE "):export.index(b"</SOURCE>")]
        if b'DATABASETYPE="Flat File"' in definition:
            target = "delimited" if b'DELIMITED="YES"' in definition else "fixed_width"
        elif re.search(rb'DATABASETYPE="(VSAM|PWX)', definition):
            target = "cobol"
        else:
            return
        flags = [word for pair in zip(arguments, arguments[1:]) if pair[0] in ("--set", "--mode") for word in pair]
        choice = self.add_job(target, export, [f"SrcFiles/{sources[0].name}", *flags])
        if choice is not None:
            with sources[0].open("rb") as source:
                self.add(target, choice + source.read(LONGEST_FILE))


def listen_to_tests(seeds, scratch):
    def note_call(event, details):
        if event != "subprocess.Popen" or details[0] != harness.PENSTOCK or not details[2]:
            return
        arguments, root = list(map(str, details[1])), Path(details[2])
        given = [path for path in (root / word for word in arguments[2:] if len(word) < 250) if scratch in path.parents]
        for path in given + [path for suffix in ("cpy", "prm", "txt") for path in root.rglob(f"*.{suffix}")]:
            seeds.add_document(path)
        if arguments[1] == "run" and given and given[0].name == "export.xml" and "--connection" not in arguments:
            seeds.add_source(given[0].read_bytes(), root, arguments)

    sys.addaudithook(note_call)
    pytest.main([f"--basetemp={scratch}", "--shapes=1", "--tb=line", "-k", "not postgresql and not odbc",
                 "-W", "ignore::pytest.PytestAssertRewriteWarning",
                 *(str(PROJECT / "tests" / "e2e" / f"test_{name}.py") for name in TESTS)])


def add_converted_exports(seeds):
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder) / "job.yaml"
        for export in sorted((seeds.folder / "export" / "seeds").iterdir()):
            job.unlink(missing_ok=True)
            harness.penstock("convert", export, "-o", job)
            seeds.add_document(job)


def add_expressions(seeds):
    """Each port of a case becomes the one of its type in expression.c."""
    names = {"integer": "i", "bigint": "b", "double": "f", "decimal": "n", "date": "d", "string": "s"}
    ports, bits = {}, 0
    for line in (PROJECT / "tests/unit/expr/cases.txt").read_text().splitlines():
        if line.startswith("["):
            ports = {name: names.get(kind, "i") for name, kind in re.findall(r"[];] (\w+) ([a-z]+)", line)}
            bits = ("ascii" in line) + 2 * ("exact" in line)
        elif " => " in line and not line.startswith("#"):
            text = re.sub(r"'[^']*'|\w+", lambda word: ports.get(word[0], word[0]), line.split(" => ")[0])
            seeds.add("expression", bytes([bits]) + text.encode())


def c_strings(line):
    return [text.encode("latin-1", "replace").decode("unicode_escape").encode("latin-1", "replace")
            for text in re.findall(r'"((?:[^"\\]|\\.)*)"', line)]


def add_unit_cases(seeds):
    for line in (PROJECT / "tests/unit/value/date_test.c").read_text().splitlines():
        seeds.add("date_format", b"\n".join(c_strings(line)))
    for line in (PROJECT / "tests/unit/format/parameter_file_test.c").read_text().splitlines():
        for text in c_strings(line):
            seeds.add("parameter_file", b"\0" + (text if b"=" in text else b"[%s]\n$$x=1\n" % text))


def add_caches(seeds):
    """A Lookup's cache knows the place of its source, so each is made in the folder of its job."""
    from exports import output
    from test_aggregation import INCREMENTAL, aggregating
    from test_dynamic_lookup import dynamic
    from test_lookup_caches import NAMED, PERSISTENT, looking_up
    calls = ["SUM(n)", "AVG(n)", "COUNT(*)", "MIN(n)", "MAX(s)", "FIRST(s)", "LAST(n)", "STDDEV(n)",
             "MAX(TO_DECIMAL(n, 2))", "SUM(TO_DECIMAL(n, 2))", "MIN(ADD_TO_DATE(SYSDATE, 'DD', n))"]
    ports = [output(f"p{number} string", call) for number, call in enumerate(calls)]
    lookup_rows = {"SrcFiles/src.dat": "1\n2\n3\n", "LkpFiles/LKP.dat": "1,one,01/02/2003 04:05:06,1.5\n2,,,\n"}
    jobs = [(looking_up(NAMED, ("k", "v", "d", "x")), [], lookup_rows), (looking_up(PERSISTENT), [], lookup_rows),
            (dynamic(settings=NAMED)[0], [],
             {"SrcFiles/src.dat": "1,new,2,1\n5,five,,0\n", "LkpFiles/LKP.dat": "1,1,one,1\n2,2,,\n"}),
            (aggregating(*ports, group_by=("k", "s"), passed=("k", "s")), INCREMENTAL,
             {"SrcFiles/src.dat": "1,2,a\n1,3,a\n,,\n"})]
    for number, (export, flags, files) in enumerate(jobs + jobs[-1:]):
        flags = flags + ["--set", "Enable high precision=YES"] * (number == len(jobs))
        folder = seeds.folder / "cache_file" / "jobs" / str(number)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        export.write(folder / "export.xml")
        done = harness.penstock("run", "export.xml", *flags, cwd=folder)
        assert done.returncode == 0, done.stderr
        [cache] = (folder / "Cache").iterdir()
        (folder / "arguments").write_text("\n".join([f"Cache/{cache.name}", *flags]))
        seeds.add("cache_file", bytes([number, 1]) + cache.read_bytes())


def thrift_value(value):
    """Its type and its bytes. A dict is a struct, by the numbers of its fields."""
    if isinstance(value, dict):
        fields = [(number, *thrift_value(field)) for number, field in value.items()]
        return 12, b"".join(struct.pack(">bh", kind, number) + data for number, kind, data in fields) + b"\0"
    if isinstance(value, list):
        items = [thrift_value(item) for item in value]
        return 15, struct.pack(">bi", items[0][0] if items else 12, len(items)) + b"".join(data for _, data in items)
    if isinstance(value, bytes):
        return 11, struct.pack(">i", len(value)) + value
    return (4, struct.pack(">d", value)) if isinstance(value, float) else (8, struct.pack(">i", value))


def add_conversations(seeds):
    """Only the tests on a cluster meet a HiveServer2, so these follow the calls in connect/database/hive."""
    def conversation(first_byte, columns):
        page = [{7 if isinstance(values[0], bytes) else 4: {1: values, 2: b"\x04"}} for values in columns]
        responses = [{2: 7, 3: {1: b"session"}}, {2: {1: b"operation"}}, {2: 1}, {2: 2},
                     {2: {1: [{1: b"t.c"}] * len(columns)}}, {3: {2: [], 3: page}}, {3: {2: []}}, {},
                     {1: {1: 3, 3: b"42000", 5: b"refused\n\tat Server"}}]
        bodies = [thrift_value({0: {1: {1: 0}, **response}})[1] for response in responses]
        return bytes([first_byte]) + b"".join(struct.pack(">bH", 2, len(body)) + body for body in bodies)

    seeds.add("thrift", conversation(0, [[b"text", b"", b""], [1, -2, 0], [1.5, 0.0, 0.0], [b"12.50", b"x", b""],
                                         [b"2024-02-29 01:02:03.5", b"2024-02-29", b""]]))
    seeds.add("thrift", conversation(16, [[b"id", b"day", b"", b"# Partition Information", b"day"],
                                          [b"int", b"decimal(9,2)", b"", b"", b"date"]]))


def main(folder):
    # The reference material is not ours, and must not become a seed.
    harness.SHARED = Path(os.devnull)
    harness.needs_shared = pytest.mark.skip
    for old in [*folder.glob("*/seeds"), *folder.glob("*/jobs")]:
        shutil.rmtree(old)
    seeds = Seeds(folder)
    for path in sorted((PROJECT / "examples").rglob("*")):
        seeds.add_document(path)
    add_expressions(seeds)
    add_unit_cases(seeds)
    add_conversations(seeds)
    add_caches(seeds)
    with tempfile.TemporaryDirectory() as scratch:
        listen_to_tests(seeds, Path(scratch).resolve())
    add_converted_exports(seeds)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
