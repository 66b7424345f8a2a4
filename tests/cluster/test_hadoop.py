"""HDFS and Hive against real servers."""
import gzip
import subprocess

from hadoop import hdfs_export, run_job, save_job
from harness import PENSTOCK, penstock
from service import wait_until
from spark_cluster import spark_environment

COLUMNS = {"id": "integer", "name": "string"}
TYPED = {"id": "bigint", "name": "string", "amount": "decimal(20,4)", "ratio": "double", "day": "date",
         "at": "timestamp", "flag": "integer"}
HARD_ROWS = ('id,name,amount,ratio,day,at,flag\n'
             '-9223372036854775808,"a,b ""q"" \'s\nline\\N ${x} \u00e9\u6f22",1234567890123456.7891,0.1,2024-02-29,'
             '2024-02-29 23:59:58.123456,1\n'
             '2,\\N,-0.0001,-2.5,1970-01-01,1999-12-31 00:00:00,0\n'
             '3,,,,,,\n')


def rows(first, count):
    return "id,name\n" + "".join(f"{n},name number {n}\n" for n in range(first, first + count))


def copy(work, hdfs, source, target, code=0, **writing):
    return run_job(work, {"lake": f"{hdfs.url}{hdfs.home}?retries=2"}, {"read": source, "columns": COLUMNS},
                   {"write": target, **writing}, code=code)


def query(work, hive, sql, columns, before=""):
    """The result as CSV, after other statements."""
    run_job(work, {"dw": hive.url}, {"read": "q", "connection": "dw", "query": sql, "columns": columns,
                                     "pre_sql": before}, {"write": "result.csv"})
    return (work.root / "result.csv").read_text()


def execute(work, hive, sql):
    query(work, hive, "SELECT 1", {"n": "integer"}, sql)


def content(work, hive, table):
    return query(work, hive, f"SELECT id, name FROM {table} ORDER BY id", COLUMNS)


def load(work, hive, text, table, code=0, top=None, **writing):
    work.put("in.csv", text)
    return run_job(work, {"dw": hive.url}, {"read": "in.csv", "columns": COLUMNS},
                   {"write": table, "connection": "dw", **writing}, code=code, **(top or {}))


def test_a_file_of_many_ranges_replaces_another(work, hdfs):
    text = rows(1, 800000)
    hdfs.put(f"{hdfs.home}/in.csv", text)
    hdfs.put(f"{hdfs.home}/out/a.csv", "old")
    hdfs.ask("PUT", f"{hdfs.home}/out/a.csv", "SETPERMISSION&permission=640")
    copy(work, hdfs, "hdfs://lake/~/in.csv", f"{hdfs.url}{hdfs.home}/out/a.csv")
    assert hdfs.get(f"{hdfs.home}/out/a.csv") == text.encode()
    assert [entry["permission"] for entry in hdfs.entries(f"{hdfs.home}/out").values()] == ["640"]


def test_a_folder_is_read_in_order_and_appended(work, hdfs):
    for name, part in {"p1.csv.gz": gzip.compress(rows(3, 2).encode()), "p0.csv": rows(1, 2), "_SUCCESS": "x"}.items():
        hdfs.put(f"{hdfs.home}/in/{name}", part)
    for _ in range(2):
        copy(work, hdfs, "hdfs://lake/~/in", "hdfs://lake/~/new/all.csv", mode="append")
    assert hdfs.get(f"{hdfs.home}/new/all.csv").decode() == rows(1, 4) + rows(1, 4).removeprefix("id,name\n")
    assert list(hdfs.entries(f"{hdfs.home}/new")) == ["all.csv"]


def test_an_export_with_hdfs_connections(work, hdfs):
    hdfs.put(f"{hdfs.home}/in.dat", "1,a\n2,b\n")
    export = work.save(hdfs_export("in.dat", f"{hdfs.home}/out.dat"))
    flags = ["--connection", f"LAKE={hdfs.url}{hdfs.home}"]
    assert penstock("check", "--live", export, *flags, cwd=work.root).returncode == 0
    assert work.run_once(export, *flags).code == 0
    assert hdfs.get(f"{hdfs.home}/out.dat") == b"1,a\n2,b\n"
    assert penstock("diff", f"{hdfs.url}{hdfs.home}/out.dat", work.put("same", "1,a\n2,b\n")).returncode == 0
    assert penstock("diff", f"{hdfs.url}{hdfs.home}/out.dat", work.put("other", "1,a\n2,c\n")).returncode == 1
    stranger = ["--connection", f"LAKE=webhdfs://stranger@127.0.0.1:19870{hdfs.home}"]
    done = penstock("check", "--live", export, *stranger, cwd=work.root)
    assert done.returncode != 0 and "Permission denied" in done.stdout + done.stderr


def test_from_hdfs_to_hive_and_back(work, hdfs, hive):
    hdfs.put(f"{hdfs.home}/in.csv", HARD_ROWS)
    execute(work, hive, "CREATE TABLE typed (spare ARRAY<INT>, id BIGINT, name STRING, amount DECIMAL(20,4), "
                        "ratio DOUBLE, day DATE, `at` TIMESTAMP, flag BOOLEAN) STORED AS ORC")
    connections = {"lake": hdfs.url + hdfs.home, "dw": hive.url}
    run_job(work, connections, {"read": "hdfs://lake/~/in.csv", "columns": TYPED},
            {"write": "typed", "connection": "dw"})
    run_job(work, connections, {"read": "typed", "connection": "dw", "columns": TYPED}, {"sort": ["id"]},
            {"write": "hdfs://lake/~/out.csv"})
    run_job(work, {}, {"read": str(work.put("in.csv", HARD_ROWS)), "columns": TYPED}, {"write": "local.csv"})
    assert hdfs.get(f"{hdfs.home}/out.csv") == (work.root / "local.csv").read_bytes()
    facts = "SELECT hex(name), CAST(amount * 2 AS STRING), CAST(`at` AS STRING) FROM typed WHERE flag"
    name = "a,b \"q\" 's\nline\\N ${x} \u00e9\u6f22".encode().hex().upper()
    assert query(work, hive, facts, dict.fromkeys("abc", "string")).split("\n")[1] == (
        f"{name},2469135780246913.5782,2024-02-29 23:59:58.123456")
    assert not hdfs.entries("/staging")
    assert "penstock_stage" not in query(work, hive, "SHOW TABLES", dict.fromkeys("ab", "string"))


def test_many_pages_are_one_load_and_a_failure_loads_none(work, hdfs, hive):
    load(work, hive, rows(1, 25000), "many", create=True)
    assert content(work, hive, "many") == rows(1, 25000)
    load(work, hive, rows(1, 30000) + "bad,row\n", "many", code=1, mode="replace")
    assert content(work, hive, "many") == rows(1, 25000)
    load(work, hive, rows(7, 1), "many", mode="replace")
    assert content(work, hive, "many") == rows(7, 1)
    load(work, hive, rows(1, 0), "many", mode="replace")
    assert content(work, hive, "many") == rows(1, 0)


def test_the_next_load_clears_the_stage_of_a_killed_one(work, hdfs, hive):
    def stages():
        return query(work, hive, "SHOW TABLES", dict.fromkeys("ab", "string")).count("penstock_stage")
    load(work, hive, rows(1, 2), "twice", create=True)
    job = work.put("killed.yaml", (work.root / "job.yaml").read_text())
    work.put("in.csv", rows(1, 200000))
    with subprocess.Popen([PENSTOCK, "run", job, "--connection", f"dw={hive.url}"], cwd=work.root) as process:
        wait_until(lambda: hdfs.entries("/staging") and stages(), "the stage", pause=0.005)
        process.kill()
    assert stages() == 1
    load(work, hive, rows(1, 2), "twice")
    assert stages() == 0 and not hdfs.entries("/staging")


def test_partitions_and_values_that_do_not_fit(work, hdfs, hive):
    execute(work, hive, "CREATE TABLE parts (name VARCHAR(3)) PARTITIONED BY (id TINYINT) STORED AS PARQUET")
    load(work, hive, "id,name\n9,old\n,nul\n", "parts")
    messages = load(work, hive, "id,name\n1,a\n128,b\n2,long\n3,\u00e9\u00e9\u00e9\n", "parts", mode="replace",
                    top={"stop_on_errors": 0})
    assert content(work, hive, "parts") == "id,name\n1,a\n3,\u00e9\u00e9\u00e9\n"
    assert "too large" in messages or "too long" in messages


def test_a_refused_overwrite_leaves_every_partition(work, hdfs, hive):
    execute(work, hive, f"CREATE EXTERNAL TABLE days (id INT) PARTITIONED BY (name STRING) STORED AS TEXTFILE "
                        f"LOCATION '{hdfs.home}/days'")
    load(work, hive, "id,name\n1,it's\n2,b\n3,\n", "days")
    old = content(work, hive, "days")
    limit = "SET hive.exec.max.dynamic.partitions=1"
    messages = load(work, hive, "id,name\n4,b\n5,c\n", "days", code=1, mode="replace", pre_sql=limit)
    assert "loading days" in messages and "truncated" not in messages
    assert content(work, hive, "days") == old and old.count("\n") == 4
    load(work, hive, "id,name\n4,b\n5,c\n", "days", mode="replace",
         pre_sql="SET hive.exec.max.dynamic.partitions=1000")
    assert content(work, hive, "days") == "id,name\n4,b\n5,c\n"


def test_lookups_and_the_other_commands(work, hdfs, hive):
    text = "id,name\n1,it's \\ ${a}\n2,b\n"
    load(work, hive, text, "names", create=True)
    work.put("keys.csv", "name\nb\nit's \\ ${a}\nx' OR 'a' = 'a\n")
    for is_cached in (True, False):
        run_job(work, {"dw": hive.url}, {"read": "keys.csv", "columns": {"name": "string"}},
                {"lookup": "names", "connection": "dw", "match": "name", "columns": {"id": "integer"},
                 "cached": is_cached}, {"select": ["id"]}, {"compute": {"n": "1"}}, {"write": "found.csv"})
        assert (work.root / "found.csv").read_text() == "id,n\n2,1\n1,1\n,1\n"
    assert penstock("diff", work.put("same.csv", text), hive.url, "--table", "names", "--key", "id",
                    "--header").returncode == 0
    done = penstock("init", hive.url, "--table", "names", cwd=work.root)
    assert done.returncode == 0 and "name: string" in done.stdout and "s3cr3t" not in done.stdout, done.stderr
    for column, is_ready in (("name", True), ("absent", False)):
        job = save_job(work, {"read": "names", "connection": "dw", "columns": {column: "string"}}, {"write": "o.csv"})
        done = penstock("check", "--live", job, "--connection", f"dw={hive.url}", cwd=work.root)
        assert (done.returncode == 0) == is_ready, done.stdout + done.stderr
    run_job(work, {"dw": hive.url}, {"read": "names", "connection": "dw", "columns": COLUMNS}, {"sort": ["id"]},
            {"write": "shaded.csv"}, flags=["--shadow", work.folder / "shadow"])
    assert (work.folder / "shadow/shaded.csv").read_text() == text


def test_both_ways_on_spark(work, hdfs, hive, monkeypatch):
    for name, value in {**spark_environment(), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}.items():
        monkeypatch.setenv(name, value)
    hdfs.put(f"{hdfs.home}/in.csv", rows(1, 500))
    connections, flags = {"lake": hdfs.url + hdfs.home, "dw": hive.url}, ["--spark", "local[1]"]
    run_job(work, connections, {"read": "hdfs://lake/~/in.csv", "columns": COLUMNS},
            {"write": "sparked", "connection": "dw", "create": True}, flags=flags)
    run_job(work, connections, {"read": "sparked", "connection": "dw", "columns": COLUMNS}, {"sort": ["id"]},
            {"write": "hdfs://lake/~/out.csv"}, flags=flags)
    assert hdfs.get(f"{hdfs.home}/out.csv").decode() == rows(1, 500)


def test_plans_copy_through_hive_and_hdfs(work, plans, hdfs, hive):
    execute(work, hive, "CREATE DATABASE shop; CREATE DATABASE safe")
    shop, safe = (hive.url.replace("/default", f"/{name}") for name in ("shop", "safe"))
    name = "it's \\ ${a}; $$b\nc"
    source = plans.database("postgresql", f"""
        CREATE TABLE people (name text PRIMARY KEY, email varchar(40), born date, seen timestamp, ok boolean);
        CREATE TABLE orders (person text NOT NULL REFERENCES people, total decimal(8,2), weight float8);
        INSERT INTO people VALUES ($q${name}$q$, 'zebulon@real.example', '2024-02-29', '2024-02-29 10:20:30.5', true),
            ('other', NULL, NULL, NULL, false);
        INSERT INTO orders VALUES ($q${name}$q$, 10.25, 0.1), ('other', 10.25, 0.1);""")
    plans.run(source=source, target=shop)
    plan = """
        truncate: true
        relations: [{child: orders.person, parent: people.name}]
        subset: [{table: people, where: ok}]
        mask: {people.email: {rule: constant, value: doe@example.com}}
        """
    assert "the target is the source" in plans.refusal(plan, source=shop, target=shop + "?retries=1")
    assert "cannot be updated" in plans.refusal("in_place: true\nmask: {people.email: nullify}", source=shop)
    for _ in range(2):
        plans.run(plan, source=shop, target=safe)
    lake = f"csv:{hdfs.url}{hdfs.home}"
    plans.run(source=safe, target=lake)
    assert hdfs.get(f"{hdfs.home}/orders.csv").decode() == f'person,total,weight\n"{name}",10.25,0.1\n'
    back = plans.database("sqlite")
    plans.run(source=lake, target=back)
    assert back.rows("SELECT * FROM people") == [(name, "doe@example.com", "2024-02-29", "2024-02-29 10:20:30.5", "1")]


def test_a_refused_query_leaves_the_target(work, hdfs, hive):
    hdfs.put(f"{hdfs.home}/out.csv", "old")
    for sql, cause in [("SELECT id, name FROM absent", "absent"),
                       ("SELECT id, IF(id < 15000, 'x', raise_error('no further')) FROM range(20000)", "no further")]:
        messages = run_job(work, {"dw": hive.url}, {"read": "q", "connection": "dw", "query": sql, "columns": COLUMNS},
                           {"write": f"{hdfs.url}{hdfs.home}/out.csv"}, code=1)
        assert "connection dw" in messages and cause in messages and "\tat " not in messages
    assert hdfs.get(f"{hdfs.home}/out.csv") == b"old" and list(hdfs.entries(hdfs.home)) == ["out.csv"]


def test_a_dead_datanode_leaves_the_targets(work, hdfs, hive):
    load(work, hive, rows(1, 2), "kept", create=True)
    hdfs.put(f"{hdfs.home}/data.csv", rows(1, 2))
    hdfs.kill("datanode")
    assert "the DataNode 127.0.0.1:19864" in copy(work, hdfs, "hdfs://lake/~/data.csv", "local.csv", code=1)
    assert not (work.root / "local.csv").exists()
    assert "the DataNode 127.0.0.1:19864" in copy(work, hdfs, "in.csv", "hdfs://lake/~/data.csv", code=1)
    assert "the DataNode 127.0.0.1:19864" in load(work, hive, rows(5, 5), "kept", code=1, mode="replace")
    hdfs.bring_up()
    assert hdfs.get(f"{hdfs.home}/data.csv").decode() == rows(1, 2) and list(hdfs.entries(hdfs.home)) == ["data.csv"]
    assert content(work, hive, "kept") == rows(1, 2)


def test_hive_over_http(work, hive_over_http):
    load(work, hive_over_http, rows(1, 12000), "posted", create=True)
    assert content(work, hive_over_http, "posted") == rows(1, 12000)
