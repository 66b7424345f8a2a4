"""Arguments, the choice of a job, unreadable exports, and what run and check print."""
import copy
import json
import os
import pty
import re
import signal
import subprocess
import xml.etree.ElementTree as ET

import pytest

from harness import PENSTOCK
from sales import EXAMPLE, SESSION, add, expected_rows, put


def test_the_example_gives_its_rows_and_a_closing_table(sales):
    done = sales.penstock("run", "--target-dir=out", EXAMPLE, "--source-dir", EXAMPLE / "in")
    assert (done.returncode, done.stderr) == (0, "")
    rows = expected_rows()
    assert (sales.root / "out/regional_sales.csv").read_text().splitlines() == ["#region,quarter,orders,revenue", *rows]
    assert re.search(rf"read +written +rejected +skipped\n.*total +30 +{len(rows)} +0 +0\n", done.stdout, re.DOTALL)
    assert f"log: SessLogs/{SESSION}.log" in done.stdout


def test_the_example_is_the_same_on_any_threads_and_batches(work):
    outcome = work.run(EXAMPLE, "--source-dir", EXAMPLE / "in")
    assert outcome.lines("regional_sales", ".csv")[1:] == expected_rows()


def test_json_is_all_that_standard_output_holds_and_lost_rows_are_shown(sales):
    with open(sales.root / "SrcFiles/orders.csv", "a") as orders:
        orders.write("1099,1,2025-01-01,many,1.00,open\n")
    done = sales.run("--json")
    assert json.loads(done.stdout) == {"status": "succeeded", "sessions": [{
        "name": SESSION, "status": "succeeded", "rows_read": 30, "rows_written": len(expected_rows()),
        "rows_rejected": 0, "rows_skipped": 1, "bytes_spilled": 0}]}
    assert "quantity" in done.stderr and "32" in done.stderr


@pytest.mark.parametrize("command", [[], ["run"], ["check"], ["eval"], ["settings"]])
def test_help_has_an_example(sales, command):
    done = sales.penstock(*command, "--help")
    assert done.returncode == 0 and "Example:\n  penstock " in done.stdout
    assert sales.penstock("help", *command).stdout == done.stdout


def test_version(sales):
    assert re.fullmatch(r"penstock \d+\.\d+\.\d+\n", sales.penstock("--version").stdout)


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage: penstock COMMAND"),
    (["chek"], "did you mean 'check'?"),
    (["run"], "name an export"),
    (["schedule", ".", "--json"], "has no --json"),
    (["run", "absent.xml"], "cannot open absent.xml: No such file"),
    (["check", "SrcFiles"], "SrcFiles: the folder holds no PowerCenter export"),
    (["run", "SrcFiles/orders.csv"], "SrcFiles/orders.csv:1: malformed XML"),
])
def test_bad_commands(sales, arguments, message):
    done = sales.penstock(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("flags, message", [
    (["--sourcedir", "x"], "did you mean '--source-dir'?"),
    (["--root"], "--root needs a value"),
    (["--root", "--json"], "--root needs a value"),
    (["--json=no"], "--json takes no value"),
    (["--threads", "0"], "--threads: '0' is not a whole number"),
    (["--batch-size", "-3"], "--batch-size: '-3' is not a whole number"),
    (["--memory", "lots"], "is not a size"),
    (["--mode", "ebcdic"], "neither ascii nor unicode"),
    (["--now", "2025-02-30 00:00:00"], "is not a time"),
    (["--param", "4711MIN_QUANTITY=1"], "in single quotes"),
    (["--live"], "flags of penstock check"),
    (["--folder", "SALE"], "did you mean 'SALES'?"),
    (["--workflow", "wf_regional_sale"], "did you mean 'wf_regional_sales'?"),
    (["--mapping", "m", "--session", "s"], "--mapping cannot go with"),
])
def test_bad_flags(sales, flags, message):
    assert message in sales.refusal(*flags)


def test_every_flag_of_the_environment_is_accepted(sales):
    sales.run("--threads", "3", "--memory", "1.5 GB", "--batch-rows", "2", "--mode", "ASCII", "--folder", "sales",
              "--connection", "*=sqlite:unused.db", "--now", "2025-07-01 12:00:00", "--no-commands")
    assert sales.rows() == expected_rows()


def test_a_cut_export_is_refused_and_check_goes_on_to_the_others(sales):
    lines = (EXAMPLE / "wf_regional_sales.xml").read_text().splitlines(keepends=True)
    (sales.root / "cut.xml").write_text("".join(lines[:20]))
    assert "cut.xml:21: malformed XML" in sales.refusal("cut.xml")
    done = sales.penstock("check", ".")
    assert done.returncode == 2 and "cut.xml:21" in done.stderr and "3 ready, 0 blocked" in done.stdout


def test_a_failed_run_says_what_became_of_its_target(sales):
    sales.run()
    with open(sales.root / "SrcFiles/orders.csv", "a") as orders:
        orders.write("x,x,x,x,x,x\n")
    assert "regional_sales.csv is as it was" in sales.run("--set", "Stop on errors=1", status=1).stderr
    assert sales.rows() == expected_rows()


def test_exports_without_an_extension_are_found_and_refer_to_each_other(sales):
    (sales.root / "exports").mkdir()
    sales.folder.remove(sales.mapping)
    sales.tree.write(sales.root / "exports/workflow")
    assert sales.check()[SESSION]["status"] == "incomplete"
    assert "mapping m_regional_sales is in none of the exports" in sales.refusal()
    sales.folder.remove(sales.workflow)
    sales.folder.append(sales.mapping)
    sales.tree.write(sales.root / "exports/mapping", encoding="utf-16")
    (sales.root / "exports/notes.md").write_text("Exports start with <POWERMART>.")
    assert sales.penstock("run", "exports").returncode == 0
    assert sales.rows() == expected_rows()


def test_several_workflows_are_listed_and_one_can_be_named(sales):
    other = copy.deepcopy(sales.workflow)
    other.set("NAME", "wf_other")
    put(other.find(".//*[@SUBTYPE='File Writer']"), "Output filename", "other.csv")
    sales.folder.append(other)
    assert re.search("2 workflows.*--workflow wf_regional_sales.*--workflow wf_other", sales.refusal(), re.DOTALL)
    assert f"--workflow wf_other --session {SESSION}" in sales.refusal("--session", SESSION)
    sales.run("--workflow", "WF_OTHER", "--session", SESSION)
    assert os.listdir(sales.root / "TgtFiles") == ["other.csv"]


def test_one_job_in_two_files_is_one_choice(sales):
    sales.run(EXAMPLE)
    assert sales.rows() == expected_rows()


def test_without_a_workflow_the_session_runs_and_without_that_the_mapping(sales):
    sales.make_reusable()
    sales.folder.remove(sales.workflow)
    assert sales.outcomes() == ("succeeded", {SESSION: "succeeded"})
    sales.folder.remove(sales.session)
    (sales.root / "SrcFiles/orders.csv").rename(sales.root / "SrcFiles/orders.dat")
    (sales.root / "LkpFiles/customers.csv").rename(sales.root / "LkpFiles/LKP_customer.dat")
    assert sales.outcomes() == ("succeeded", {"m_regional_sales": "succeeded"})
    assert sales.rows("regional_sales.out") == expected_rows()
    assert (sales.root / "SessLogs/m_regional_sales.log").exists()


def test_check_reports_each_object_and_writes_nothing(sales):
    put(sales.session, "Stop on errors", "few")
    report = sales.check()
    assert report["m_regional_sales"] == {"file": "job.xml", "folder": "SALES", "kind": "mapping",
                                          "name": "m_regional_sales", "status": "ready", "reasons": []}
    for name in SESSION, "wf_regional_sales":
        assert report[name]["status"] == "blocked" and "Stop on errors" in report[name]["reasons"][0]
    assert sales.penstock("check", "job.xml").returncode == 2
    assert sales.penstock("check", "job.xml", "--set", "Stop on errors=3").returncode == 0
    assert sorted(os.listdir(sales.root)) == ["LkpFiles", "SrcFiles", "job.xml"]


def test_check_shows_the_warnings_of_a_job_that_is_ready(sales):
    flag = "--set=Filter Condition=status"
    entry = sales.check(flag)[SESSION]
    assert entry["status"] == "ready" and entry["warnings"][0].startswith("FIL_live: ")
    assert "warning: FIL_live: " in sales.penstock("check", "job.xml", flag).stdout


def test_a_shortcut_leads_to_a_shared_folder(sales):
    target = sales.folder.find("TARGET")
    sales.folder.remove(target)
    add(sales.folder, "SHORTCUT", NAME="regional_sales", OBJECTTYPE="TARGET", FOLDERNAME="SHARED", REFOBJECTNAME="t")
    assert sales.check()["m_regional_sales"]["status"] == "incomplete"
    target.set("NAME", "t")
    ET.SubElement(sales.tree.find("REPOSITORY"), "FOLDER", NAME="SHARED").append(target)
    sales.run()
    assert sales.rows() == expected_rows()


def test_a_terminal_shows_progress_and_a_signal_stops_the_workflow(sales):
    sales.add_session("s_next")
    sales.save()
    source = sales.root / "SrcFiles/orders.csv"
    source.unlink()
    os.mkfifo(source)
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    process = subprocess.Popen([PENSTOCK, "run", "job.xml", "--json"], cwd=sales.root, stdout=subprocess.PIPE,
                               stderr=terminal)
    shown = b""
    with open(source, "wb", buffering=0) as pipe, open(screen, "rb", buffering=0) as display:
        while b"MB/s" not in shown:
            pipe.write(b"1,1,2025-01-01,1,1.00,open\n" * 10000)
            shown += display.read(4096) or b""
        process.send_signal(signal.SIGTERM)
        with pytest.raises(BrokenPipeError):
            while True:
                pipe.write(b"1,1,2025-01-01,1,1.00,open\n" * 10000)
        result = json.loads(process.communicate()[0])
    os.close(terminal)
    assert re.search(rb"\rs_regional_sales [\d,]+ rows", shown)
    assert (process.returncode, result["status"], len(result["sessions"])) == (1, "stopped", 1)
    assert not (sales.root / "TgtFiles/regional_sales.csv").exists()
