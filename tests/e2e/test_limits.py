"""The limits of docs/limits.md: what is within one works, and what passes it is refused by name in bounded memory.

A sanitizer cannot start in a small address space, so its builds run only the small cases, and without a bound.
"""
import gzip
import resource
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from exports import Export, add, output
from flat_files import MATCH_QUOTES, reading
from harness import is_sanitized, penstock

MB = 1 << 20
large = pytest.mark.skipif(is_sanitized(), reason="it takes a bounded address space, or long under a sanitizer")


def bounded(work, *arguments, code, megabytes=1000, **options):
    """Runs as under ulimit -v, and gives all that was printed. To run out of memory is not to refuse."""
    def bound():
        if not is_sanitized():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB,) * 2)

    done = penstock(*arguments, "--threads", "2", cwd=work.root, preexec_fn=bound, **options)
    assert done.returncode == code and "out of memory" not in done.stderr, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout + done.stderr


def refusal(work, job, *arguments, **options):
    path = work.put("job.yaml", job) if isinstance(job, str) else work.save(job)
    return bounded(work, "check", path, *arguments, code=2, **options)


def sparse(work, name, start, size):
    path = work.put(name, start)
    with path.open("r+b") as file:
        file.truncate(size)
    return path


def names(count):
    return [f"c{number}" for number in range(count)]


def copying(columns=1):
    export = Export()
    export.target("out", export.source("src", ", ".join(f"{name} integer" for name in names(columns))))
    return export


def computing(expression, kind="integer"):
    export = Export()
    node = export.expression("EXP", export.source("src", "s string(20000000)"), output(f"o {kind}", expression))
    export.target("out", node.only("o"))
    return export


def short_job(columns, steps=()):
    listed = ", ".join(f"{name}: integer" for name in names(columns))
    return "\n  - ".join(["steps:", f"{{read: in.csv, columns: {{{listed}}}}}", *steps, "write: out.csv\n"])


def full_job(columns, steps):
    """The steps stand last first, so that reading the first goes through them all."""
    listed = ", ".join(f"{name}: integer" for name in names(columns))
    chain = [f"s{number}: {{type: expression, from: s{number - 1}}}" for number in range(steps, 0, -1)]
    lines = [f"out: {{target: out, from: s{steps}}}", *chain, "s0: {type: qualifier, from: src}", "src: {source: src}"]
    return (f"sources: {{src: {{columns: {{{listed}}}}}}}\ntargets: {{out: {{columns: {{{listed}}}}}}}\n"
            "mappings:\n  m:\n    steps:\n" + "".join(f"      {line}\n" for line in lines))


@pytest.mark.parametrize("name, size, words", [
    ("big.xml", 2048, "big.xml reaches the limit of 2048 MB for an export"),
    ("big.yaml", 256, "big.yaml reaches the limit of 256 MB for a YAML file"),
])
def test_a_file_past_its_limit_is_not_read(work, name, size, words):
    assert words in refusal(work, sparse(work, name, "<", size * MB), megabytes=200)


@large
def test_an_endless_export_is_given_up(work):
    assert "/dev/zero reaches the limit of 512 MB for a pipe or a device" in refusal(work, Path("/dev/zero"))


def test_an_export_may_come_through_a_pipe(work):
    assert "1 ready" in bounded(work, "check", "/dev/stdin", code=0, input=work.save(copying(1000)).read_text())


def test_parameter_files_are_bounded(work):
    export = work.save(copying())
    huge = sparse(work, "huge.prm", "[Global]\n", 64 * MB)
    assert "huge.prm reaches the limit of 64 MB" in bounded(work, "run", export, "--param-file", huge, code=2)
    many = work.put("many.prm", "[Global]\n" + "".join(f"$${name}=1\n" for name in names(20001)))
    assert "many.prm:1: the section passes the limit of 20000 parameters" in bounded(
        work, "run", export, "--param-file", many, code=2)


def test_parameters_that_double_each_other_are_refused(work):
    values = {f"$$a{number}": f"$$a{number + 1}$$a{number + 1}" for number in range(60)}
    words = "$$a0 passes the limit of 1000 names or 64 MB"
    export = copying()
    lines = work.put("doubling.prm", "[Global]\n" + "".join(f"{name}={value}\n" for name, value in values.items()))
    assert words in refusal(work, export, "--param-file", lines, "--set", "Source filename=$$a0")
    for name, value in values.items():
        export.parameter(f"{name} string", value)
    assert words in refusal(work, export, "--set", "Source filename=$$a0")


@pytest.mark.parametrize("start, words", [
    ("<POWERMART>" + "<a>" * 100000, "Excessive depth in document: 256"),
    ('<!DOCTYPE POWERMART [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><POWERMART>&b;', "it declares XML entities"),
], ids=["depth", "entities"])
def test_xml_cannot_unfold(work, start, words):
    assert words in refusal(work, work.put("export.xml", start))


def doubling_aliases(first, levels):
    return f"a0: &a0 {first}\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, levels))


@pytest.mark.parametrize("text, words", [
    (doubling_aliases("x", 40), "aliases repeat more than the limit of 1000000 values or 64 MB of text"),
    (doubling_aliases("x" * MB, 15), "aliases repeat more than the limit of 1000000 values or 64 MB of text"),
    ("".join(f"- &{name} x\n" for name in names(300000)), "the limit of 10000 anchors"),
    ("[" * MB, "the limit of 64 levels"),
    ("- " * (10 * MB), "the limit of 64 levels"),
], ids=["values", "text", "anchors", "brackets", "dashes"])
def test_yaml_cannot_unfold(work, text, words):
    assert words in refusal(work, text)


@pytest.mark.parametrize("nest", ["(%s)", "ABS(%s)", "1 + %s"])
def test_expressions_nest_to_their_limit(work, nest):
    def nested(depth):
        before, after = nest.split("%s")
        return before * depth + "LENGTH(s)" + after * depth

    work.put("SrcFiles/src.dat", "abc\n")
    assert work.run_once(computing(nested(1990))).lines("out") == ["1993" if "+" in nest else "3"]
    assert "nest more than 2000 deep" in refusal(work, computing(nested(100000)))


@large
@pytest.mark.parametrize("body, count, words", [
    (":UDF.f{0}(x) + :UDF.f{0}(x)", 40, "more than 1000000 parts"),
    (":UDF.f{0}(:UDF.f{0}(x))", 40, "more than 1000000 parts"),
    (":UDF.f{0}(x)", 3000, "nest more than 2000 deep"),
])
def test_user_functions_cannot_unfold(work, body, count, words):
    export = computing(f":UDF.f{count}(LENGTH(s))")
    for number in range(count + 1):
        function = add(export.folder, "EXPRMACRO", NAME=f"f{number}", MACROTYPE="Public",
                       EXPRESSION=body.format(number - 1) if number else "x")
        add(function, "MACROARGUMENT", NAME="x", ARGORDER=1)
    assert words in refusal(work, export)


def nested_worklets(depth, copies):
    """Each worklet holds the next so many times."""
    export = copying()
    for level in range(depth + 1):
        holder = add(export.folder, "WORKLET" if level else "WORKFLOW", NAME=f"w{level}")
        add(holder, "TASKINSTANCE", NAME="Start", TASKNAME="Start", TASKTYPE="Start")
        for name in names(copies if level < depth else 0):
            add(holder, "TASKINSTANCE", NAME=name, TASKNAME=f"w{level + 1}", TASKTYPE="Worklet", REUSABLE="YES")
            add(holder, "WORKFLOWLINK", FROMTASK="Start", TOTASK=name)
    return export


def test_worklets_nest_to_their_limit(work):
    assert work.run_once(nested_worklets(25, 1)).code == 0
    assert "worklets are nested past the limit of 25 levels" in refusal(work, nested_worklets(26, 1))


@large
def test_worklets_cannot_multiply(work):
    assert "the workflow passes the limit of 20000 tasks" in refusal(work, nested_worklets(20, 10))


@large
@pytest.mark.parametrize("job, words", [
    (lambda: short_job(50001), "50001 ports or columns are more than the limit of 50000"),
    (lambda: full_job(50001, 1), "50001 ports or columns are more than the limit of 50000"),
    (lambda: short_job(1, ["filter: c0 > 0"] * 20000), "the limit of 5000 sources, transformations and targets"),
    (lambda: full_job(1, 20000), "the limit of 5000 sources, transformations and targets"),
    (lambda: short_job(4000, ["filter: c0 > 0"] * 4000), "the limit of 1000000 ports in all"),
    (lambda: full_job(4000, 4000), "the limit of 1000000 ports in all"),
])
def test_a_job_past_a_limit_is_refused(work, job, words):
    assert words in refusal(work, job())


@large
def test_an_export_past_a_limit_blocks_only_that_mapping(work):
    def reusing(ports, count):
        export = copying()
        shared = add(export.folder, "TRANSFORMATION", NAME="wide", TYPE="Expression", REUSABLE="YES")
        for name in names(ports):
            add(shared, "TRANSFORMFIELD", NAME=name, DATATYPE="integer", PRECISION=10, PORTTYPE="INPUT/OUTPUT")
        mapping = add(export.folder, "MAPPING", NAME="m_large", ISVALID="YES")
        for name in names(count):
            add(mapping, "INSTANCE", NAME=name, TRANSFORMATION_NAME="wide", TYPE="TRANSFORMATION", REUSABLE="YES",
                TRANSFORMATION_TYPE="Expression")
        return export

    for ports, count, words in [(50001, 1, "c0: 50001 ports or columns"), (1, 5001, "the limit of 5000 sources"),
                                (5000, 5000, "the limit of 1000000 ports in all")]:
        report = refusal(work, reusing(ports, count))
        assert words in report and "1 ready, 1 blocked" in report


@large
@pytest.mark.parametrize("form, columns, steps", [("short", 50000, 1), ("full", 10000, 1), ("short", 1, 4990),
                                                  ("full", 1, 4990)])
def test_a_job_at_the_limits_runs(work, form, columns, steps):
    rows = ",".join(names(columns)) + "\n" + ",".join(str(number + 1) for number in range(columns)) + "\n"
    job = short_job(columns, ["filter: c0 > 0"] * steps) if form == "short" else full_job(columns, steps)
    work.put("in.csv" if form == "short" else "SrcFiles/src.dat", rows)
    bounded(work, "run", work.put("job.yaml", job), code=0)
    assert (work.root / ("out.csv" if form == "short" else "TgtFiles/out.out")).read_text() == rows


def test_a_variable_cannot_claim_any_room(work):
    export = copying()
    export.parameter("$$V string(2000000000)", aggregation="MAX")
    assert "precision 2000000000 with scale 0 is outside the limits of 104857600" in refusal(work, export)


def row_error(work, expression, row, megabytes=1000):
    """Of a run in which the row fails, and the short one after it does not."""
    work.put("SrcFiles/src.dat", row + "\nb\n")
    bounded(work, "run", work.save(computing(expression)), code=0, megabytes=megabytes)
    assert len((work.root / "TgtFiles/out.out").read_text().splitlines()) == 1
    return next(work.root.glob("SessLogs/*.log")).read_text()


@large
@pytest.mark.parametrize("expression", [
    "LPAD('', LENGTH(s) * 100000)", "REPLACESTR(1, s, 'a', s)", "REG_REPLACE(s, 'a', s)"])
def test_a_string_cannot_grow_without_end(work, expression):
    assert "longer than the limit of 104857600 characters" in row_error(work, f"LENGTH({expression})", "a" * MB)


@pytest.mark.parametrize("expression", ["REG_MATCH(s, '(a+)+[bc]d?')", "REG_MATCH(s, '(a+)+[bc]' || SUBSTR(s, 99))",
                                        "LENGTH(REG_REPLACE(s, '(a+)+[bc]', ''))"])
def test_a_pattern_cannot_search_without_end(work, expression):
    assert "the limit of 10000000 steps for a match" in row_error(work, expression, "a" * 60)


@large
def test_a_pattern_cannot_remember_without_end(work):
    assert "the limit of 256 MB for a match" in row_error(work, "REG_MATCH(s, '((a)|(b))*')", "a" * (4 * MB))


@large
@pytest.mark.parametrize("precision", [30, 104857600])
def test_an_unclosed_quote_in_a_gigabyte_takes_little_memory(work, precision):
    sparse(work, "SrcFiles/src.dat", 'sound\n"never closed\n', 1024 * MB)
    export = work.save(reading(f"s string({precision})", QUOTE_CHARACTER="DOUBLE"))
    words = bounded(work, "run", export, *MATCH_QUOTES, code=1, megabytes=600)
    assert "line 2: the row does not end within" in words and "lacks a closing quote" in words


@large
@pytest.mark.parametrize("source", ["in.csv", "in.csv.gz", "/dev/stdin"])
def test_so_it_is_in_a_yaml_job_from_any_source(work, source):
    start = b's\nsound\n"never closed\n'
    plain = sparse(work, "in.csv", start, 1024 * MB)
    work.put("in.csv.gz", gzip.compress(start) + gzip.compress(b"x" * MB) * 1024)
    job = work.put("job.yaml", f"steps: [{{read: {source}, columns: {{s: string}}}}, {{write: out.csv}}]")
    with subprocess.Popen(["cat", plain], stdout=subprocess.PIPE) as feed:
        words = bounded(work, "run", job, code=1, megabytes=600, stdin=feed.stdout)
    assert "line 3: the row does not end within 17039360 bytes" in words
    assert not (work.root / "out.csv").exists()


@large
def test_a_line_of_a_gigabyte_is_skipped_in_little_memory(work):
    path = sparse(work, "SrcFiles/src.dat", 'first\n"never closed', 1024 * MB)
    with path.open("ab") as file:
        file.write(b"\nlast\n")
    export = work.save(reading("s string(4000000)", QUOTE_CHARACTER="DOUBLE"))
    assert "bytes that Line Sequential buffer length allows" in bounded(work, "run", export, code=0, megabytes=600)
    assert (work.root / "TgtFiles/out.out").read_text() == '"first"\n"last"\n'


@large
@pytest.mark.parametrize("steps", [
    "{read: in.csv.gz, columns: {s: string}}, {sort: s}",
    "{read: wide, connection: 'sqlite:in.db', columns: {s: string}}",
], ids=["sort", "table"])
def test_a_batch_of_wide_rows_has_fewer_of_them(work, steps):
    work.put("in.csv.gz", gzip.compress(b"s\n") + gzip.compress(b"x" * (128 << 10) + b"\n") * 2000)
    with closing(sqlite3.connect(work.root / "in.db")) as database:
        database.execute("CREATE VIEW wide AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 2000) "
                         "SELECT hex(zeroblob(65536)) AS s FROM n")
    job = work.put("job.yaml", f"steps: [{steps}, {{write: /dev/null}}]")
    report = bounded(work, "run", job, "--json", "--memory", "32MB", code=0, megabytes=400)
    assert '"rows_written":2000' in report.replace(" ", "")


def test_a_fixed_width_record_has_a_limit(work):
    assert "the limit is 256 MB" in refusal(work, reading("s string(300000000)", DELIMITED="NO"))
