"""penstock report. One headless Chromium goes through all the pages of a report, and the tests read what it saw."""
import html
import json
import re

import pytest

from browser import dump_page, in_browser
from exports import Export, output, parse, variable
from harness import PROJECT, SHARED, Workspace, needs_shared, penstock
from table_targets import table
from tables import TableExport
from workflows import Flow

HOSTILE = '</script><img src=x onerror="window.wasRun=1"><!--"]; a -> b \\N {style} &amp;'
# Each step follows the link, or types into the search box, that the text names.
DRIVER = """<script>
const seen = {errors: [], pages: {}};
console.error = error => seen.errors.push(String(error));
addEventListener('error', event => seen.errors.push(event.message));
const all = selector => [...document.querySelectorAll(selector)];
function act(step) {
  if (step.startsWith('?')) {
    all('input')[0].value = step.slice(1);
    return all('input')[0].dispatchEvent(new Event('input'));
  }
  const found = all('.node, a').find(each => (each.querySelector('title') ?? each).textContent === step);
  if (found.href) location.hash = found.hash;
  else found.dispatchEvent(new Event('click'));
  showPage();
}
for (const [name, steps] of Object.entries(WALKS)) {
  try { steps.forEach(act); } catch (error) { seen.errors.push(`${name}: ${error}`); }
  seen.pages[name] = {
    text: all('main')[0].innerText, nodes: all('.node > title').map(each => each.textContent),
    wires: all('.wire').length,
    rows: all('tbody tr').map(row => [...row.cells].map(cell => cell.innerText.trim())),
    bars: all('.track a').length, images: all('img').length,
  };
}
for (const route of [...index.mappings.map((_, i) => `mapping/${i}/0/0`), ...index.flows.map((_, i) => `flow/${i}`)]) {
  history.replaceState(null, '', '#' + route);
  showPage();
}
seen.wasRun = Boolean(window.wasRun);
document.body.replaceChildren(element('pre', {id: 'seen'}, JSON.stringify(seen)));
</script>"""
WALKS = {
    "overview": ["Overview"],
    "found": ["Mappings", "?m_JAVA blocked"],
    "mapping": ["Mappings", "?m_stage", "m_stage"],
    "port": ["EXP", "gross"],
    "search": ["Lineage", "?stage gross"],
    "lineage": ["Lineage", "?facts", "facts.total"],
    "onward": ["Lineage", "?orders", "orders.dat.price"],
    "workflow": ["Workflows", "wf"],
    "worklet": ["inner"],
    "supply": ["To supply"],
    "runs": ["Runs"],
    "hostile": ["Mappings", "?onerror", HOSTILE, f"SQ_{HOSTILE}"],
}


def browse(page, walks):
    driven = page.with_name("driven.html")
    script = DRIVER.replace("WALKS", json.dumps(walks).replace("<", "\\u003c"))
    driven.write_text(page.read_text().replace("</body>", f"{script}</body>"))
    found = re.search(r'<pre id="seen">(.*?)</pre>', dump_page(driven.as_uri(), page.parent), re.DOTALL)
    return json.loads(html.unescape(found[1]))


def staging():
    export = Export("m_stage")
    export.parameter("$$RATE decimal(5,2)")
    export.lookup("fees", "wanted integer", "id integer, fee double", "id = wanted", returns="fee")
    source = export.source("orders", "id integer, price double, label string",
                           settings={"Source filename": "orders.dat"})
    computed = export.expression("EXP", source, variable("net double", "price * $$RATE -- label"),
                                 output("gross double", "net + :LKP.fees(1) + LENGTH('label')"))
    table(export, "stage", computed, "id integer, gross double")
    return export


def summing():
    export = TableExport("m_facts")
    [large, _] = export.router("RTR", export.table("STAGE", "id integer, GROSS double"), large="id > 0")
    table(export, "facts", export.aggregator("AGG", large, [], output("total double", "SUM(GROSS)")), "total double")
    return export


def blocked(name, *kinds):
    export = Export(name)
    flow = export.source(f"{name}_in", "id integer")
    for number, kind in enumerate(kinds):
        flow = export.passing(kind, f"T{number}", flow)
    export.target(f"{name}_out", flow)
    return export


def hostile():
    export = TableExport(HOSTILE)
    export.target("shown", export.table(HOSTILE, parse("id integer"), Sql_Query=f"SELECT '{HOSTILE}'"))
    return export


def workflow():
    flow = Flow()
    flow.session("first")
    flow.command("secretive", "tool --password hunter2", when="$first.Status = SUCCEEDED")
    flow.worklet("inner").session("second")
    return flow.export


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("report"))
    jobs = work.folder / "jobs"
    jobs.mkdir()
    exports = [staging(), summing(), hostile(), workflow(), blocked("m_java1", "Java"), blocked("m_java2", "Java"),
               blocked("m_http", "HTTP"), *(blocked(f"m_both{number}", "HTTP", "MQ") for number in range(3))]
    for number, export in enumerate(exports):
        export.write(jobs / f"{number}.xml")
    (jobs / "1_bad.xml").write_text("<POWERMART><REPOSITORY><FOLDER NAME='x'><MAPPING NAME='m_cut'/>")
    work.put("SrcFiles/src.dat", "1\n2\n")
    for _ in range(2):
        assert work.run_once(jobs / "3.xml").code == 0
    work.page = work.folder / "report.html"
    work.done = penstock("report", jobs, "-o", work.page, "--root", work.root)
    return work


@pytest.fixture(scope="module")
def pages(made):
    seen = browse(made.page, WALKS)
    assert seen["errors"] == [] and not seen["wasRun"]
    return seen["pages"]


def test_one_bad_file_stops_neither_report_nor_check(made):
    assert (made.done.returncode, made.done.stdout) == (0, f"{made.page}: 4 of 10 mappings are ready\n")
    checked = penstock("check", made.folder / "jobs", "--json", "--threads", "4")
    assert "1_bad.xml:1: malformed XML" in made.done.stderr and checked.stderr == made.done.stderr
    assert checked.stdout.count('"kind": "mapping"') == 10 and "m_cut" not in checked.stdout
    assert checked.stdout == penstock("check", made.folder / "jobs", "--json", "--threads", "1").stdout


def test_the_page_loads_nothing_and_holds_no_markup_or_command_of_a_job(made):
    text = made.page.read_text()
    assert not re.search(r"https?:|<link|<img|@import|<script[^>]* src", text)
    assert "hunter2" not in text


def test_it_needs_a_page_that_is_no_export(made):
    export = made.folder / "jobs/0.xml"
    assert "name the page with -o" in penstock("report", export).stderr
    assert "one of the exports" in penstock("report", export, "-o", export).stderr
    assert "cannot create" in penstock("report", export, "-o", made.folder / "absent/page.html").stderr


@in_browser
def test_blockers_are_ranked_by_the_mappings_that_each_frees(pages):
    assert "40%4 of 10 ready" in pages["overview"]["text"] and "1_bad.xml" in pages["overview"]["text"]
    ranked = [(row[0], re.search("Java|HTTP|MQ", row[1])[0], row[2]) for row in pages["overview"]["rows"]]
    assert ranked == [("2", "Java", "2"), ("1", "HTTP", "4"), ("0", "MQ", "3")]
    assert [row[0] for row in pages["found"]["rows"]] == ["m_java1", "m_java2"]


@in_browser
def test_diagrams_have_every_instance_task_and_link(pages):
    assert sorted(pages["mapping"]["nodes"]) == ["EXP", "SQ_orders", "fees", "orders", "stage"]
    assert pages["mapping"]["wires"] == 4
    assert (pages["workflow"]["nodes"], pages["workflow"]["wires"]) == (["Start", "first", "secretive", "inner"], 3)
    assert "$first.Status = SUCCEEDED" in pages["workflow"]["text"]
    assert pages["worklet"]["nodes"] == ["Start", "second"]


@in_browser
def test_lineage_goes_through_variables_lookups_and_other_mappings(pages):
    def columns(page):
        return re.findall(r"^(?:orders\.dat|fees|stage|facts)\.\w+$", pages[page]["text"], re.M | re.I)
    assert sorted(columns("port")) == ["facts.total", "fees.fee", "orders.dat.price", "stage.gross"]
    assert [row[0] for row in pages["search"]["rows"]] == ["stage.gross"]
    assert sorted(columns("lineage")) == ["facts.total", "fees.fee", "orders.dat.price", "stage.GROSS"]
    assert "total = SUM(GROSS)" in pages["lineage"]["text"]
    assert columns("onward") == ["orders.dat.price", "stage.gross", "facts.total"]


@in_browser
def test_supplies_and_runs_are_listed(pages):
    assert {row[0]: row[1] for row in pages["supply"]["rows"]} == dict.fromkeys(["$Target", "DB", "$$RATE"], "missing")
    assert pages["runs"]["bars"] == 2
    assert [row[-4:] for row in pages["runs"]["rows"] if row[0] == "inner.second"] == [["2", "2", "0", "0"]]


@in_browser
def test_names_and_sql_stay_text(pages):
    assert HOSTILE in pages["hostile"]["nodes"] and f"SELECT '{HOSTILE}'" in pages["hostile"]["text"]
    assert not any(page["images"] for page in pages.values())


@needs_shared
@in_browser
def test_every_page_of_the_corpus_can_be_shown(tmp_path):
    page = tmp_path / "report.html"
    done = penstock("report", SHARED / "corpus", PROJECT / "examples", "-o", page, "--json")
    assert json.loads(done.stdout)["mappings"] > 200 and '"layout":null' not in page.read_text()
    assert browse(page, {})["errors"] == []
