"""The manual against the product. Each command in it is run as written, or is in NOT_RUN with the reason."""
import functools
import os
import re
import signal
import subprocess
import textwrap
from pathlib import Path

import pytest
import yaml

from harness import PENSTOCK, PROJECT, Workspace, is_sanitizer_report, penstock
from manual import PAGES, Command, blocks, broken_links, commands_in, links_of
from manual_scenes import EXAMPLES, SCENES, STORE, ordinary
from servers import SQLiteDatabase

TOPICS = ["migration", "jobs", "connections", "operations", "test-data", "hub", "cluster", "compatibility",
          "performance", "architecture"]
NOT_RUN = {
    r"make (demo|test)": "make test-release runs them on a fresh root",
    r"make package( && sudo apt install .*)?": "make test-release installs the package on a fresh root",
    r"make install\b.*": "test_install.py runs it with a prefix of its own",
    r"make (test-\w+|lint|coverage|fuzz)\b.*|pytest .*": "it is a run of tests itself",
    r"make bench\b.*": "it takes many minutes, and programs from conda-forge",
    r"make pages": "it writes into the project; test_compatibility.py compares the pages with what it would write",
    r"pmrep .*": "it is PowerCenter's",
    r"penstock hub serve": "it does not end; test_the_hub_s_server runs it",
    r"penstock compatibility \| less": "it needs a terminal",
}
# What a test must not reach, and what stands in for it.
STAND_INS = {"build/penstock": "penstock", "spark://master:7077": "stand-in", "/srv/etl": "ROOT",
             "/usr/local/bin": str(Path(PENSTOCK).resolve().parent), "make help": f"make -C '{PROJECT}' help"}
FAILING = {"penstock connections exports/ --write": 1, "penstock diff old.out new.out --key ID": 1}


def environment_of(work):
    own = {name: value for name, value in os.environ.items() if name not in ("PENSTOCK_ROOT", "SPARK_HOME")}
    return {**own, "PATH": f"{Path(PENSTOCK).parent}:{os.environ['PATH']}", "EXAMPLES": str(EXAMPLES),
            "PENSTOCK_MASK_KEY": "a secret for the manual's plans", "TMPDIR": str(work.folder), "PASSWORD": "secret",
            "EDITOR": r"sed -Ei s/^(\s+(SHOP|DW):).*/\1\x20sqlite:shop.db/"}


def reason_against(command):
    return next((reason for pattern, reason in NOT_RUN.items() if re.fullmatch(pattern, command.text)), None)


def with_stand_ins(text, work):
    for real, stand_in in STAND_INS.items():
        text = text.replace(real, stand_in.replace("ROOT", str(work.root)))
    return text


def follow(commands, work):
    """Runs them in one shell, and returns what they printed."""
    commands = [command for command in commands if not command.is_outline and not reason_against(command)]
    script = "set -o pipefail\n"
    for number, command in enumerate(commands):
        place = re.search(r"[ =]['\"]?(/\w\S*|\w+://\S*)", re.sub("|".join(STAND_INS), "x", command.text))
        assert not place, f"{command.text} would reach beyond the test; add to STAND_INS or NOT_RUN"
        script += f"{{ {with_stand_ins(command.text, work)}\n}} >../{number}.out 2>../{number}.err; echo $?\n"
    done = subprocess.run(["bash", "-c", script], cwd=work.root, env=environment_of(work), stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, timeout=300)
    assert len(done.stdout.split()) == len(commands), done.stderr
    printed = ""
    for number, (command, status) in enumerate(zip(commands, done.stdout.split())):
        output, messages = ((work.folder / f"{number}.{kind}").read_text() for kind in ("out", "err"))
        assert int(status) == FAILING.get(command.text, 0), f"{command.text}\n{output}{messages}"
        assert not is_sanitizer_report(messages), messages
        assert command.output is None or output == with_stand_ins(command.output, work), command.text
        printed += output
    return printed


def commands_of(page):
    return list(commands_in((PROJECT / page).read_text()))


@functools.cache
def help_of(*words):
    done = subprocess.run([Path(PENSTOCK).with_name(words[0]), *words[1:], "--help"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def all_helps():
    names = re.findall(r"^  ([a-z]+)  ", help_of("penstock"), re.MULTILINE)
    return {"penstock": help_of("penstock"), "pmcmd": help_of("pmcmd"),
            **{name: help_of("penstock", *name.split()) for name in [*names, "plan discover"]}}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def examples_in(help_text):
    return [Command(line.strip()) for lines in re.findall(r"^Examples?:\n((?:  .*\n)+)", help_text, re.MULTILINE)
            for line in lines.splitlines()]


def check_the_migration(work, printed):
    assert "equal: 3 " in printed and "30 2 * * *" in printed
    assert SQLiteDatabase(work.root / "dw.db").rows("SELECT SALE_KEY, ORDER_ID FROM SALES") == [
        ("1", "101"), ("2", "102"), ("3", "103"), ("4", "104")]
    assert "AND AMOUNT > 0" in (work.root / "Jobs/daily_sales.yaml").read_text()


def check_the_hub(work, printed):
    assert blocks("docs/hub.md", "yaml")[0] == (work.root / "hub.yaml").read_text()
    assert SQLiteDatabase(work.root / "billing.db").rows("SELECT ID FROM ORDERS") == [("1",), ("2",), ("3",)]
    assert (work.root / "large-1.csv").read_text() == "ID,PLACED,AMOUNT\n2,2024-03-14,250.00\n"


def check_the_backup(work, printed):
    assert '"rows_written": 2' in printed
    state = SQLiteDatabase(work.root / "Storage/penstock.db").contents()
    assert any(state.values()) and SQLiteDatabase(work.root / "penstock-copy.db").contents() == state


RESULTS = {"migration": check_the_migration, "hub": check_the_hub, "operations": check_the_backup}


@pytest.mark.parametrize("page", [page for page in PAGES if any(
    not command.is_outline and not reason_against(command) for command in commands_of(page))])
def test_the_commands_of_a_page(work, page):
    name = Path(page.removesuffix("/README.md")).stem
    SCENES.get(name, ordinary)(work)
    printed = follow(commands_of(page), work)
    if name in RESULTS:
        RESULTS[name](work, printed)


def test_the_examples_in_the_help(tmp_path):
    for name, text in all_helps().items():
        (tmp_path / name).mkdir()
        own = Workspace(tmp_path / name)
        SCENES.get(name, ordinary)(own)
        assert examples_in(text), name
        follow(examples_in(text), own)


def test_the_commands_atop_the_example_plan(work):
    for name in ("plan.yaml", "shop.sql"):
        work.put(name, (EXAMPLES / "test-data" / name).read_text())
    follow(map(Command, re.findall(r"^#   (.*)", (work.root / "plan.yaml").read_text(), re.MULTILINE)), work)
    assert SQLiteDatabase(work.root / "dev.db").rows("SELECT country FROM customers") == [("SE",), ("SE",)]


def test_the_hub_s_server(work):
    """On a free port, since the usual one may be taken."""
    SCENES["hub"](work)
    script = f"penstock hub apply >&2\n{blocks('docs/hub.md', 'sh')[-1].replace('penstock ', 'exec penstock ').strip()}"
    with subprocess.Popen(["bash", "-ec", f"{script} --listen 0"], cwd=work.root, env=environment_of(work), text=True,
                          stdout=subprocess.PIPE) as server:
        greeting = server.stdout.readline()
        server.send_signal(signal.SIGTERM)
    assert "http://127.0.0.1:" in greeting and server.returncode == 0


def test_each_word_of_an_outline_is_in_the_help():
    for page in PAGES:
        for command in filter(lambda command: command.is_outline, commands_of(page)):
            program, *words = re.findall(r"(?<![^ \[])-*[a-z][a-z-]*(?![^ \]])", command.text)
            names = [word for word in words[:2] if word[0] != "-" and program == "penstock"]
            text = help_of(program, *names)
            assert all(re.search(rf"(?<![\w-]){word}(?![\w-])", text) for word in words), f"{page}: {command.text}"


def test_the_manual_and_the_help_have_the_same_flags():
    manual = "".join((PROJECT / page).read_text() for page in PAGES)
    known = flags_in("".join(all_helps().values()))
    named = flags_in(" ".join(re.findall(r"`(--[^`]*)`", manual)))
    assert {re.sub(r"-[ab]$", "", flag) for flag in named} - known == {"--flag"}
    assert known - flags_in(manual) == set()


def test_what_is_not_run_exists_and_is_still_in_the_manual():
    texts = {command.text for page in PAGES for command in commands_of(page)}
    texts |= {command.text for text in all_helps().values() for command in examples_in(text)}
    assert [pattern for pattern in NOT_RUN if not any(re.fullmatch(pattern, text) for text in texts)] == []
    assert set(FAILING) <= texts
    makefile = (PROJECT / "Makefile").read_text()
    for target, rest in re.findall(r"^make (\S+)(.*)", "\n".join(texts), re.MULTILINE):
        assert f"\n{target}:" in makefile, target
        assert all(re.search(rf"\b{variable}\b", makefile) for variable in re.findall(r"(\w+)=", rest)), rest


@pytest.mark.parametrize("text", [
    "```sh\npenstock run absent.XML\n```\n", "```\npenstock run wf_orders.XML --absent\n```\n",
    "Or:\n\n    pmcmd absent\n", "Try `penstock run\nabsent.XML`.", "```console\n$ penstock eval 1\n2\n```\n",
    "```sh\npenstock run wf_orders.XML --root /absent\n```\n",
])
def test_a_faulty_command_is_found_in_any_form(work, text):
    ordinary(work)
    with pytest.raises(AssertionError):
        follow(commands_in(text), work)


def test_every_link_leads_somewhere():
    assert broken_links(PROJECT / page for page in PAGES) == []
    for source in (PROJECT / "src").rglob("*.[ch]"):
        assert all((PROJECT / page).exists() for page in re.findall(r"docs/[\w-]+\.\w+", source.read_text())), source


def test_the_readme_lists_the_topics_and_they_lead_to_every_page():
    assert re.findall(r"^\| \[.*\]\(docs/(.*)\.md\) \|", (PROJECT / "README.md").read_text(), re.MULTILINE) == TOPICS
    topics = {PROJECT / f"docs/{topic}.md" for topic in TOPICS}
    assert set(PROJECT.glob("docs/*.md")) <= topics | {file for topic in topics for file, _ in links_of(topic)}


def test_each_service_file_is_accepted(work):
    ordinary(work)
    keys = {"connections", "mode", "shadow", "pmcmd", "data_maps", "custom_properties", "overrides", "services"}
    texts = [text for page in PAGES for text in blocks(page, "yaml") if keys & set(yaml.safe_load(text))]
    assert len(texts) >= len(keys)
    for text in texts:
        work.put("penstock.yaml", text)
        done = penstock("runs", cwd=work.root)
        assert done.returncode == 0, text + done.stderr


def test_the_plans_about_masking_and_generation_run(work):
    masks = [textwrap.dedent(text.removeprefix("mask:\n")) for text in blocks("docs/masking.md", "yaml")
             if "Customer." in text]
    plans = [f"source: sqlite:chinook.db\ntarget: sqlite:dev.db\nmask:\n{textwrap.indent(mask, '  ')}"
             for mask in masks] + blocks("docs/generation.md", "yaml")[:1]
    assert len(plans) > 3
    source = SQLiteDatabase(work.root / "chinook.db")
    source.execute(STORE)
    work.put("teams.csv", "name\nBlue\nGreen\n")
    for plan in plans:
        work.put("plan.yaml", plan)
        follow([Command("rm -f dev.db"), Command("penstock plan run plan.yaml")], work)
        customers = SQLiteDatabase(work.root / "dev.db").rows("SELECT * FROM Customer")
        assert customers and customers != source.rows("SELECT * FROM Customer")


def test_the_jobs_of_the_yaml_page(work):
    short, full = blocks("docs/jobs.md", "yaml")
    assert short == (PROJECT / "examples/orders/orders.yaml").read_text()
    database = SQLiteDatabase(work.root / "dw.db")
    database.execute("CREATE TABLE LARGE_ORDERS (number INTEGER, id INTEGER, label TEXT)")
    work.put("SrcFiles/orders.csv", "id,item,amount\n7,small bolt,5\n8,steel beam,250\n")
    done = penstock("run", work.put("job.yaml", full), "--connection=DW=sqlite:dw.db", "--no-commands", cwd=work.root)
    assert done.returncode == 0, done.stderr
    assert database.rows("SELECT * FROM LARGE_ORDERS") == [("1", "8", "Steel Beam")]
