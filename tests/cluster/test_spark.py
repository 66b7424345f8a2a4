"""Jobs on a real Spark cluster against the same jobs on one machine."""
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hadoop import save_job
from harness import PROJECT, SHARED, needs_shared
from masking import SECRET, masking_job
from servers import PASSWORD
from service import installed, wait_until
from tables import TableExport, everywhere

JOBS = ["copy", "cleanse", "lookup", "join", "aggregate", "sort", "history"]
WORKFLOWS = SHARED / "corpus" / "yassa3__Informatica_ETL_Solution"
with_and_without_a_kill = pytest.mark.parametrize("kills", [False, True], ids=["whole", "killed"])


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orders")
    script = "import pathlib, sys, peers; peers.generate(pathlib.Path(sys.argv[1]), 400_000)"
    subprocess.run([installed("peers") / "bin/python", "-B", "-c", script, folder], cwd=PROJECT / "bench", check=True)
    return folder


def compare(work, spark, export, *flags, kills_at=None):
    """kills_at is a file of the work folder. A worker is killed, with its executor, as soon as that appears."""
    start = shutil.copytree(work.root, work.folder / "start")
    local = work.run_once(export, *flags)
    assert local.code == 0, local.messages
    shutil.rmtree(work.root)
    shutil.copytree(start, work.root)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work.run_once, export, *flags, "--spark", spark.master)
        if kills_at:
            wait_until(lambda: running.done() or any(work.root.glob(f"Temp/spark*/{kills_at}")), kills_at, pause=0.005)
            assert not running.done(), running.result().messages
            spark.kill("worker1")
        spread = running.result()
    assert spread.code == 0, spread.messages
    messages = b"".join(content for name, content in spread.files.items() if name.endswith(".spark.txt")).decode()
    assert "ran as" in spread.take_spark_lines()
    assert spread.files == local.files
    assert spread.report == local.report
    return messages


@with_and_without_a_kill
@pytest.mark.parametrize("job", JOBS)
def test_the_benchmark_jobs_give_the_same_bytes(work, spark, orders, job, kills):
    """Once the stage after a shuffle has begun, the worker takes some of that shuffle with it."""
    moment = "fragment2.orders" if job in ("aggregate", "sort") else "fragment1.0.tape"
    messages = compare(work, spark, PROJECT / f"bench/jobs/{job}.xml", "--source-dir", orders,
                       kills_at=moment if kills else None)
    assert ("Lost executor" in messages) == kills


@needs_shared
@with_and_without_a_kill
@pytest.mark.parametrize("folder", ["Q1", "Q2", "Q3", "Q4", "Q5", "Q6"])
def test_the_ground_truth_workflows_give_the_same_bytes(work, spark, folder, kills):
    [export] = (WORKFLOWS / folder).glob("*.XML")
    compare(work, spark, export, "--source-dir", WORKFLOWS / "Data", "--target-dir", "out",
            kills_at="*[0-9].orders" if kills else None)
    for published in (WORKFLOWS / folder).glob("*.txt"):
        assert (work.root / "out" / published.name).read_bytes() == published.read_bytes().replace(b"\r\n", b"\n")


def test_no_secret_reaches_sparks_logs(work, spark, monkeypatch):
    monkeypatch.setenv("PENSTOCK_MASK_KEY", SECRET)
    job = masking_job(work, {"n": "integer", "id": ("integer", "key")}, [(n, n) for n in range(5000)])
    logs = compare(work, spark, job, "--connection", "DW=postgresql://etl:s3cr3t@127.0.0.1/dw")
    files = [*spark.folder.glob("*.log"), *spark.folder.glob("work*/*/*/std*")]
    assert any(path.name == "stderr" for path in files)
    logs += "".join(path.read_text() for path in files)
    assert SECRET not in logs and "s3cr3t" not in logs


def test_a_master_that_is_no_url_fails_before_a_target_is_touched(work, spark, orders):
    outcome = work.run_once(PROJECT / "bench/jobs/copy.xml", "--source-dir", orders, "--spark", "nowhere")
    assert outcome.code == 1 and "Spark ended early; its messages are in" in outcome.messages
    assert not [name for name in outcome.files if name.startswith(("TgtFiles", "Temp"))]


@with_and_without_a_kill
def test_a_table_is_split_by_key_range(work, plans, spark, kills):
    database = plans.database("postgresql", """
        CREATE TABLE orders AS SELECT n AS id, md5(n::text) AS note FROM generate_series(400000, 1, -1) n""")
    export = TableExport()
    export.target("out", export.filter("FIL", export.table("orders", "id integer, note string(32)", Split_Key="id"),
                                       "note < '8'"))
    messages = compare(work, spark, work.save(export), *everywhere(database),
                       kills_at="fragment1.0.tape" if kills else None)
    assert PASSWORD not in messages and ("Lost executor" in messages) == kills
    assert "split by key range" in next(work.root.glob("SessLogs/*.log")).read_text()


def test_speculative_tasks_duplicate_nothing(work, plans, spark, orders, monkeypatch):
    eager = {"": "true", ".quantile": 0.1, ".multiplier": 0, ".minTaskRuntime": 0, ".interval": "10ms",
             ".efficiency.enabled": "false"}
    settings = work.folder / "conf" / "spark-defaults.conf"
    settings.parent.mkdir()
    settings.write_text((spark.folder / settings.name).read_text() +
                        "".join(f"spark.speculation{name} {value}\n" for name, value in eager.items()))
    monkeypatch.setenv("SPARK_CONF_DIR", str(settings.parent))
    database = plans.database("postgresql")
    job = save_job(work, {"read": str(orders / "orders.csv"), "columns": {"order_id": "bigint", "note": "string"}},
                   {"sort": ["note"]}, {"write": "notes", "connection": "dw", "create": True})
    outcome = work.run_once(job, *everywhere(database), "--spark", spark.master)
    assert outcome.code == 0, outcome.messages
    assert database.rows("SELECT count(*), count(DISTINCT order_id) FROM notes") == [("400000", "400000")]
    assert b"another attempt succeeded" in outcome.files["SessLogs/job.spark.txt"]
