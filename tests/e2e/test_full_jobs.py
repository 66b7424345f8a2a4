"""The full form of a YAML job: written by hand, and converted from exports."""
import json

import jsonschema
import pytest
import yaml

from exports import Export, output
from harness import NOW, PROJECT, SHARED, needs_shared, penstock
from test_compatibility import CORPUS, corpus_exports

JOB = """\
folder: Shop
sources:
  orders:
    columns: {id: integer, item: string, amount: "decimal(8,2)"}
  items:
    columns: {name: string, weight: integer}
targets:
  shipped:
    columns: {number: bigint, id: integer, how: string}
mapplets:
  label:
    steps:
      IN: {type: input, ports: {weight: integer}}
      choose:
        type: expression
        from: IN
        with:
          how: string = IIF(weight > 5, 'freight', 'post')
      OUT: {type: output, from: choose, ports: {how: same}}
mappings:
  ship:
    steps:
      orders: {source: orders}
      items: {source: items}
      read_orders: {type: qualifier, from: orders}
      read_items: {type: qualifier, from: items}
      weigh:
        type: joiner
        from: [read_orders, read_items]
        condition: name = item
        with: {name: master, weight: master}
      split:
        type: router
        from: weigh
        groups: {large: amount >= 100, other: default}
      both: {type: union, from: [split.large, split.other]}
      order: {type: sorter, from: both, with: {id: key descending}}
      label: {mapplet: label, from: order}
      counter: {type: sequence}
      shipped:
        target: shipped
        from: [order, label]
        links: {number: counter.NEXTVAL}
workflows:
  nightly:
    tasks:
      load:
        mapping: ship
        steps:
          shipped: {output_file: shipped.csv}
      announce: {commands: [echo done > done.txt]}
      complain:
        after: {load: $load.Status = FAILED}
        commands: echo failed > failed.txt
"""
INPUTS = {"SrcFiles/orders.dat": "id,item,amount\n1,bolt,5\n2,beam,250\n3,none,1\n",
          "SrcFiles/items.dat": "weight,name\n1,bolt\n40,beam\n"}


def run(work, text, **inputs):
    for name, content in {**INPUTS, **inputs}.items():
        work.put(name, content)
    return penstock("run", work.put("job.yaml", text), cwd=work.root)


def test_a_job_with_every_kind_of_link(work):
    done = run(work, JOB)
    assert done.returncode == 0, done.stderr
    assert (work.root / "TgtFiles/shipped.csv").read_text() == "number,id,how\n1,2,freight\n2,1,post\n"
    assert (work.root / "done.txt").exists() and not (work.root / "failed.txt").exists()


def test_a_task_follows_the_one_before_it_only_after_success(work):
    assert run(work, JOB, **{"SrcFiles/items.dat": "weight,name\nheavy,bolt\n"}).returncode == 1
    assert (work.root / "failed.txt").exists() and not (work.root / "done.txt").exists()


@pytest.mark.parametrize("old, new, words", [
    ("from: [split.large, split.other]", "from: [split.larg, split.other]", "did you mean 'large'?"),
    ("from: [split.large, split.other]", "from: [split]", "name a group of the router"),
    ("from: weigh", "from: wiegh", "the step 'wiegh' is unknown; did you mean 'weigh'?"),
    ("counter.NEXTVAL", "counter.NEXTVL", "counter has no output 'NEXTVL'; did you mean 'NEXTVAL'?"),
    ("{number: counter", "{numbr: counter", "shipped has no input 'numbr'; did you mean 'number'?"),
    ("{type: sorter,", "{type: sortr,", "did you mean 'sorter'?"),
    ("condition: name", "conditon: name", "did you mean 'condition'?"),
    ("key descending", "key decending", "did you mean 'descending'?"),
    ("{source: items}", "{source: itmes}", "did you mean 'items'?"),
    ("shipped: {output_file", "shiped: {output_file", "did you mean 'shipped'?"),
    ("{output_file: shipped.csv}", "{Output filename: shipped.csv}", "did you mean 'output_file'?"),
    ("after: {load:", "after: {lod:", "did you mean 'load'?"),
    ("{type: qualifier, from: items}", "{type: qualifier, from: read_items}", "circle"),
    ("how: string = IIF", "how: = IIF", "the port how needs a type"),
])
def test_a_slip_is_named_with_its_line(work, old, new, words):
    line = JOB[:JOB.index(old)].count("\n") + 1
    done = run(work, JOB.replace(old, new))
    assert done.returncode == 2 and f"job.yaml, line {line}: " in done.stderr and words in done.stderr, done.stderr


@pytest.mark.parametrize("old, new, words", [
    ("from: [order, label]", "from: [order, label, both]", "id can come from 2 steps"),
    ("how: string}\nmapplets", "hwo: string}\nmapplets", "nothing in 'from' gives hwo"),
    ("weight > 5", "wieght > 5", "wieght"),
    ("name = item", "name = itme", "weigh, line 27: "),
])
def test_a_link_is_never_guessed(work, old, new, words):
    done = run(work, JOB.replace(old, new))
    assert done.returncode == 2 and words in done.stderr, done.stderr


def test_a_folder_mixes_exports_and_jobs_and_one_bad_file_stops_nothing(work):
    export = Export()
    export.target("copy", export.source("src", "id integer"))
    (work.root / "jobs").mkdir()
    export.write(work.root / "jobs/export.xml")
    folder = export.folder.get("NAME")
    work.put("jobs/own.yml", f"folder: {folder}\nworkflows:\n  wf:\n    tasks:\n"
                             f"      s: {{mapping: {export.mapping.get('NAME')}}}\n")
    work.put("jobs/bad.yaml", "steps: [")
    work.put("jobs/hub.yaml", "topics: {}\n")
    done = penstock("check", "jobs", cwd=work.root)
    assert "3 ready, 0 blocked" in done.stdout and done.stderr.count("error") == 1 and "bad.yaml" in done.stderr


def test_convert_keeps_descriptions_and_awkward_text(work):
    export = Export()
    source = export.source("src", "id integer, ID2 string(9)")
    text = "IIF(id = 1,\t'a: #b\r\n',  \r\n\t-- it's\r\n'\"')"
    export.target("out", export.expression("EXP", source, output("x string(9)", text)))
    export.mapping.set("DESCRIPTION", "Line one\r\n- line: two")
    expected = work.run(export, src=[[1, "a"], [2, "b"]]).text("out")
    work.converts = True
    assert work.run(export).text("out") == expected and "a: #b\r\n" in expected
    [mapping] = yaml.safe_load((work.folder / "converted.yaml").read_text())["mappings"].values()
    assert mapping["description"] == "Line one\n- line: two"


def test_convert_leaves_out_a_broken_mapping_and_says_so(work):
    export = Export()
    export.target("out", export.source("src", "id integer"))
    export.mapping.find("CONNECTOR").set("FROMFIELD", "gone")
    done = penstock("convert", work.save(export))
    assert done.returncode == 1 and "is left out, since its link" in done.stderr and "sources:" in done.stdout
    assert penstock("convert", work.save(export), "-o", work.save(export)).returncode == 2


def test_the_schema_is_current_and_tells_jobs_from_slips():
    text = penstock("schema").stdout
    assert text == (PROJECT / "docs/job.schema.json").read_text(), "run make pages"
    validator = jsonschema.Draft7Validator(json.loads(text))
    short = (PROJECT / "examples/orders/orders.yaml").read_text()
    for job, key in (JOB, "condition:"), (short, "create:"):
        validator.validate(yaml.safe_load(job))
        assert not validator.is_valid(yaml.safe_load(job.replace(key, "x" + key)))


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """Each repository of the corpus, and the folder of its jobs."""
    root = tmp_path_factory.mktemp("converted")
    folders = sorted({CORPUS / path.relative_to(CORPUS).parts[0] for path in corpus_exports()})
    for folder in folders:
        done = penstock("convert", folder, "-o", f"{root / folder.name}/")
        assert done.returncode == 0, done.stderr
    return [(folder, root / folder.name) for folder in folders]


def verdicts(command, folder, *arguments):
    lines = map(json.loads, penstock(command, folder, "--json", *arguments).stdout.splitlines())
    return sorted((line.get("kind", ""), line["name"], line["status"], line.get("rows_written")) for line in lines)


@needs_shared
def test_the_corpus_converts_to_equal_jobs_in_a_fifth_of_the_text(converted):
    """convert fails unless the job that it reads back has an equal model."""
    jobs = [path for _, folder in converted for path in folder.iterdir()]
    assert len(jobs) == len(corpus_exports())
    assert sum(path.stat().st_size for path in jobs) * 5 < sum(path.stat().st_size for path in corpus_exports())
    for exports, folder in converted:
        assert verdicts("check", folder, "--no-commands") == verdicts("check", exports, "--no-commands"), exports
    validator = jsonschema.Draft7Validator(json.loads(penstock("schema").stdout))
    for path in (path for path in jobs if path.stat().st_size < 20000):
        validator.validate(yaml.load(path.read_text(), yaml.CSafeLoader))


@needs_shared
def test_converted_mappings_write_what_their_exports_write(work):
    exports = SHARED / "corpus" / "m0ohamedfahmy__Informatica-PowerCenter-Projects"
    penstock("convert", exports, "-o", "jobs/", cwd=work.root)
    results = [verdicts("rehearse", folder, "--now", NOW) for folder in (exports, work.root / "jobs")]
    assert results[0] == results[1] and any(rows for *_, rows in results[0])
