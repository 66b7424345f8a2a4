"""Faults and refusals of HDFS and Hive. tests/cluster has the tests against real servers."""
import json
import socket

import pytest

from hadoop import hdfs_export, run_job, save_job
from harness import penstock
from servers import output_of, program
from webhdfs_stand_in import WebHdfs

ROWS = b"id,name\n1,a\n2,b\n"
READ = {"read": "/in.csv", "connection": "lake", "columns": {"id": "integer", "name": "string"}}
WRITE = {"write": "hdfs://lake/out.csv"}


@pytest.fixture
def lake(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with WebHdfs() as server:
        server.files.update({"/in.csv": ROWS, "/out.csv": b"old\n"})
        server.url = f"webhdfs://{server.host}?token=s3cr3t&retries=2"
        yield server
        server.shutdown()


@pytest.fixture
def dead_host():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_ranges_arrive_in_order_through_passing_faults(work, lake, dead_host):
    rows = b"id,name\n" + b"".join(b"%d,%s\n" % (n, b"x" * 1000) for n in range(9000))
    lake.files["/in.csv"] = rows
    lake.faults = {"OPEN": ["cut", "short"], "CREATE": ["standby"], "RENAME": ["silent"]}
    run_job(work, {"lake": lake.url.replace("//", f"//{dead_host},")}, READ, WRITE)
    assert lake.files == {"/in.csv": rows, "/out.csv": rows}
    assert len({asked["offset"] for asked in lake.asked if asked["op"] == "OPEN"}) == 3


def test_a_plan_masks_a_subset_from_one_folder_to_another(plans, lake):
    lake.files.update({"/in/people.csv": b"id,name\n1,Zebulon\n2,Xanthippe\n", "/in/_SUCCESS": b"",
                       "/in/orders.csv": b"n,person\n7,2\n8,1\n", "/out/people.csv": b"old\n"})
    before = dict(lake.files)
    plan = """
        relations: [{child: orders.person, parent: people.id}]
        subset: [{table: people, where: id = 2}]
        mask: {people.name: {rule: constant, value: Doe}}
        """
    flags, source = ["--connection", f"lake={lake.url}"], "csv:hdfs://lake/in"
    assert "is a source" in plans.refusal(plan, *flags, source=source, target=f"csv:webhdfs://{lake.host}/in")
    assert "s3cr3t" not in plans.refusal(plan, source=lake.url, target="csv:out")
    lake.faults = {"CREATE": [None, "cut"]}
    assert "no target has been changed" in plans.run(plan, *flags, source=source, target="csv:hdfs://lake/out",
                                                     code=1).stderr
    assert lake.files == before
    plans.run(plan, *flags, source=source, target="csv:hdfs://lake/out")
    assert lake.files == {**before, "/out/people.csv": b"id,name\n2,Doe\n", "/out/orders.csv": b"n,person\n7,2\n"}


def test_a_plan_takes_a_connection_and_a_folder_of_parts(plans, lake):
    lake.files.update({"/home/t/part-0": b"id\n1\n", "/home/t/part-1": b"id\n2\n"})
    plans.put("penstock.yaml", f"connections:\n  LAKE: webhdfs://{lake.host}/home\n")
    plans.run("tables: {t: {source_file: t, target_directory: /safe}}", source="LAKE", target="LAKE")
    assert lake.files["/safe/t.out"] == b"id\n1\n2\n"


def test_an_append_whose_reply_is_lost_happens_once(work, lake):
    lake.faults = {"CONCAT": ["silent"]}
    run_job(work, {"lake": lake.url}, READ, {**WRITE, "mode": "append"})
    assert lake.files == {"/in.csv": ROWS, "/out.csv": b"old\n1,a\n2,b\n"}


def test_a_broken_upload_that_arrives_after_the_run_is_cleared_by_the_next(work, lake):
    lake.faults = {"CREATE": ["stalled"] * 3}
    assert "the next run removes" in run_job(work, {"lake": lake.url}, READ, WRITE, code=1)
    lake.wake()
    assert len(lake.files) == 3 and lake.files["/out.csv"] == b"old\n"
    run_job(work, {"lake": lake.url}, READ, WRITE)
    assert lake.files == {"/in.csv": ROWS, "/out.csv": ROWS} and not list(work.root.glob("Temp/*"))


@pytest.mark.parametrize("faults", [{"CREATE": ["stalled"], "RENAME": ["overtaken"]},
                                    {"CREATE": ["stalled", "overtaken"]}])
def test_a_broken_upload_that_arrives_late_does_not_replace_its_repeat(work, lake, faults):
    lake.faults = faults
    run_job(work, {"lake": lake.url}, READ, WRITE)
    assert lake.files == {"/in.csv": ROWS, "/out.csv": ROWS} and not lake.stalled


@pytest.mark.parametrize("faults, cause", [
    ({"OPEN": ["short"] * 3}, "in 3 attempts: the DataNode"),
    ({"OPEN": ["changed"]}, "changed while it was being read"),
    ({"CREATE": ["cut"]}, "HDFS holds 15 of its 16 bytes"),
    ({"RENAME": ["standby"] * 3}, "not now, *** (StandbyException)")])
def test_a_lasting_fault_leaves_the_target(work, lake, faults, cause):
    lake.faults = faults
    assert cause in run_job(work, {"lake": lake.url}, READ, WRITE, code=1)
    assert sorted(lake.files) == ["/in.csv", "/out.csv"] and lake.files["/out.csv"] == b"old\n"


def test_a_list_names_files_and_folders(work, lake):
    lake.files.update({"/d/list": b"\xef\xbb\xbf/parts\r\n\r\n near.csv\r\n", "/d/near.csv": b"id,name\n3,c\n",
                       "/parts/0": b"id,name\n1,a\n", "/parts/1": b"id,name\n2,b\n", "/parts/_SUCCESS": b"no"})
    run_job(work, {"lake": lake.url}, {**READ, "read": "/d/list", "source_file_type": "Indirect"}, WRITE)
    assert lake.files["/out.csv"] == ROWS + b"3,c\n"


def test_names_are_escaped(work, lake):
    lake.files["/a b#%41.csv"] = ROWS
    run_job(work, {"lake": lake.url}, {**READ, "read": "/a b#%41.csv"}, {"write": "hdfs://lake/\u00e9+&op=DELETE"})
    assert lake.files["/\u00e9+&op=DELETE"] == ROWS


def test_tls_is_verified_and_kept(work, lake):
    certificate = work.folder / "server.pem"
    output_of([program("openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
               "subjectAltName=IP:127.0.0.1", "-keyout", certificate, "-out", certificate])
    lake.use_tls(certificate)
    assert "ca=FILE" in run_job(work, {"lake": f"s{lake.url}"}, READ, WRITE, code=1)
    trusting = {"lake": f"s{lake.url}&ca={certificate}"}
    run_job(work, trusting, READ, WRITE)
    assert lake.files["/out.csv"] == ROWS
    lake.datanode = f"http://{lake.host}"
    assert "leads away from TLS" in run_job(work, trusting, READ, WRITE, code=1)


def test_an_export_runs_and_its_rehearsal_asks_nothing(work, lake):
    lake.files["/user/etl/in.dat"] = b"1,a\n"
    work.put("penstock.yaml", f"connections: {{LAKE: 'webhdfs://etl@{lake.host}'}}")
    export = work.save(hdfs_export("in.dat", "/out.dat"))
    job = save_job(work, {**READ, "connection": lake.url, "header": False},
                   {"write": "t", "connection": f"hive://{lake.host}"})
    done = penstock("rehearse", export, job, "--json", cwd=work.root)
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["ran", "ran"] and not lake.asked
    assert "LAKE" in penstock("connections", export, cwd=work.root).stdout and lake.asked
    assert work.run_once(export).code == 0 and lake.files["/out.dat"] == b"1,a\n"
    refused = work.run_once(hdfs_export("in.dat", "/out.dat", **{"Generate And Load Hive Table": "YES"}))
    assert refused.code == 2 and "Generate And Load Hive Table" in refused.messages


@pytest.mark.parametrize("write, flags, cause", [
    (WRITE, ["--shadow", "../shadow"], "shadow run"),
    ({"write": "t", "connection": "dw"}, ["--shadow", "../shadow"], "shadow run"),
    ({"write": "t", "connection": "dw", "mode": "upsert", "key": "id"}, [], "not updated or deleted"),
    ({**WRITE, "merge_type": "Sequential Merge"}, [], "Merge Type is not supported on HDFS"),
    ({"write": "hdfs://other/a.csv"}, [], "the connection other has no URL of HDFS"),
    ({"write": "webhdfs://me:s3cr3t@127.0.0.1/a.csv"}, [], "takes no password")])
def test_refusals_come_before_any_request(work, lake, dead_host, write, flags, cause):
    connections = {"lake": lake.url, "dw": f"hive://me:s3cr3t@{dead_host}"}
    assert cause in run_job(work, connections, READ, write, flags=flags, code=2)
    assert not lake.asked


@pytest.mark.parametrize("url, cause", [
    ("hive://me:s3cr3t@{}", "HiveServer2 at 127.0.0.1"),
    ("hive://me:a/s3cr3t@{}", "write @ as %40"),
    ("hive://{}?password=s3cr3t", "option 1 of the URL"),
    ("hive://{}?auth=kerberos", "needs transport=http"),
    ("webhdfs://{}", "has files and no tables")])
def test_faulty_hive_connections(work, dead_host, url, cause):
    reading = {**READ, "read": "t"}
    assert cause in run_job(work, {"lake": url.format(dead_host)}, reading, {"write": "out.csv"}, code=1)
