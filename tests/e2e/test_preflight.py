"""check --live, and the template of a parameter file."""
import json

import pytest

from exports import Export, parse
from harness import penstock
from servers import only_on
from table_targets import ITEMS, loading
from test_shadow import BUMP, TABLES, selecting, snapshot
from test_sql_transformation import querying
from workflows import Flow, copying_export


@pytest.fixture
def live(work):
    def check(export, *sets, flags=()):
        """The one object that can be started. Nothing may have changed."""
        path = work.save(getattr(export, "export", export))
        before = snapshot(work.root), [each.contents() for each in work.databases]
        done = penstock("check", path, "--live", "--json", *(f"--connection=*={each.url}" for each in work.databases),
                        *(f"--set={setting}" for setting in sets), *flags, cwd=work.root)
        assert (snapshot(work.root), [each.contents() for each in work.databases]) == before
        [found] = map(json.loads, done.stdout.splitlines())
        assert done.returncode == (0 if found["status"] == "ready" else 2), done.stderr
        check.warnings = "\n".join(found.get("warnings", []))
        return "\n".join(found["reasons"])
    return check


def test_files_are_verified(live, work):
    assert f"src: cannot open {work.root}/SrcFiles/src.dat" in live(copying_export())
    work.put("SrcFiles/src.dat", "absent.dat\n")
    assert live(copying_export()) == ""
    assert "line 1: cannot open" in live(copying_export(), "Source filetype=Indirect")
    assert "out: cannot write out.out in" in live(copying_export(), f"Output file directory={work.folder}/absent")


def test_a_file_that_an_earlier_session_writes_need_not_exist(live, work):
    work.put("SrcFiles/src.dat", "1\n")
    flow = Flow()
    flow.session("first")
    flow.session("second").connect("src", "File Reader", {"Source file directory": "$PMTargetFileDir",
                                                          "Source filename": "first.out"})
    assert live(flow) == ""


def test_the_real_parameter_files_are_resolved(live, work):
    flow = Flow()
    flow.export.parameter("$$REGION string")
    flow.task("decide", "Decision")
    flow.session("load", {"Parameter Filename": "$PMRootDir/load.par"}).connect(
        "src", "File Reader", {"Source filename": "$InputFile1"})
    assert "load.par" in live(flow)
    work.put("load.par", "[TESTS.WF:wf.ST:load]\n$InputFile1=today.dat\n")
    assert "SrcFiles/today.dat" in live(flow)
    work.put("SrcFiles/today.dat", "1\n")
    assert live(flow) == ""
    assert "$$REGION has no value" in live.warnings


@pytest.mark.parametrize("command, reason", [
    ("$PMRootDir/good.sh 'a; b' 2>&1 | sort > x && echo \"(done)\"; if [ -f x ]; then touch y; fi", ""),
    ("cd $PMRootDir/sub; sh ../good.sh; A=1 $TOOL; for f in a b; do echo; done", ""),
    ("$PMRootDir/absent.sh", "cannot run"),
    ("./plain.sh", "Permission denied"),
    ("true && sh absent.sh", "cannot read the script"),
    ("date | no-such-program --password hunter2", "there is no program no-such-program"),
])
def test_scripts_are_looked_for_and_not_run(live, work, command, reason):
    work.put("good.sh", "touch ran\n").chmod(0o755)
    work.put("plain.sh", "")
    work.put("sub/file", "")
    flow = Flow()
    flow.command("step", command)
    reasons = live(flow, flags=["--workflow", "wf"])
    assert reason in reasons and bool(reasons) == bool(reason) and "hunter2" not in reasons


def test_tables_columns_and_sql_are_verified_and_nothing_is_run(live, work, database):
    work.put("SrcFiles/src.dat", "")
    assert "items" in live(loading()).split("connection", 1)[1].lower()
    database.execute(TABLES + BUMP.get(database.vendor, ""))
    assert live(loading(), "Truncate target table option=YES", "items.Pre SQL=DELETE FROM prices; TRUNCATE TABLE items",
                "items.Post SQL=DROP TABLE prices") == ""
    assert "[DROP TABLE prices] cannot be verified" in live.warnings
    assert "name" in live(loading(), "Target Table Name=prices")
    assert "items: Post SQL: " in live(loading(), "items.Post SQL=DELETE FROM absent")
    assert "colour" in live(selecting("SELECT id, colour FROM items"))
    assert live(selecting("SELECT 1, name FROM items" if database.vendor == "sqlite" else
                          "SELECT bump(), name FROM items")) == ""
    assert live(querying("UPDATE items SET note = ?who?", "SQLError string")) == ""
    assert "SQL: " in live(querying("UPDATE absent SET note = ?who?", "SQLError string"))


@only_on("sqlite")
def test_a_table_that_the_job_makes_need_not_exist(live, work, database):
    work.put("SrcFiles/src.dat", "")
    assert live(loading(), f"items.Pre SQL={ITEMS}") == ""
    assert "a job makes or alters that table" in live.warnings


def test_nor_need_the_sqlite_file_of_a_target_that_creates_its_table(live, work):
    work.put("SrcFiles/src.dat", "")
    assert live(loading(), "Create Table If Missing=YES", flags=["--connection=*=sqlite:new.db"]) == ""


def test_a_connection_must_be_given_and_answer(live, work):
    work.put("SrcFiles/src.dat", "")
    assert "has no URL" in live(loading())
    assert "cannot open" in live(loading(), flags=["--connection=*=sqlite:absent.db"])


@only_on("postgresql", "odbc-mariadb")
def test_a_procedure_must_exist(live, work, database):
    work.put("SrcFiles/src.dat", "")
    export = Export()
    export.target("out", export.source("src", "n integer"))
    export.transformation("Stored Procedure", "bump", parse("RETURN_VALUE integer", PORTTYPE="RETURN/OUTPUT"),
                          {"Stored Procedure Type": "Target Pre Load", "Call Text": "bump()"})
    assert "has no procedure bump" in live(export)
    database.execute(TABLES + BUMP[database.vendor])
    assert live(export) == ""


def test_a_filled_in_template_runs_the_job(work):
    export = Export()
    export.parameter("$$LEAST integer", "1", DESCRIPTION="where id = this\nor more")
    export.target("out", export.filter("FIL", export.source("src", "id integer"), "id >= $$LEAST"))
    flow = Flow(export)
    flow.worklet("inner").session("load").connect("src", "File Reader", {"Source filename": "$InputFileA"})
    template = work.folder / "job.par"
    assert penstock("check", work.save(export), "--param-template", template).returncode == 0
    text = template.read_text()
    assert text == ("[TESTS.WF:wf.WT:inner.ST:load]\n# integer, by default 1: where id   this or more\n"
                    "$$LEAST=\n$InputFileA=\n")
    template.write_text(text.replace("LEAST=", "LEAST=2").replace("FileA=", "FileA=a.dat"))
    assert "File exists" in penstock("check", work.save(export), "--param-template", template).stderr
    work.put("SrcFiles/a.dat", "1\n2\n")
    outcome = work.run_once(export, "--param-file", template)
    assert outcome.text("load") == "2\n" and "job.par" not in outcome.messages
