"""Runs test-data plans, and makes the databases that they copy."""
import itertools
import json
import os
import sqlite3
import textwrap
from contextlib import closing

import pytest

from harness import SHARED, penstock
from servers import PASSWORD, PostgreSQLDatabase, SQLiteDatabase, output_of

KEY = "a secret that only the tests know"
SHOP = """
    CREATE TABLE people (id integer PRIMARY KEY, name varchar(20) NOT NULL, email varchar(40) UNIQUE, city varchar(20));
    CREATE TABLE orders (id integer PRIMARY KEY, person integer NOT NULL REFERENCES people (id), city varchar(20),
                         total decimal(8,2));
    CREATE INDEX by_person ON orders (person);
"""
SHOP_ROWS = """
    INSERT INTO people VALUES (101, 'Quintessa', 'quintessa@real.example', 'Oslo'),
        (102, 'Zebulon', 'zebulon@real.example', 'Lima'), (103, 'Xanthippe', NULL, 'Oslo');
    INSERT INTO orders VALUES (1, 101, 'Oslo', 10.25), (2, 101, 'Bern', 20.75), (3, 102, 'Lima', 30.25);
"""
EMPTYING = """
    SELECT format('DROP SCHEMA %I CASCADE', nspname) FROM pg_namespace
    WHERE nspname !~ '^(pg_|information_schema)' \\gexec
    CREATE SCHEMA public AUTHORIZATION pg_database_owner;
    COMMENT ON SCHEMA public IS 'standard public schema';
    GRANT USAGE ON SCHEMA public TO PUBLIC;
"""
numbers = itertools.count(1)


def environment(key=KEY, **more):
    own = {name: value for name, value in os.environ.items() if name != "PENSTOCK_MASK_KEY"}
    return {**own, **more, **({"PENSTOCK_MASK_KEY": key} if key else {})}


class OwnPostgreSQLDatabase(PostgreSQLDatabase):
    def __init__(self, server, template="template0"):
        super().__init__(server, "postgresql")
        self.name = f"plan{next(numbers)}"
        server.client("postgres", f"CREATE DATABASE {self.name} TEMPLATE {template} STRATEGY file_copy")
        self.url = f"postgresql://tester:{PASSWORD}@127.0.0.1:{server.port}/{self.name}"

    def definitions(self):
        dump = output_of([self.server.programs / "pg_dump", "--schema-only", *self.server.address, self.name])
        return [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]


class Plans:
    def __init__(self, folder, request, spare):
        self.folder = folder
        self.request = request
        self.spare = spare
        self.taken = []

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def database(self, vendor, sql=""):
        """A SQLite file without SQL is not there yet."""
        if vendor == "sqlite":
            made = SQLiteDatabase(self.folder / f"db{next(numbers)}.db")
            made.path.unlink()
        elif self.spare:
            made = self.spare.pop()
            made.execute(EMPTYING)
        else:
            made = OwnPostgreSQLDatabase(self.request.getfixturevalue("postgresql_server"))
        self.taken += [made] if vendor != "sqlite" else []
        if sql:
            made.execute(sql)
        return made

    def write(self, text, **places):
        head = "".join(f"{name}: {json.dumps(getattr(place, 'url', place))}\n" for name, place in places.items())
        return self.put("plan.yaml", head + textwrap.dedent(text))

    def call(self, verb, text, *arguments, code=0, key=KEY, **places):
        done = penstock("plan", verb, self.write(text, **places), *arguments, cwd=self.folder, env=environment(key))
        assert done.returncode == code, done.stderr
        assert PASSWORD not in done.stdout + done.stderr
        return done

    def run(self, text="", *arguments, **options):
        return self.call("run", text, *arguments, **options)

    def run_emitted(self, source, target, key=KEY):
        return penstock("run", "job.yaml", "--connection", f"source={source.url}",
                        "--connection", f"target={target.url}", cwd=self.folder, env=environment(key))

    def refusal(self, text="", *arguments, **options):
        return self.run(text, *arguments, code=2, **options).stderr

    def preview(self, text="", *arguments, **options):
        lines = self.call("preview", text, "--json", *arguments, **options).stdout.splitlines()
        return {table["name"]: table for table in map(json.loads, lines)}

    def leftovers(self, *sources):
        """All that a run has written, but for the plan and the files that are named."""
        return b"".join(path.read_bytes() for path in self.folder.rglob("*")
                        if path.is_file() and path.name != "plan.yaml" and path not in sources)


def counts(database):
    """The rows of each table that has any, by its name without schema, case or underscores."""
    tables = [table for table, in database.rows(database.TABLES)]
    only = "ONLY " if database.vendor == "postgresql" else ""
    rows = database.rows(" UNION ALL ".join(f"SELECT {i}, count(*) FROM {only}{name}" for i, name in enumerate(tables)))
    return {plain(tables[int(i)]): int(count) for i, count in rows if count != "0"}


def plain(name):
    return name.split(".")[-1].strip('"').lower().replace("_", "")


@pytest.fixture(scope="session")
def spare_databases():
    """Making and removing a PostgreSQL database costs more than most tests."""
    return []


@pytest.fixture
def plans(tmp_path, request, spare_databases):
    made = Plans(tmp_path, request, spare_databases)
    yield made
    spare_databases.extend(made.taken)


@pytest.fixture(scope="session")
def samples(tmp_path_factory, request):
    """Gives Chinook or Sakila for a vendor, which is loaded once and must not be changed."""
    loaded = {}
    folder = SHARED / "databases"

    def load_sqlite(name):
        parts = ["chinook/Chinook_Sqlite.sql"] if name == "chinook" else [
            "sakila/sqlite-sakila-schema.sql", "sakila/sqlite-sakila-data.sql"]
        made = SQLiteDatabase(tmp_path_factory.mktemp(name) / "sample.db")
        with closing(sqlite3.connect(":memory:")) as memory, closing(sqlite3.connect(made.path)) as file:
            memory.executescript("".join((folder / part).read_text("utf-8-sig") for part in parts))
            memory.backup(file)
        return made

    def load_postgresql(name):
        made = OwnPostgreSQLDatabase(request.getfixturevalue("postgresql_server"))
        if name == "chinook":
            made.execute((folder / "chinook/Chinook_PostgreSql.sql").read_text("utf-8-sig").split("\\c chinook;")[1])
        else:
            parts = ["postgres-sakila-schema.sql", "postgres-sakila-insert-data-using-copy.sql"]
            made.execute("".join((folder / "sakila" / part).read_text().replace("OWNER TO postgres", "OWNER TO tester")
                                 .replace("TO postgres;", "TO tester;").replace("FROM postgres;", "FROM tester;")
                                 for part in parts))
        return made

    def sample(name, vendor):
        if (name, vendor) not in loaded:
            loaded[name, vendor] = load_sqlite(name) if vendor == "sqlite" else load_postgresql(name)
        return loaded[name, vendor]
    return sample
