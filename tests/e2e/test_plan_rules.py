"""Masking rules as a plan writes them: what is refused before a row moves, and untidy data that must still load."""
import json

import pytest

from harness import penstock
from masking import SECRET
from servers import SQLiteDatabase

TABLE = """
CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, login VARCHAR(20) UNIQUE, initial VARCHAR(1),
                pay DECIMAL(4,2), born DATE);
INSERT INTO t VALUES (1, 'Hidden', 'a', 'H', 1.5, '2001-02-03'), (2, 'Hidden', 'b', 'H', 2, NULL),
                     (3, 'Hidden', 'c', 'H', 3, NULL)
"""


def follow(work, monkeypatch, source, entries):
    monkeypatch.setenv("PENSTOCK_MASK_KEY", SECRET)
    work.put("plans/plan.yaml", f"source: {json.dumps(source.url)}\ntarget: sqlite:dev.db\nmask:\n  {entries}\n")
    return penstock("plan", "run", "plans/plan.yaml", cwd=work.root)


@pytest.mark.parametrize("entry, words", [
    ("t.name: lastnme", "did you mean 'last_name'"),
    ("t.pay: {rule: blur, percnt: 10}", "line 4: the rule blur has no option 'percnt'; did you mean 'percent'"),
    ("t.pay: {rule: blur, percent: 10%}", "percent must be a number"),
    ("t.pay: {rule: blur, percent: 0}", "leave every value"),
    ("t.pay: {rule: random, min: 1, max: 100}", "does not fit"),
    ("t.pay: email", "cannot mask a column of type decimal"),
    ("t.born: {rule: blur, percent: 10}", "a date is blurred by days"),
    ("t.name: nullify", "NOT NULL"),
    ("t.name: {rule: constant}", "needs 'value'"),
    ("t.name: {rule: encrypt, method: md5}", "32 characters"),
    ("t.name: {rule: key, format: DDQ}", "a format is made of"),
    ("t.name: {rule: key, seed: 0}", "from 1 to 1000"),
    ("t.name: {rule: ssn, unfit: keep}", "unfit must be one of"),
    ("t.name: {rule: expression, expression: 'UPPER(logn)'}", "did you mean 'login'"),
    ("t.name: {rule: expression, expression: login}\n  t.login: {rule: expression, expression: name, unique: true}",
     "depends on itself"),
    ("t.name: {rule: dependent, on: login, column: zip}", "from a dictionary"),
    ("t.name: {rule: conditional, cases: [{when: id = 1, rule: key}]}", "but the last"),
    ("t.name: {rule: substitution, dictionary: lastnames}", "did you mean 'last_names'"),
    ("t.name: {rule: substitution, file: none.csv}", "plans/none.csv"),
    ("t.name: {rule: substitution, dictionary: ragged.csv}", "ragged.csv, line 3"),
    ("t.name: {rule: substitution, table: names}", "Dictionary"),
    ("t.initial: last_name", "fits the column"),
    ("t.login: last_name", "UNIQUE"),
    ("t.login: {rule: email, domain: example.com}", "28 characters"),
    ("t.login: {rule: substitution, values: [x, y], unique: true}", "only 2 values"),
    ("t.id: blur", "UNIQUE"),
])
def test_a_rule_that_cannot_work_is_refused(work, monkeypatch, entry, words):
    source = SQLiteDatabase(work.root / "real.db")
    source.execute(TABLE)
    work.put("plans/ragged.csv", "name\nSmith\nSmith, John\n")
    done = follow(work, monkeypatch, source, entry)
    assert done.returncode == 2 and words in done.stderr and "Hidden" not in done.stderr, done.stderr
    assert not (work.root / "plans/dev.db").exists()


def test_untidy_values_load_and_agree_with_their_copies(work, monkeypatch, database):
    rows = [(-32768, "a@b", "+1 (555) 010-9999", "Zoë", 99.99), (0, "no at sign", "n/a", "", -99.99),
            (32767, "ÅSA@EXAMPLE.SE", "7", "李", 0), (7, "x" * 8 + "@example.com", "", "O''Neil", 0.01)]
    database.execute("""
        CREATE TABLE parent (id SMALLINT PRIMARY KEY, mail VARCHAR(20) UNIQUE, phone VARCHAR(17), name VARCHAR(6),
                             pay DECIMAL(4,2));
        CREATE TABLE child (parent_id BIGINT, mail VARCHAR(99));
    """ + "".join(f"INSERT INTO parent VALUES ({key}, '{mail}', '{phone}', '{name}', {pay});"
                  f"INSERT INTO child VALUES ({key}, '{mail}');" for key, mail, phone, name, pay in rows))
    done = follow(work, monkeypatch, database, """{parent.id: key, parent.mail: email, parent.phone: phone,
        parent.name: last_name, parent.pay: {rule: blur, percent: 10}, child.parent_id: key, child.mail: email}""")
    assert done.returncode == 0, done.stderr
    copy = SQLiteDatabase(work.root / "plans/dev.db")
    masks = copy.rows("SELECT id, p.mail, phone, name, pay FROM parent p "
                      "JOIN child c ON id = parent_id AND p.mail = c.mail")
    assert len(masks) == 4
    assert not {cell for row in masks for cell in row[1:4] if cell} & {cell for row in rows for cell in row}
    assert all(-32768 <= int(key) <= 32767 and len(mail) <= 20 and len(name) <= 6 and abs(float(pay)) < 100
               for key, mail, _, name, pay in masks)


def test_nested_rules_survive_being_written_as_a_job(work, monkeypatch):
    source = SQLiteDatabase(work.root / "real.db")
    source.execute(TABLE)
    entry = """t.name: {rule: advanced, steps: [{rule: substitution, values: ["a: b", " c"], as: v},
                                                {rule: expression, expression: "v || '$$x' || id", default: ""}]}"""
    assert follow(work, monkeypatch, source, entry).returncode == 0
    (work.root / "plans/dev.db").rename(work.root / "direct.db")
    assert penstock("plan", "run", "plans/plan.yaml", "--emit", "job.yaml", cwd=work.root).returncode == 0
    done = penstock("run", "job.yaml", "--connection", f"source={source.url}", "--connection", "target=sqlite:job.db",
                    cwd=work.root)
    assert done.returncode == 0, done.stderr
    direct, by_job = (SQLiteDatabase(work.root / name).rows("SELECT * FROM t") for name in ("direct.db", "job.db"))
    assert direct == by_job and direct[2][1] in ("a: b$$x3", " c$$x3")
