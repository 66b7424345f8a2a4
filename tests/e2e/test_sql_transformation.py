"""The SQL transformation."""
import pytest

from exports import Export, add, output, parse

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def run(work, database):
    database.execute("CREATE TABLE pets (id integer PRIMARY KEY, owner varchar(20), name varchar(20));"
                     "INSERT INTO pets VALUES (1, 'ann', 'Rex'), (2, 'ann', 'Tom'), (3, 'o''b', 'Kit');")
    return lambda export, *flags, **inputs: work.run(export, "--connection", f"*={database.url}", *flags, **inputs)


def querying(query, outputs, inputs="who string", is_active="YES", before=(), **extensions):
    export = Export()
    source = export.expression("EXP", export.source("src", inputs), *before)
    ports = export.ports_from(source, PORTTYPE="INPUT") + parse(outputs, PORTTYPE="OUTPUT")
    node = export.transformation("Custom Transformation", "SQL", ports, {"Is Active": is_active}, source,
                                 TEMPLATENAME="SQL Transform")
    for name, value in {"SQL_Query": query, "Auto_Commit": "TRUE", **extensions}.items():
        add(node.element, "METADATAEXTENSION", NAME=name, VALUE=value)
    export.target("out", node)
    return export


PETS_OF = "SELECT id, name FROM pets WHERE owner = ?who? AND name != '?who?' ORDER BY id;"


def test_a_query_gives_a_row_for_each_result_and_binds_its_values(run):
    export = querying(PETS_OF, "SQLError string, who_output string, id integer, name string(2), spare date")
    assert run(export, src="ann\nnobody\no'b\n").lines("out") == [",ann,1,Re,", ",ann,2,To,", ",nobody,,,",
                                                                  ",o'b,3,Ki,"]


@on_sqlite
def test_without_passed_ports_an_empty_result_gives_no_row(run):
    assert run(querying(PETS_OF, "id integer, name string"), src="nobody\no'b\n").lines("out") == ["3,Kit"]


@on_sqlite
@pytest.mark.parametrize("options", [{"Max_Out_Row_Count": 1}, {"is_active": "NO"}])
def test_rows_beyond_the_limit_are_dropped_with_a_warning(run, options):
    outcome = run(querying(PETS_OF, "id integer, name string", **options), src="ann\n")
    assert outcome.lines("out") == ["1,Rex"]
    assert "were dropped" in outcome.log


@on_sqlite
def test_too_few_ports_are_a_row_error(run):
    outcome = run(querying(PETS_OF, "id integer"), src="ann\n")
    assert outcome.counts == (1, 0, 0, 1)
    assert "gives 2 columns" in outcome.log


CHANGES = "INSERT INTO pets (id, owner) VALUES (?n?, 'new'); UPDATE pets SET name = 'x' WHERE id <= ?n?"


@pytest.mark.parametrize("auto_commit", ["TRUE", "FALSE"])
def test_statements_report_their_counts_and_errors(run, database, auto_commit):
    export = querying(CHANGES, "NumRowsAffected integer, n_output integer, SQLError string(4)", "n integer",
                      Is_Stats_Option_Selected="TRUE", Auto_Commit=auto_commit)
    outcome = run(export, src="4\n1\n5\n")
    assert outcome.lines("out") == ["1,4,", "4,4,", ",1,conn", "1,5,", "5,5,"]
    assert database.rows("SELECT COUNT(*) FROM pets WHERE name = 'x'") == [("5",)]


@on_sqlite
def test_continue_on_error_goes_on_to_the_next_statement(run, database):
    export = querying(CHANGES, "n_output integer", "n integer", Is_Continue_On_Error_Selected="TRUE")
    assert run(export, "--set", "Stop on errors=1", src="1\n").counts == (1, 1, 0, 0)
    assert database.rows("SELECT name FROM pets WHERE id = 1") == [("x",)]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.usefixtures("one_shape")
def test_a_full_disk_is_not_the_fault_of_a_row(run, database):
    database.execute("CREATE FUNCTION fill() RETURNS integer LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$")
    export = querying("SELECT fill()", "n integer", Is_Continue_On_Error_Selected="TRUE", Auto_Commit="FALSE")
    assert "SQLSTATE 53100" in run(export, code=1, src="ann\n").messages


@on_sqlite
@pytest.mark.parametrize("auto_commit, count", [("TRUE", "5"), ("FALSE", "3")])
def test_an_abort_stops_it_at_an_exact_row(run, database, auto_commit, count):
    export = querying("INSERT INTO pets (id) VALUES (?checked?)", "n_output integer", "n integer",
                      before=[output("checked integer", "IIF(n = 6, ABORT('six'), n)")], Auto_Commit=auto_commit)
    run(export, code=1, src="4\n5\n6\n7\n")
    assert database.rows("SELECT COUNT(*) FROM pets") == [(count,)]


@on_sqlite
def test_a_port_between_tildes_is_pasted(run):
    export = querying("SELECT MAX(~what~) FROM pets WHERE owner = ?who?", "best string", "what string, who string")
    assert run(export, src="name,ann\nid,ann\n").lines("out") == ["Tom", "2"]


@on_sqlite
def test_script_mode(work, run, database):
    work.put("good.sql", "\ufeffDELETE FROM pets WHERE id = 1;\r\nDELETE FROM pets WHERE id = 2;\r\n")
    work.put("bad.sql", "DELETE FROM nothing;")
    export = querying("", "ScriptResult string, ScriptError string(11)", "ScriptName string", SQL_Mode=1)
    assert run(export, src="good.sql\nbad.sql\nmissing.sql\n").lines("out") == [
        "PASSED,", "FAILED,connection ", "FAILED,cannot open"]
    assert database.rows("SELECT id FROM pets") == [("3",)]


@on_sqlite
def test_a_row_may_name_its_connection(work, run):
    work.put("other.db", b"")
    export = querying("SELECT COUNT(*) FROM sqlite_master WHERE type = 'table'", "tables integer",
                      "LogicalConnectionObject string", Connection_Type=1)
    assert run(export, "--connection", "OTHER=sqlite:other.db", src="MAIN\nother\nMAIN\n").lines("out") == ["1", "0",
                                                                                                            "1"]
