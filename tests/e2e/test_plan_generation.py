"""Plans that fill a schema with made-up rows."""
import json
import re
from collections import Counter
from datetime import date
from textwrap import dedent, indent

import pytest

from exports import Export, output
from harness import SHARED, needs_shared, penstock
from masking import is_luhn
from servers import SQLiteDatabase, only_on
from test_reuse import define_mapplet

SHOP = """
CREATE TABLE region (code CHAR(2) PRIMARY KEY, city VARCHAR(12) NOT NULL UNIQUE);
CREATE TABLE customer (id INTEGER PRIMARY KEY, email VARCHAR(24) NOT NULL UNIQUE, last_name VARCHAR(8), born DATE,
    region CHAR(2) NOT NULL, referrer INTEGER, tier VARCHAR(6) NOT NULL CHECK (tier IN ('gold', 'basic')),
    FOREIGN KEY (region) REFERENCES region (code), FOREIGN KEY (referrer) REFERENCES customer (id));
CREATE TABLE orders (id BIGINT PRIMARY KEY, customer_id INTEGER NOT NULL,
    total DECIMAL(5,2) NOT NULL CHECK (total > 200),
    placed DATE NOT NULL, shipped DATE NOT NULL, CHECK (shipped > placed),
    FOREIGN KEY (customer_id) REFERENCES customer (id));
CREATE TABLE line (order_id BIGINT NOT NULL, n SMALLINT NOT NULL, quantity SMALLINT CHECK (quantity BETWEEN 5 AND 7),
    PRIMARY KEY (order_id, n), FOREIGN KEY (order_id) REFERENCES orders (id));
CREATE TABLE visit (customer_id INTEGER NOT NULL, region CHAR(2) NOT NULL, PRIMARY KEY (customer_id, region),
    FOREIGN KEY (customer_id) REFERENCES customer (id), FOREIGN KEY (region) REFERENCES region (code));
"""


def follow(work, heading, entries, verb="run", *flags):
    work.put("plan.yaml", f"{heading}\ngenerate:\n{indent(dedent(entries), '  ')}\n")
    return penstock("plan", verb, "plan.yaml", *flags, cwd=work.root)


def generated(work, schema, entries, heading=""):
    (work.root / "dev.db").unlink(missing_ok=True)
    database = SQLiteDatabase(work.root / "dev.db")
    database.execute(schema)
    done = follow(work, f"target: sqlite:dev.db\n{heading}", entries)
    assert done.returncode == 0, done.stderr
    assert database.rows("PRAGMA foreign_key_check") == []
    return database


def column(database, sql):
    return [row[0] for row in database.rows(sql)]


def test_a_schema_is_filled_with_its_constraints_on_and_can_be_filled_further(work, database):
    database.execute(SHOP)
    entries = """
        region: 5
        customer: 40
        orders: {per: customer, min: 2, max: 4}
        line: {per: order_id, min: 0, max: 3}
        visit: 200
    """
    heading = f"target: {json.dumps(database.url)}"
    preview = follow(work, heading, entries, "preview")
    assert preview.returncode == 0 and re.search(r"visit\s+200", preview.stdout), preview.stderr
    assert column(database, "SELECT count(*) FROM customer") == ["0"]
    for run in (1, 2):
        done = follow(work, heading, entries)
        assert done.returncode == 0, done.stderr
        assert column(database, "SELECT count(*) FROM visit") == [str(200 * run)]
    assert set(column(database, "SELECT count(*) FROM orders GROUP BY customer_id")) == {"2", "3", "4"}
    assert all(count == most for count, most in database.rows("SELECT count(*), max(n) FROM line GROUP BY order_id"))
    assert column(database, "SELECT count(*) FROM customer WHERE referrer >= id OR referrer IS NULL") == ["2"]
    addresses = column(database, "SELECT email FROM customer")
    assert all(re.fullmatch(r"[a-z.]+\d+@example\.com", text) for text in addresses)


def test_the_seed_alone_chooses_the_rows(work):
    first, again, other = (generated(work, SHOP, '"*": 20', seed).contents() for seed in ("", "seed: 1", "seed: 2"))
    assert first == again != other


def test_tables_that_are_not_named_take_what_their_keys_allow(work):
    database = generated(work, SHOP, 'region: 2\ncustomer: 3')
    assert [column(database, f"SELECT count(*) FROM {name}")[0] for name in ("visit", "orders")] == ["6", "100"]
    database = generated(work, SHOP, '"*": {rows: 4, min: 2, max: 2}')
    assert [column(database, f"SELECT count(*) FROM {name}")[0] for name in ("customer", "line")] == ["8", "32"]


def test_keys_that_share_a_column_agree(work):
    generated(work, """
        CREATE TABLE tenant (id INTEGER PRIMARY KEY);
        CREATE TABLE item (tenant INT REFERENCES tenant, id INT, PRIMARY KEY (tenant, id));
        CREATE TABLE buyer (tenant INT REFERENCES tenant, id INT, PRIMARY KEY (tenant, id));
        CREATE TABLE sale (tenant INT NOT NULL, item INT NOT NULL, buyer INT NOT NULL,
            FOREIGN KEY (tenant, item) REFERENCES item, FOREIGN KEY (tenant, buyer) REFERENCES buyer)
    """, "tenant: 6\nitem: {per: tenant}\nbuyer: {per: tenant}\nsale: 300")


def test_the_rules(work):
    work.put("parts.csv", "name,weight\nbolt,3\nnut,1\n")
    database = generated(work, """
        CREATE TABLE t (n INT, day DATE, month DATE, until DATE, code TEXT, size TEXT, part TEXT, weight INT, card TEXT,
                        double INT, kind TEXT, label TEXT, score DECIMAL(3,1), word TEXT, id TEXT)
    """, r"""
        t: 2000
        t.n: {rule: sequence, start: 10, step: 5}
        t.day: {rule: random, min: 2024-01-05, max: 2024-01-15, skip_days: [Saturday, sunday]}
        t.month: {rule: sequence, start: 2024-01-31, unit: month}
        t.until: {rule: after, column: day, min: 1, max: 3}
        t.code: {rule: pattern, pattern: '[A-C]{2}-\d{3}', unique: true}
        t.size: {rule: values, values: [S, M, L], shares: [70, 30, 0], nulls: 10}
        t.part: {rule: dictionary, file: parts.csv, column: name}
        t.weight: {rule: dependent, on: part, column: weight}
        t.card: {rule: mix, choices: [{rule: credit_card, issuer: visa, share: 75},
                                      {rule: credit_card, issuer: amex, share: 25}]}
        t.double: {rule: expression, expression: n * 2}
        t.kind: {rule: conditional, cases: [{when: "weight > 2", rule: constant, value: heavy},
                                            {rule: pattern, pattern: 'x(ab|c)+'}]}
        t.label: {rule: concat, unique: true, parts: [{rule: constant, value: R-}, sequence]}
        t.score: {rule: random, min: -0.1, max: 0.1, invalid: 20, invalid_rule: {rule: constant, value: 99}}
        t.word: {rule: random, min_length: 2, max_length: 3}
        t.id: uuid
    """)
    n, day, month, until, code, size, part, weight, card, double, kind, label, score, word, ids = zip(
        *database.rows("SELECT * FROM t"))
    assert [int(each) for each in n] == list(range(10, 10010, 5)) == [int(each) // 2 for each in double]
    assert {int(each[-2:]) for each in day} == {5, 8, 9, 10, 11, 12, 15}
    assert month[:3] == ("2024-01-31", "2024-02-29", "2024-03-31") and label[:2] == ("R-1", "R-2")
    assert {(date.fromisoformat(end) - date.fromisoformat(start)).days for start, end in zip(day, until)} == {1, 2, 3}
    assert len(set(code)) == len(set(ids)) == 2000 and all(re.fullmatch(r"[A-C]{2}-\d{3}", each) for each in code)
    sizes = Counter(size)
    assert set(sizes) == {"S", "M", None} and 1180 < sizes["S"] < 1340 and 150 < sizes[None] < 250
    assert set(zip(part, weight)) == {("bolt", "3"), ("nut", "1")}
    assert all(re.fullmatch("heavy" if each == "bolt" else "x(ab|c)+", text) for each, text in zip(part, kind))
    assert all(map(is_luhn, card)) and 420 < sum(len(each) == 15 for each in card) < 580
    assert {float(each) for each in score} == {-0.1, 0, 0.1, 99} and 330 < score.count("99") < 470
    assert {len(each) for each in word} == {2, 3}


@pytest.mark.parametrize("entries, words", [
    ("custmer: 5", "did you mean"),
    ("customer.email: emial", "line 3: the rule 'emial' is unknown; did you mean 'email'"),
    ("customer: 10\ncustomer.id: {rule: random, min: 1, max: 9}", "can promise only 9"),
    ("region: 2\ncustomer: 2\nvisit: 5", "(customer_id, region)"),
    ("orders.total: {rule: sequence, start: 990}", "does not hold"),
    ("customer.tier: {rule: values, values: [platinum]}", "does not fit"),
    ("customer.tier: {rule: text, nulls: 1}", "NOT NULL"),
    ("customer.region: city", "foreign key"),
    ("customer.last_name: {rule: pattern, pattern: '[a-'}", "pattern is faulty"),
    ("customer.born: {rule: after, column: born}", "depend on themselves"),
    ("orders: {per: region}", "no foreign key to or in region"),
    ("customer: {per: customer}", "per its own"),
    ("region: 0\ncustomer: 1", "gets none"),
])
def test_what_cannot_be_generated_is_refused(work, entries, words):
    database = SQLiteDatabase(work.root / "dev.db")
    database.execute(SHOP)
    before = database.contents()
    done = follow(work, "target: sqlite:dev.db", entries)
    assert done.returncode == 2 and words in done.stderr and database.contents() == before, done.stderr


@only_on("postgresql")
def test_a_timestamp_with_a_zone_is_made_as_a_date(work, database):
    database.execute("""CREATE TABLE stay (began timestamptz NOT NULL UNIQUE, ended timestamptz NOT NULL,
        created_at timestamptz NOT NULL, due timestamptz, CHECK (ended >= began))""")
    done = follow(work, f"target: {database.url}", "stay: 50\nstay.due: {rule: sequence, start: 2024-02-28}")
    assert done.returncode == 0, done.stderr
    assert database.rows("SELECT count(*), min(due)::date, max(due)::date FROM stay") == [
        ("50", "2024-02-28", "2024-04-17")]


def save_mapplet(work):
    def body(export, given):
        return export.expression("EXP", given, output("label string(20)", "'n' || TO_CHAR(n * 2)"),
                                 output("due date/time", "ADD_TO_DATE(day, 'DD', n)")).only("label", "due")
    export = Export()
    define_mapplet(export, "mplt_terms", "n integer, day date/time", body)
    export.write(work.root / "rules.xml")
    return "rules: {terms: {rule: mapplet, export: rules.xml, inputs: {n: id, day: sent}, outputs: {label1: label}}}"


BILLS = """CREATE TABLE bill (id INTEGER PRIMARY KEY, sent DATE NOT NULL, due DATE NOT NULL, label VARCHAR(8),
                              code VARCHAR(8) UNIQUE, note VARCHAR(9))"""


def test_mapplets_and_named_rules_fill_columns_without_a_secret(work, database, monkeypatch):
    monkeypatch.delenv("PENSTOCK_MASK_KEY", raising=False)
    database.execute(BILLS)
    heading = f"target: {database.url}\n" + save_mapplet(work)[:-1] + ", day: {rule: constant, value: 2024-02-27}}"
    entries = "bill: 3\nbill.sent: day\nbill.label: {rule: terms, outputs: {label1: label, due1: due}}"
    assert "mapplet mplt_terms.due1" in follow(work, heading, entries, "preview").stdout
    done = follow(work, heading, entries)
    assert done.returncode == 0, done.stderr
    assert database.rows("SELECT label, due FROM bill ORDER BY id") == [
        ("n2", "2024-02-28"), ("n4", "2024-02-29"), ("n6", "2024-03-01")]
    assert not [code for code in column(database, "SELECT code FROM bill") if "-" in code]


@pytest.mark.parametrize("entries, words", [
    ("bill.code: {rule: terms, outputs: {label1: code}}", "bill.code is part of a key"),
    ("bill.label: terms\nbill.note: {rule: expression, expression: label}", "bill.label is read by another"),
    ("bill.label: terms\nbill.sent: {rule: terms, outputs: {due1: sent}}", "bill.sent is read by another"),
    ("bill.due: random\nbill.label: {rule: terms, outputs: {label1: label, due1: due}}", "bill.due has a rule"),
    ("bill.label: {rule: terms, outputs: {label1: label, due1: due}}\nbill.due: random", "bill.due has a rule")])
def test_a_mapplet_that_would_break_a_key_or_a_rule_is_refused(work, entries, words):
    SQLiteDatabase(work.root / "dev.db").execute(BILLS)
    done = follow(work, "target: sqlite:dev.db\n" + save_mapplet(work), entries)
    assert done.returncode == 2 and words in done.stderr, done.stderr


@needs_shared
@only_on("sqlite", "postgresql")
def test_sakila_with_its_circle(work, database):
    name = "sqlite" if database.kind == "sqlite" else "postgres"
    schema = (SHARED / "databases" / "sakila" / f"{name}-sakila-schema.sql").read_text()
    database.execute(re.sub(r"(?m)^(ALTER .* OWNER TO|GRANT|REVOKE|CREATE OR REPLACE PROCEDURAL) .*$", "", schema))
    done = follow(work, f"target: {json.dumps(database.url)}", '"*": 30')
    assert done.returncode == 0, done.stderr
    assert column(database, "SELECT count(*) FROM store s JOIN staff m ON m.staff_id = s.manager_staff_id") == ["30"]
    assert column(database, "SELECT count(*) FROM payment JOIN rental USING (rental_id)") == ["30"]
