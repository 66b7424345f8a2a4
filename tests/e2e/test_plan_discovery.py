"""penstock plan discover: the plans that it proposes, and that they run."""
import pytest
import yaml

from harness import SHARED, needs_shared, penstock
from masking import SECRET
from servers import PASSWORD, SQLiteDatabase, only_on

pytestmark = pytest.mark.usefixtures("secret")
PEOPLE = ["Ada Brown", "Omar Khan", "Lucy Chen", "Ivan Petrov", "Rosa Diaz", "Noah King", "Mia Lee", "Zoe Ward"]


@pytest.fixture
def secret(monkeypatch):
    monkeypatch.setenv("PENSTOCK_MASK_KEY", SECRET)
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)


def proposed(work, url, *flags):
    done = penstock("plan", "discover", url, *flags, cwd=work.root)
    assert done.returncode == 0, done.stderr
    work.put("plan.yaml", done.stdout)
    ran = penstock("plan", "run", "plan.yaml", cwd=work.root)
    assert ran.returncode == 0, done.stdout + ran.stderr
    return yaml.safe_load(done.stdout), done.stdout, SQLiteDatabase(work.root / "test_data.db")


def test_names_values_keys_relations_and_copies(work, database):
    database.execute("""
        CREATE TABLE clients (id INTEGER, surname VARCHAR(30) UNIQUE, c1 VARCHAR(40), c2 VARCHAR(20), who VARCHAR(30),
                              date_of_birth DATE, phone BIGINT, is_phone_verified INTEGER, colour VARCHAR(9));
        CREATE TABLE sales (sale_no INTEGER, client_id INTEGER, sent_to VARCHAR(40), body VARCHAR(99));
    """ + "".join(f"""
        INSERT INTO clients VALUES ({n}, 'Hidden{n}', 'hidden{n}@corp.com', '123-45-678{n}', '{name}', '1980-01-0{n}',
                                    555123456{n}, 1, 'red');
        INSERT INTO sales VALUES ({n}, {n // 2 + 1}, 'hidden{n // 2 + 1}@corp.com', 'write to boss{n}@corp.com');
    """ for n, name in enumerate(PEOPLE, 1)))
    plan, text, copy = proposed(work, database.url, "--sample", "random")
    assert plan["mask"] == {
        "clients.surname": "key", "clients.c1": "email", "clients.c2": "ssn", "clients.who": "full_name",
        "clients.date_of_birth": {"rule": "blur", "days": 180}, "clients.phone": "key", "sales.body": "text"}
    assert plan["tables"] == {"clients": {"key": ["id"]}, "sales": {"key": ["sale_no"]}}
    assert plan["relations"] == [{"child": "sales.client_id", "parent": "clients.id"}]
    assert plan["cascade"] == {"clients.c1": ["sales.sent_to"]}
    shown = (text + str(copy.contents())).lower()
    assert not any(word in shown for word in ("hidden", "corp.com", "ada brown", PASSWORD.lower()))
    assert copy.rows("SELECT count(*) FROM sales JOIN clients ON id = client_id AND c1 = sent_to") == [("8",)]


def test_odd_names_and_a_sensitive_key(work):
    SQLiteDatabase(work.root / "odd: db").execute("""
        CREATE TABLE "my: users" ("E-Mail" TEXT PRIMARY KEY, "Last Name" TEXT, photo BLOB);
        CREATE TABLE "order" (owner TEXT REFERENCES "my: users", code TEXT);
        INSERT INTO "my: users" VALUES ('a@b.org', 'Müller', x'00');
        INSERT INTO "order" VALUES ('a@b.org', 'a'), ('a@b.org', 'b'), (NULL, 'c'), (NULL, 'd'), (NULL, 'd');
    """)
    plan, text, copy = proposed(work, "sqlite:odd: db")
    assert plan["mask"] == {"my: users.E-Mail": "email", "my: users.Last Name": "last_name",
                            "my: users.photo": "nullify"}
    assert "code is unique in only 80%" in text and copy.rows("PRAGMA foreign_key_check") == []


@needs_shared
def test_chinook(work):
    SQLiteDatabase(work.root / "chinook.db").execute(
        "BEGIN;" + (SHARED / "databases/chinook/Chinook_Sqlite.sql").read_text(encoding="utf-8-sig") + "COMMIT;")
    plan, _, copy = proposed(work, "sqlite:chinook.db")
    assert {f"{table}.{name}" for table in ("Customer", "Employee")
            for name in "FirstName LastName Address PostalCode Phone Fax Email".split()} <= set(plan["mask"])
    assert {name.split(".")[0] for name in plan["mask"]} == {"Customer", "Employee"}
    agreeing = copy.rows("SELECT 1 FROM Invoice JOIN Customer USING (CustomerId) WHERE Address = BillingAddress")
    assert len(agreeing) == 412


@only_on("postgresql")
def test_types_that_take_only_certain_texts(work, database):
    database.execute("""
        CREATE TABLE users (token uuid PRIMARY KEY, last_ip inet, notes jsonb, emails text[], born timestamptz,
                            salary numeric, ssn char(11) NOT NULL);
        INSERT INTO users VALUES (md5('a')::uuid, '10.1.2.3', '{"a": 1}', '{a@b.org}', now(), 1234.5, '123-45-6789')
    """)
    plan, _, copy = proposed(work, database.url)
    assert [plan["mask"][f"users.{name}"] for name in ("token", "last_ip", "notes", "emails")] == [
        "key", "ip", "nullify", "nullify"]
    assert not set(copy.rows("SELECT * FROM users")[0]) & set(database.rows("SELECT * FROM users")[0])


@pytest.mark.parametrize("words, code, message", [
    (["sqlite:none.db"], 1, "none.db"), (["mysql://me:hunter2@db"], 2, "sqlite:"),
    (["sqlite:a", "--rows", "x"], 2, "--rows")])
def test_bad_requests(work, words, code, message):
    done = penstock("plan", "discover", *words, cwd=work.root)
    assert done.returncode == code and message in done.stderr and "hunter2" not in done.stderr
    assert not (work.root / "none.db").exists()
