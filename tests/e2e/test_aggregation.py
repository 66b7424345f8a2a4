"""Sorted, nested and incremental aggregation, against Python's grouping and the plain Aggregator."""
import itertools
import random
import statistics

import pytest

from caches import cache_files, once, sets, with_record_changed
from exports import Export, output
from harness import as_text
from servers import only_on
from sessions import Session
from table_targets import flagged, table
from tables import TableExport, everywhere

SORTED = {"Sorted Input": "YES"}
INCREMENTAL = sets("Incremental Aggregation=YES")
FIELDS = "k integer, n integer, s string(20)"
TOTAL = output("total bigint", "SUM(n)")


def aggregating(*ports, group_by=("k",), passed=("k",), settings=None):
    export = Export()
    node = export.aggregator("AGG", export.source("src", FIELDS), group_by, *ports, settings=settings)
    export.target("out", node.only(*passed, *(port.name for port in ports)))
    return export


def random_rows(seed, count, keys):
    generator = random.Random(seed)
    return [(generator.choice(keys), generator.randrange(100),
             "".join(generator.choices("abc", k=generator.randrange(1, 20)))) for _ in range(count)]


def groups_of(rows):
    ordered = sorted(rows, key=lambda row: row[0])
    return [(key, list(group)) for key, group in itertools.groupby(ordered, lambda row: row[0])]


def test_sorted_groups_may_be_smaller_or_larger_than_a_batch(work):
    groups = groups_of(random_rows(1, 9000, [*range(900), *[450] * 1000]))
    export = aggregating(TOTAL, output("middle decimal(9,1)", "MEDIAN(n)"), output("top string", "MAX(s, n < 90)"),
                         passed=("k", "s"), settings=SORTED)
    expected = [(key, rows[-1][2], sum(row[1] for row in rows), f"{statistics.median(row[1] for row in rows):.1f}",
                 max((row[2] for row in rows if row[1] < 90), default=None)) for key, rows in groups]
    assert work.run(export, src=[row for _, rows in groups for row in rows]).text("out") == as_text(expected)


def test_sorted_input_needs_no_memory_for_its_groups(work):
    work.put("SrcFiles/src.dat", [(key, 1, "") for key in range(300_000)])
    assert work.run_once(aggregating(TOTAL, settings=SORTED), "--memory", "16MB").counts[1] == 300_000


def test_sorted_groups_can_be_joined_to_their_own_rows(work):
    export = Export()
    source = export.source("src", FIELDS)
    totals = export.aggregator("AGG", source, ["k"], TOTAL, settings=SORTED).only("total", key="k")
    joined = export.joiner("JNR", source.only("k", "n"), totals, "key = k", settings=SORTED)
    export.target("out", joined.only("n", "total"))
    assert work.run(export, src="1,1,\n1,2,\n2,5,\n3,1,\n3,6,\n").lines("out") == ["1,3", "2,3", "5,5", "1,7", "6,7"]


def test_nested_aggregates_give_one_row_over_all_groups(work):
    rows = random_rows(2, 5000, range(700))
    groups = groups_of(rows)
    export = aggregating(output("most integer", "MAX(COUNT(n))"), output("spread bigint", "MAX(SUM(n)) - MIN(SUM(n))"),
                         output("rich integer", "COUNT(SUM(n), SUM(n) > 400)"), settings=SORTED)
    sums = [sum(row[1] for row in group) for _, group in groups]
    most = max(len(group) for _, group in groups)
    assert work.run(export, src=rows).text("out") == as_text(
        [(groups[-1][0], most, max(sums) - min(sums), sum(each > 400 for each in sums))])
    assert work.run(export, src="").text("out") == ""


@pytest.mark.parametrize("first, second, arguments, message", [
    ("MAX(SUM(n))", "SUM(n)", [], "port b: one Aggregator cannot have both"),
    ("MAX(SUM(n)) + SUM(n)", "1", [], "port a: one Aggregator cannot have both"),
    ("MIN(MAX(SUM(n)))", "1", [], "nested only once"),
    ("MAX(SUM(n))", "1", INCREMENTAL, "nested aggregates cannot be used with Incremental"),
    ("MEDIAN(n)", "1", INCREMENTAL, "MEDIAN cannot be used with Incremental"),
])
@once
def test_what_cannot_be_aggregated_is_refused(work, first, second, arguments, message):
    export = aggregating(output("a integer", first), output("b integer", second))
    assert message in work.run(export, *arguments, src="", code=2).messages


@pytest.mark.parametrize("group_by", [("k",), ("k", "s"), ()])
def test_increments_add_up_to_one_run_over_all_rows(work, group_by):
    functions = ["SUM(n)", "AVG(n)", "COUNT(*)", "MIN(n)", "MAX(s)", "FIRST(s)", "LAST(n)", "STDDEV(n)"]
    export = aggregating(*(output(f"p{number} string", text) for number, text in enumerate(functions)),
                         group_by=group_by, passed=("k", "s"))
    nights = [random_rows(3, 3000, [None, *range(2000)]), [], random_rows(4, 500, range(1500, 2500))]
    nights.append(nights[0][:300])
    whole = work.run(export, src=sum(nights, [])).lines("out")
    for rows in nights:
        outcome = work.run(export, *INCREMENTAL, src=rows)
        assert bool(outcome.lines("out")) == bool(rows)
    touched = {("" if k is None else str(k), s)[:len(group_by)] for k, _, s in nights[-1]}
    assert outcome.lines("out") == [line for line in whole if tuple(line.split(",")[:len(group_by)]) in touched]


@once
def test_a_saved_group_that_does_not_fit_is_refused_despite_its_checksum(work):
    export = aggregating(output("top string", "MAX(s)"))
    [(name, sound)] = cache_files(work.run(export, *INCREMENTAL, src="1,2,abc\n")).items()
    # After the count of rows come the address of MAX's string, its length, its room and a flag.
    for change in [lambda record: record[:12], lambda record: record[:-1],
                   lambda record: record[:16] + b"\xff" * 8 + record[24:],
                   lambda record: record[:28] + b"\x02" + record[29:]]:
        work.put(name, with_record_changed(sound, change))
        assert "does not fit the heading" in work.run(export, *INCREMENTAL, code=1).messages


@once
def test_a_failed_run_is_not_counted_and_the_groups_can_start_afresh(work):
    export = aggregating(TOTAL, settings={"Cache Directory": "$PMCacheDir/own"})
    assert all(name.startswith("Cache/own/PMAGG") for name in cache_files(work.run(export, *INCREMENTAL, src="1,5,\n")))
    work.run(export, *INCREMENTAL, *sets("Stop on errors=1"), src="1,5,\nbad,,\n", code=1)
    assert work.run(export, *INCREMENTAL, src="1,2,\n").lines("out") == ["1,7"]
    assert work.run(export, *INCREMENTAL, *sets("Reinitialize aggregate cache=YES")).lines("out") == ["1,2"]
    assert work.run(export, *INCREMENTAL).lines("out") == ["1,4"]


@pytest.mark.parametrize("expression, arguments, message", [
    ("SUM(n)", ["--mode", "ascii"], "SM_7038 Aggregate Error: ServerMode: [ASCII] and CachedMode: [UNICODE] mismatch."),
    ("SUM(n)", sets("Enable high precision=YES"), "its high precision is off"),
    ("SUM(n)", sets("Session Sort Order=Danish"), "its sort order is Binary"),
    ("SUM(n, n > 1)", [], "fingerprint of the group-by ports and aggregates"),
])
@once
def test_saved_groups_that_do_not_fit_fail_the_session_until_they_are_removed(work, expression, arguments, message):
    before = cache_files(work.run(aggregating(output("total bigint", "sum( n )")), *INCREMENTAL, src="1,5,\n"))
    export = aggregating(output("total bigint", expression))
    outcome = work.run(export, *INCREMENTAL, *arguments, code=1)
    assert message in outcome.messages and message in outcome.log and cache_files(outcome) == before
    (work.root / next(iter(before))).unlink()
    assert work.run(export, *INCREMENTAL, *arguments).lines("out") == ["1,5"]


def test_each_partition_saves_its_own_groups(work):
    def divided(count):
        export = aggregating(TOTAL)
        Session(export).divide("AGG", count, "HASH AUTO KEYS")
        return export
    work.run(divided(2), *INCREMENTAL, src=[(key, key, "") for key in range(9)])
    outcome = work.run(divided(2), *INCREMENTAL)
    assert sorted(outcome.lines("out") + outcome.lines("out2")) == [f"{key},{2 * key}" for key in range(9)]
    assert "number of partitions is 2" in work.run(divided(3), *INCREMENTAL, code=1).messages


@only_on("sqlite")
@once
def test_a_table_gets_inserts_updates_and_deletes(work, database):
    database.execute("CREATE TABLE totals (k integer PRIMARY KEY, total integer);")
    job = TableExport()
    rows = flagged(job, job.source("src", "k integer, n integer, kind integer"))
    table(job, "totals", job.aggregator("AGG", rows, ["k"], TOTAL).only("k", "total"), "k integer, total bigint", ["k"])
    for night, expected in [("1,5,0\n2,6,0\n3,7,0\n", "1,5\n2,6\n3,7\n"), ("1,1,0\n2,6,2\n4,8,0\n", "1,6\n3,7\n4,8\n"),
                            ("2,9,0\n", "1,6\n2,9\n3,7\n4,8\n")]:
        assert work.run(job, *INCREMENTAL, *everywhere(database), src=night).counts[2] == 0
        assert as_text(database.rows("SELECT * FROM totals ORDER BY k")) == expected


@only_on("sqlite")
@once
def test_old_groups_are_updates_whatever_the_session_treats_its_rows_as(work, database):
    database.execute("CREATE TABLE totals (k integer PRIMARY KEY, total integer);")
    job = TableExport()
    totals = job.aggregator("AGG", job.source("src", "k integer, n integer"), ["k"], TOTAL).only("k", "total")
    table(job, "totals", job.sorter("SRT", totals, ["total"]), "k integer, total bigint", ["k"])
    for _ in range(2):
        work.run(job, *INCREMENTAL, *sets("Treat source rows as=Insert"), *everywhere(database), src="1,5\n")
    assert as_text(database.rows("SELECT * FROM totals")) == "1,10\n"
