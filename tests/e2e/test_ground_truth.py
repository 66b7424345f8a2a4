"""Real exports against the files that PowerCenter wrote for them."""
import json
import xml.etree.ElementTree as ET

import pytest

from exports import Export
from harness import SHARED, needs_shared, penstock

pytestmark = [needs_shared, pytest.mark.usefixtures("either_form")]

CORPUS = SHARED / "corpus"
WORKFLOWS = CORPUS / "yassa3__Informatica_ETL_Solution"
MAPPINGS = CORPUS / "Ahmedelbermawy__ETL_Informatica_Power_Center"
CUSTOMERS = "src_Churn_Modelling2_ff.Source filename=Churn_Modelling2.csv"
BALANCES = "src_Churn_Modelling3_ff.Source filename=Churn_Modelling3.csv"
AS_FILE = "Writer=File Writer"


def with_unix_line_ends(path):
    return path.read_bytes().replace(b"\r\n", b"\n")


def run_mapping(work, mapping, data, settings):
    flags = [flag for setting in ["Header Options=Output Field Names", *settings] for flag in ("--set", setting)]
    return work.run(MAPPINGS / "Work Folw XMLs" / f"{mapping}.XML", "--source-dir", data, "--target-dir", "out", *flags)


@pytest.mark.parametrize("mode", ["unicode", "ascii"])
@pytest.mark.parametrize("folder", ["Q1", "Q2", "Q3", "Q4", "Q5", "Q6"])
def test_workflows_give_powercenters_files(work, folder, mode):
    [export] = (WORKFLOWS / folder).glob("*.XML")
    outcome = work.run(export, "--mode", mode, "--source-dir", WORKFLOWS / "Data", "--target-dir", "out")
    expected = {f"out/{path.name}": with_unix_line_ends(path) for path in (WORKFLOWS / folder).glob("*.txt")}
    assert expected
    assert {name: content for name, content in outcome.files.items() if name.startswith("out/")} == expected


@pytest.mark.parametrize("mapping, settings, files", [
    ("m_balance_sum_ff", [CUSTOMERS, BALANCES], {"balance_sum_output": "balance_sum_output"}),
    ("m_count_active_cum_ff", [CUSTOMERS, BALANCES], {"active_count_output": "active_count_output"}),
    ("m_cums_age_range", [CUSTOMERS], {"Age_Distribution_between_18_30": "age_distribution_between_18_301",
                                       "Age_Distribution_Between_30_45": "age_distribution_between_30_451",
                                       "Age_Distribution_overthan_45": "age_distribution_overthan_451"}),
    ("m_has_balance", [BALANCES], {"tgt_has_balance_ff": "tgt_has_balance_ff1"}),
    ("m_top_5_balance", [CUSTOMERS, BALANCES, AS_FILE], {"rank_balance_output": "rank_balance_output"}),
    ("m_max_min_credit_score", [CUSTOMERS, AS_FILE], {"tgt_max_min_score": "tgt_max_min_score"}),
])
def test_mappings_give_powercenters_files(work, mapping, settings, files):
    outcome = run_mapping(work, mapping, MAPPINGS / "Data", settings)
    for instance, published in files.items():
        assert outcome.files[f"out/{instance}.out"] == with_unix_line_ends(MAPPINGS / "output" / f"{published}.csv")


def test_a_table_read_from_its_dump_gives_powercenters_file(work):
    data = CORPUS / "ahmedtaha89__Informatica-PowerCenter-Tasks" / "Lookup Unconnected"
    settings = ["Reader=File Reader", "Source filename=tgt_emp_dept_unconn1.csv", "EMPLOYEES.SKIPROWS=1", AS_FILE]
    outcome = run_mapping(work, "m_hr_emp_db_load_exp", data, settings)
    expected = with_unix_line_ends(MAPPINGS / "output" / "tgt_employees_db1.csv")
    assert outcome.files["out/tgt_EMPLOYEES_db.out"] == expected


def replace_java_branch(tree):
    """Puts a file source with the same outputs in the place of the Java transformation and what feeds it."""
    export = Export()
    export.folder = tree.find("REPOSITORY/FOLDER")
    export.mapping = export.folder.find("MAPPING")
    for element in list(export.mapping):
        if {element.get("NAME"), element.get("TOINSTANCE")} & {"pathfile", "SQ_pathfile", "Java"}:
            export.mapping.remove(element)
    qualifier = export.source("java_result", "o_LINE string(100), o_weight integer")
    for link in export.mapping.findall("CONNECTOR[@FROMINSTANCE='Java']"):
        link.set("FROMINSTANCE", qualifier.name)


def test_a_normalizer_a_union_and_a_rank_give_powercenters_files(work):
    project = CORPUS / "BharatChandora__informatica_miniproject" / "MiniProject"
    tree = ET.parse(project / "xml_files" / "m_MINI_PROJECT.XML")
    replace_java_branch(tree)
    tree.write(work.folder / "mapping.xml")
    work.put("in/file 21.csv", (project / "sources" / "file 21.csv").read_bytes())
    work.put("in/java_result.dat", (project / "targets" / "normalize_output_file.csv").read_bytes())
    outcome = work.run(project / "xml_files" / "wf_m_MINI_PROJECT.XML", work.folder / "mapping.xml",
                       "--source-dir", "in", "--target-dir", "out")
    for name in ("normalize_output_file.csv", "outputfile.csv", "csv_outputfile.csv"):
        assert outcome.files[f"out/{name}"] == with_unix_line_ends(project / "targets" / name), name


@pytest.mark.parametrize("folder", sorted(path.name for path in CORPUS.glob("*__*") if "gudiseva" not in path.name))
def test_check_answers_for_everything_in_the_corpus(folder):
    done = penstock("check", CORPUS / folder, "--json")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert answers, done.stderr
    for answer in answers:
        assert answer["status"] in ("ready", "blocked", "incomplete")
        assert bool(answer["reasons"]) == (answer["status"] != "ready")
