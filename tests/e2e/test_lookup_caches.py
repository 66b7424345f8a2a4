"""Where a Lookup's cache comes from: a file that an earlier run left, another Lookup, or a pipeline."""
import random

import pytest

from caches import cache_files, make_dynamic, once, sets, with_record_changed
from exports import Export
from harness import as_text
from servers import only_on
from sessions import Session, for_each_partition
from tables import TableExport, everywhere
from test_reuse import define_mapplet

FIELDS = "k integer, v string(9), d date, x double"
PERSISTENT = {"Lookup cache persistent": "YES", "Lookup source filename": "LKP.dat"}
NAMED = {**PERSISTENT, "Cache File Name Prefix": "rates"}
RECACHE = sets("Re-cache from lookup source=YES")


def looking_up(settings, outputs=("p", "v"), name="m_test", condition="k = p"):
    export = Export(name)
    lookup = export.lookup("LKP", export.source("src", "p integer"), FIELDS, condition, settings=settings)
    export.target("out", lookup.only(*outputs))
    return export


def build(work, export, *arguments):
    """Leaves a cache in which 1 is 'old', and a source in which it is 'new'."""
    outcome = work.run(export, *arguments, src="1\n", LKP="1,old,,\n")
    work.put("LkpFiles/LKP.dat", "1,new,,\n")
    return outcome


@pytest.mark.parametrize("settings", [PERSISTENT, NAMED])
@once
def test_a_saved_cache_serves_until_it_is_rebuilt(work, settings):
    export = looking_up(settings)
    (name,) = cache_files(build(work, export))
    assert work.run(export).lines("out") == ["1,old"]
    assert work.run(export, *RECACHE).lines("out") == ["1,new"]
    (work.root / "LkpFiles/LKP.dat").unlink()
    assert work.run(export).lines("out") == ["1,new"]
    (work.root / name).unlink()
    assert work.run(export, LKP="1,again,,\n").lines("out") == ["1,again"]


def test_every_type_and_null_come_back_from_a_file_of_many_blocks(work):
    export = looking_up({**NAMED, "Lookup cache directory name": "$PMRootDir/Cache/deep"}, ("k", "v", "d", "x"))
    rows = [(key, f"v{key}" if key % 3 else None, "01/02/2003 04:05:06" if key % 5 else None, key if key % 7 else None)
            for key in range(12000)]
    first = work.run(export, src=[(key,) for key in range(0, 12000, 11)], LKP=rows)
    assert list(cache_files(first)) == ["Cache/deep/rates.dat"]
    assert work.run(export, LKP="").text("out") == first.text("out") == as_text(rows[::11])


CHANGES = [(sets("Session Sort Order=German"), "its sort order is Binary"),
           (["--mode", "ascii"], "data movement mode is UNICODE"),
           (sets("Enable high precision=YES"), "high precision"),
           (sets("LKP.QUOTE_CHARACTER=DOUBLE"), "fingerprint of the source")]


@pytest.mark.parametrize("change, message", CHANGES)
@once
def test_after_a_change_an_unnamed_cache_is_rebuilt_and_a_named_one_fails(work, change, message):
    build(work, looking_up(PERSISTENT))
    assert work.run(looking_up(PERSISTENT), *change).lines("out") == ["1,new"]
    before = build(work, looking_up(NAMED))
    outcome = work.run(looking_up(NAMED), *change, code=1)
    assert message in outcome.messages and "Cache/rates.dat" in outcome.messages
    assert cache_files(outcome) == cache_files(before) and outcome.lines("out") == ["1,old"]
    assert work.run(looking_up(NAMED), *change, *RECACHE).lines("out") == ["1,new"]


@once
def test_a_named_cache_fails_after_a_change_of_the_services_code_page(work):
    build(work, looking_up(NAMED))
    work.put("penstock.yaml", "code_page: MS1252\n")
    assert "its service code page is UTF-8" in work.run(looking_up(NAMED), code=1).messages


@once
def test_a_named_cache_serves_other_mappings_with_any_of_its_output_ports(work):
    export = looking_up(NAMED)
    export.mapping.find(".//TRANSFORMFIELD[@NAME='d']").set("PORTTYPE", "LOOKUP")
    work.run(export, src="1\n", LKP="1,old,,5\n")
    other = looking_up(NAMED, ("p", "x"), "m_other", "k <= p")
    assert "its port d is absent" in work.run(other, src="3\n", LKP="", code=1).messages
    other.mapping.find(".//TRANSFORMFIELD[@NAME='d']").set("PORTTYPE", "LOOKUP")
    assert work.run(other).lines("out") == ["3,5"]


@once
def test_unnamed_caches_belong_to_their_session_and_their_ports(work):
    build(work, looking_up(PERSISTENT))
    assert work.run(looking_up(PERSISTENT, name="m_other")).lines("out") == ["1,new"]
    assert work.run(looking_up(PERSISTENT)).lines("out") == ["1,old"]
    assert work.run(looking_up(PERSISTENT, ("v", "x"))).lines("out") == ["new,"]


@once
def test_only_a_run_that_succeeds_in_earnest_replaces_the_file(work):
    export = looking_up(NAMED)
    before = cache_files(build(work, export))
    assert cache_files(work.run(export, *RECACHE, *sets("Enable Test Load=YES"))) == before
    assert cache_files(work.run(export, *RECACHE, *sets("Stop on errors=1"), src="bad\n", code=1)) == before


def test_a_damaged_or_foreign_file_is_named_with_its_offset_and_nothing_is_touched(work):
    export = looking_up(NAMED)
    sound = cache_files(build(work, export))["Cache/rates.dat"]
    generator = random.Random(1)
    places = [0, 16, 24, 31, len(sound) - 1, *generator.sample(range(len(sound)), 12)]
    damaged = [b"", b"PowerCenter's own", sound + b"\0", *(sound[:place] for place in places),
               *(sound[:place] + bytes([sound[place] ^ 64]) + sound[place + 1:] for place in places)]
    for content in damaged:
        work.put("Cache/rates.dat", content)
        outcome = work.run_once(export)
        assert outcome.code == 1 and "Cache/rates.dat, offset " in outcome.messages
        assert cache_files(outcome) == {"Cache/rates.dat": content} and outcome.lines("out") == ["1,old"]


@once
def test_a_record_that_does_not_fit_the_heading_is_refused_despite_its_checksum(work):
    export = looking_up(NAMED, ("p", "v", "d"))
    sound = cache_files(build(work, export))["Cache/rates.dat"]
    assert with_record_changed(sound, bytes) == sound
    # The record has k in 9 bytes, v after its length, and then d.
    for change in [lambda record: record[:-1], lambda record: record + b"x", lambda record: b"",
                   lambda record: record[:9] + b"\xff\xff\xff\x7f" + record[13:],
                   lambda record: record[:16] + b"\x01" + b"\x7f" * 12 + record[29:]]:
        work.put("Cache/rates.dat", with_record_changed(sound, change))
        outcome = work.run_once(export)
        assert outcome.code == 1 and "does not fit the heading" in outcome.messages


@once
def test_a_cache_cannot_take_the_place_of_a_data_file(work):
    export = looking_up({**NAMED, "Cache File Name Prefix": "LKP", "Lookup cache directory name": "$PMLookupFileDir"})
    assert "is also the data file of LKP" in work.run(export, *RECACHE, src="", LKP="1,a,,\n", code=2).messages


def two_lookups(settings, second_order, is_dynamic=False):
    export = Export()
    source = export.source("src", "p integer, given string(9)")
    first = export.lookup("first", source, "k integer, v string(9)", "k = p", settings=settings)
    export.target("out", (make_dynamic(first, v="given") if is_dynamic else first).only("v"))
    if second_order == 2:
        source = export.source("later", "p integer")
    second = export.lookup("second", source, "k integer, v string(9)", "k = p", settings=settings)
    export.target("out2", second.only("v"), order=second_order)
    return export


@pytest.mark.parametrize("settings", [NAMED, {"Lookup source filename": "LKP.dat"}])
def test_lookups_of_one_session_read_their_source_once(work, settings):
    outcome = work.run(two_lookups(settings, 1), src="1,\n", LKP="1,a\nbad,b\n")
    assert outcome.lines("out") == outcome.lines("out2") == ["a"]
    assert outcome.counts[3] == 1


@once
def test_a_later_group_sees_what_a_dynamic_lookup_left_in_a_named_cache(work):
    assert work.run(two_lookups(NAMED, 2, True), src="2,b\n", later="1\n2\n", LKP="1,a\n").lines("out2") == ["a", "b"]
    assert "in one load order group" in work.run(two_lookups(NAMED, 1, True), code=2).messages


@once
def test_a_later_group_shares_a_twins_cache_unless_it_recaches(work):
    export = two_lookups({"Lookup source filename": "LKP.dat"}, 2)
    export.target("changed", export.source("rewritten", "k integer, v string(9)"), order=1)
    export.mapping.find("TARGETLOADORDER[@TARGETINSTANCE='out2']").set("ORDER", "3")
    rewrite = sets("changed.Output file directory=$PMLookupFileDir", "changed.Output filename=LKP.dat")
    files = {"src": "1,\n", "later": "1\n", "LKP": "1,old\n", "rewritten": "1,new\n"}
    assert work.run(export, *rewrite, **files).lines("out2") == ["old"]
    assert work.run(export, *rewrite, *sets("second.Re-cache from lookup source=YES"), **files).lines("out2") == ["new"]


def test_the_partitions_of_a_lookup_share_its_cache(work):
    export = looking_up(PERSISTENT)
    session = Session(export)
    session.divide("LKP", 3, "ROUND-ROBIN")
    outcome = work.run(export, src="1\n1\n1\n", LKP="1,a,,\nbad,,,\n")
    assert [outcome.lines(name) for name in ("out", "out2", "out3")] == [["1,a"]] * 3
    assert len(cache_files(outcome)) == 1 and outcome.counts[3] == 1


@once
def test_sorted_input_needs_the_rows_of_a_key_together(work):
    export = looking_up({"Sorted Input": "YES"})
    assert work.run(export, src="1\n", LKP="2,c,,\n1,b,,\n1,a,,\n3,d,,\n").lines("out") == ["1,a"]
    assert "LKP: Sorted Input is set" in work.run(export, LKP="1,b,,\n2,c,,\n1,a,,\n", code=1).messages


def piped(export, given, name="SQ_names", **settings):
    export.source("names", "note string(5), v string(20), k bigint")
    return export.lookup("LKP", given, "k integer, v string(3)", "k = p", "Use Last Value",
                         settings={"Source Type": "Source Qualifier", "Lookup table name": name, **settings})


@pytest.mark.parametrize("is_in_mapplet", [False, True])
@once
def test_a_pipeline_lookup_takes_its_qualifiers_ports_by_name(work, is_in_mapplet):
    export = Export()
    source = export.source("src", "p integer")
    use = define_mapplet(export, "mplt", "p integer", lambda job, given: piped(job, given).only("p", "v")) \
        if is_in_mapplet else lambda _, given: piped(export, given).only("p", "v")
    export.target("out", use("inner", source))
    rename = sets("inner.names.Source filename=names.dat") if is_in_mapplet else []
    outcome = work.run(export, *rename, src="1\n2\n3\n", names="x,first,1\nx,second,2\nx,zero,1\n")
    assert outcome.lines("out") == ["1,zer", "2,sec", "3,"]
    assert outcome.counts == (3, 3, 0, 0)


def test_a_pipeline_lookup_reads_every_partition_and_can_persist(work):
    export = Export()
    export.target("out", piped(export, export.source("src", "p integer"), **PERSISTENT).only("p", "v"))
    session = Session(export)
    session.divide("SQ_names", 2)
    for_each_partition(session.connect("names", "File Reader"), "Source filename", "east.dat", "west.dat")
    assert work.run(export, src="1\n2\n", east=",a,1\n", west=",b,2\n").lines("out") == ["1,a", "2,b"]
    assert work.run(export, east="", west="").lines("out") == ["1,a", "2,b"]


@pytest.mark.parametrize("name, message",
                         [("names", "is no Source Qualifier"), ("SQ_src", "must not lead to a target")])
@once
def test_a_pipeline_lookup_needs_a_qualifier_of_its_own(work, name, message):
    export = Export()
    export.target("out", piped(export, export.source("src", "p integer"), name).only("p", "v"))
    assert message in work.run(export, src="", names="", code=2).messages


def on_table(**settings):
    job = TableExport()
    lookup = job.table_lookup("rates", job.source("src", "p integer"), "k integer, v string(9)", "k = p", **settings)
    job.target("out", lookup.only("p", "v"))
    return job


@only_on("sqlite")
@once
def test_a_saved_cache_needs_no_table_and_a_pipeline_may_read_one(work, database):
    database.execute("CREATE TABLE rates (k integer, v varchar(9)); INSERT INTO rates VALUES (1, 'a'), (2, 'b');")
    job = TableExport()
    job.table("rates", "k integer, v string(9)", Source_Filter="k > 1")
    job.target("out", job.table_lookup("LKP", job.source("src", "p integer"), "k integer, v string(9)", "k = p",
                                       Source_Type="Source Qualifier", Lookup_table_name="SQ_rates").only("p", "v"))
    assert work.run(job, *everywhere(database), src="1\n2\n").lines("out") == ["1,", "2,b"]
    job = on_table(Lookup_cache_persistent="YES", Cache_File_Name_Prefix="rates")
    work.run(job, *everywhere(database))
    database.execute("DROP TABLE rates;")
    assert work.run(job, *everywhere(database)).lines("out") == ["1,a", "2,b"]
    assert "rates" in work.run(job, *everywhere(database), *RECACHE, src="", code=1).messages


@only_on("sqlite")
@pytest.mark.parametrize("own, session, pipelines, code", [
    ("Auto", "Auto", "Auto", 0), ("Auto", "Always allowed", "Auto", 1), ("Always allowed", "Always disallowed", "2", 1),
    ("Always disallowed", "Always allowed", "2", 0), ("Always allowed", "Auto", "0", 0), ("Auto", "Auto", "many", 2),
])
def test_only_a_pre_built_cache_must_succeed_without_a_row_that_needs_it(work, database, own, session, pipelines, code):
    database.execute("CREATE TABLE other (k integer);")
    job = on_table(**{"Pre-build lookup cache": own})
    job.session({"rates": "DB"}, {"Pre-build lookup cache": session,
                                  "Additional Concurrent Pipelines for Lookup Cache Creation": pipelines})
    work.put("SrcFiles/src.dat", "")
    assert work.run_once(job, *everywhere(database)).code == code


@only_on("postgresql")
@pytest.mark.parametrize("limit, most", [("1", 1), ("2", 2), ("Auto", 3)])
def test_no_more_queries_of_pre_built_caches_run_at_once_than_the_limit(work, database, limit, most):
    """Each query takes a ticket, waits for those that should run beside it, and tells how many have been taken."""
    database.execute(f"""
        CREATE SEQUENCE tickets;
        CREATE FUNCTION rivals() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN
            PERFORM nextval('tickets');
            FOR tries IN 1..2000 LOOP
                EXIT WHEN (SELECT last_value FROM tickets) >= {most};
                PERFORM pg_sleep(0.005);
            END LOOP;
            RETURN (SELECT last_value FROM tickets);
        END $$;""")
    job = TableExport()
    source = job.source("src", "p integer")
    lookups = [job.table_lookup(name, source, f"k integer, {name} integer", "k = p",
                                Lookup_Sql_Override=f"SELECT 1 AS k, rivals() AS {name}").only(name) for name in "abc"]
    job.target("out", lookups)
    job.session({}, {"Pre-build lookup cache": "Always allowed",
                     "Additional Concurrent Pipelines for Lookup Cache Creation": limit})
    work.put("SrcFiles/src.dat", "1\n")
    seen = sorted(map(int, work.run_once(job, *everywhere(database)).text("out").split(",")))
    assert seen == {1: [1, 2, 3], 2: [2, 2, 3], 3: [3, 3, 3]}[most]
