"""The commands and jobs in the docs, as they are written there."""
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import PENSTOCK, PROJECT, is_sanitizer_report, penstock
from servers import SQLiteDatabase


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def follow(page, work):
    environment = {**os.environ, "PATH": f"{Path(PENSTOCK).parent}:{os.environ['PATH']}",
                   "EXAMPLES": str(PROJECT / "examples")}
    done = subprocess.run(["bash", "-exc", "".join(blocks(page, "sh"))], cwd=work.root, env=environment,
                          capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and not is_sanitizer_report(done.stderr), done.stdout + done.stderr
    return done


def test_the_hub_page(work):
    shutil.copytree(PROJECT / "examples/hub", work.root, dirs_exist_ok=True)
    assert blocks("hub.md", "yaml") == [(work.root / "hub.yaml").read_text()]
    follow("hub.md", work)
    assert SQLiteDatabase(work.root / "billing.db").rows("SELECT ID FROM ORDERS") == [("1",), ("2",), ("3",)]
    assert (work.root / "large-1.csv").read_text() == "ID,PLACED,AMOUNT\n2,2024-03-14,250.00\n"


def test_the_migration_guide_from_start_to_end(work):
    done = follow("migration.md", work)
    assert "equal: 3 " in done.stdout and "30 2 * * *" in done.stdout
    assert SQLiteDatabase(work.root / "dw.db").rows("SELECT SALE_KEY, ORDER_ID FROM SALES") == [
        ("1", "101"), ("2", "102"), ("3", "103"), ("4", "104")]
    assert "AND AMOUNT > 0" in (work.root / "Jobs/daily_sales.yaml").read_text()


def test_the_jobs_of_the_yaml_page(work):
    short, full = blocks("jobs.md", "yaml")
    assert short == (PROJECT / "examples/orders/orders.yaml").read_text()
    database = SQLiteDatabase(work.root / "dw.db")
    database.execute("CREATE TABLE LARGE_ORDERS (number INTEGER, id INTEGER, label TEXT)")
    work.put("SrcFiles/orders.csv", "id,item,amount\n7,small bolt,5\n8,steel beam,250\n")
    done = penstock("run", work.put("job.yaml", full), "--connection=DW=sqlite:dw.db", "--no-commands", cwd=work.root)
    assert done.returncode == 0, done.stderr
    assert database.rows("SELECT * FROM LARGE_ORDERS") == [("1", "8", "Steel Beam")]
