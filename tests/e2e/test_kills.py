"""What a killed run leaves beyond the jobs of test_faults.py, and that the next run takes nothing of a live one's."""
import os
import shutil
from pathlib import Path

import pytest

from exports import Export
from fault_jobs import JOBS
from faults import Job
from harness import PENSTOCK, penstock
from sessions import Session
from workflows import Flow, copying_export, pause, until


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def names(folder):
    return sorted(os.listdir(folder))


def test_commands_and_their_children_die_with_their_workflow(site):
    flow = Flow()
    flow.command("waits", f"sleep 600 & echo $$ $! > ids; {pause('waits')}")
    site.install(flow)
    workflow = site.launch(PENSTOCK, "run", "Jobs")
    site.await_file("waits.began")
    ids = site.read("ids").split()
    assert all(map(is_running, ids))
    workflow.kill()
    until(lambda: not any(map(is_running, ids)))


def test_what_a_command_left_running_on_purpose_goes_on(site):
    flow = Flow()
    flow.command("starts", f"({pause('later')}; touch done) > /dev/null 2>&1 &")
    site.run(flow)
    site.put("later.go", "")
    site.await_file("done")


def test_the_next_run_clears_a_killed_ones_drafts_under_any_name_but_not_a_live_ones(site, work):
    def start(name):
        session = Session(copying_export())
        session.connect("out", "File Writer", {"Output filename": name, "Header Options": "Use header command output",
                                               "Header Command": pause(name)})
        site.install(session, f"{name}.xml")
        started = site.launch(PENSTOCK, "run", f"Jobs/{name}.xml", "--root", site.root, "--set",
                              f"Session Log File Name={name}.log")
        site.await_file(f"{name}.began")
        return started

    live, killed = start("live"), start("killed")
    killed.kill()
    killed.wait()
    site.put("TgtFiles/.notes.penstock-mine", "")
    assert ".killed.penstock-0" in names(site.root / "TgtFiles")
    assert penstock("run", work.save(copying_export()), cwd=site.root).returncode == 0
    assert names(site.root / "TgtFiles") == [".live.penstock-0", ".notes.penstock-mine", "out.out"]
    site.put("live.go", "")
    assert (live.wait(), site.read("TgtFiles/live")) == (0, "1\n2\n3\n")


def test_the_next_run_clears_a_killed_ones_scratch_folders_but_not_a_live_ones(site, tmp_path_factory):
    system = tmp_path_factory.mktemp("t")
    submit = site.put("bin/spark-submit", f'#!/bin/sh\n{pause("$NAME")}\n')
    submit.chmod(0o755)
    site.install(copying_export())
    (site.root / "Temp/spark-backup").mkdir(parents=True)

    def start(name):
        started = site.launch("env", f"NAME={name}", f"TMPDIR={system}", f"PATH={submit.parent}:{os.environ['PATH']}",
                              PENSTOCK, "run", "Jobs", "--spark", "stand-in")
        site.await_file(f"{name}.began")
        return started, {*(site.root / "Temp").iterdir(), *system.iterdir()}

    killed, left = start("killed")
    killed.kill()
    killed.wait()
    _, then = start("live")
    assert len(left) == len(then) == 5 and left & then == {site.root / "Temp/spark-backup"}
    _, at_last = start("third")
    assert len(at_last) == 9 and then < at_last


@pytest.fixture
def torn(work, request):
    """A job that was killed in the middle of an append, with a watchdog that could not take that back."""
    export = Export()
    export.target("out", export.source("src", "n integer"))
    job = Job(work, request)
    job.runs(export, "--set", "Append if Exists=YES")
    job.put("SrcFiles/src.dat", "1111\n")
    job.put("TgtFiles/out.out", "old\n")
    job.expected = {"TgtFiles/out.out": b"old\n1111\n"}
    job.learn()
    job.target = job.root / "TgtFiles/out.out"
    for nth in range(job.counts["kill"], 0, -1):
        job.reset()
        job.call("kill", nth, PATH=str(job.root / "tmp"))
        if job.target.read_text() == "old\n11":
            job.tearing_call = nth
            return job
    pytest.fail("no kill left half a row")


def test_a_watchdog_takes_back_half_an_append_at_once(torn):
    torn.reset()
    torn.call("kill", torn.tearing_call)
    assert (torn.target.read_text(), torn.litter()) == ("old\n", [])


@pytest.mark.parametrize("appends, old", [("NO", "old\n"), ("YES", "old\n"), ("YES", "")])
def test_a_kill_during_the_footer_command_takes_the_rows_back(site, appends, old):
    site.put("TgtFiles/out.out" if old else "TgtFiles/other", old)
    before = names(site.root / "TgtFiles")
    site.install(copying_export())
    run = site.launch(PENSTOCK, "run", "Jobs", "--set", f"Append if Exists={appends}", "--set",
                      f"Footer Command={pause('footer')}")
    site.await_file("footer.began")
    assert site.read("TgtFiles/out.out").endswith("1\n2\n3\n")
    run.kill()
    until(lambda: names(site.root / "TgtFiles") == before)
    assert site.read("TgtFiles/out.out") == old


def add_by_hand(target):
    with target.open("a") as file:
        file.write("theirs\n")


def put_copy_in_place(target):
    os.replace(shutil.copy(target, target.with_name("copy")), target)


def test_the_next_run_cuts_off_a_torn_append_unless_another_program_has_been_at_the_target(torn):
    journal = torn.target.with_name(".out.out.penstock-append")
    kept = journal.read_bytes()
    for meddle, before in [(Path.touch, "old\n"), (add_by_hand, "old\n11theirs\n"), (put_copy_in_place, "old\n11"),
                           (Path.unlink, "")]:
        torn.target.write_text("old\n11")
        journal.write_bytes(kept)
        meddle(torn.target)
        torn.succeed()
        assert torn.target.read_text() == before + "1111\n"
        assert not torn.litter()


@pytest.fixture
def cached(work, request):
    job = Job(work, request)
    JOBS["caches_and_state"](job)
    job.learn()
    return job


def test_caches_move_on_with_their_variables_or_not_at_all(cached):
    """SQLite commits by removing its journal, so these are the steps on both sides of the commit."""
    calls = [(kind, nth + 1) for kind in ("rename", "remove") for nth in range(cached.counts[kind])]
    assert [verdict for call in calls if (verdict := cached.fault(*call))] == []


def test_a_session_that_runs_out_of_memory_is_recorded_as_that(cached):
    """The first allocations are the workflow's own, and their number differs from build to build."""
    for nth in range(50, cached.counts["allocate"], 50):
        cached.reset()
        assert cached.call("allocate", nth).returncode == 1
        if "its process ran out of memory" in (cached.root / "WorkflowLogs/wf.log").read_text():
            return
    pytest.fail("no failed allocation was recorded as the session's")
