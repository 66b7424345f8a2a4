"""A hub in a scratch folder, driven as a user drives it."""
import json
import os
import subprocess
import time

import pytest
import yaml

from harness import PENSTOCK, as_text, is_sanitizer_report, penstock
from servers import SQLiteDatabase

ORDERS = {"ID": "bigint key", "AMOUNT": "decimal(10,2)"}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Hub:
    """It starts with the topic Sales, which shop publishes from orders.csv and billing takes into billing.db."""

    def __init__(self, work):
        self.work = work
        self.root = work.root
        self.billing = SQLiteDatabase(self.root / "billing.db")
        self.topics = {"Sales": {"tables": {"ORDERS": dict(ORDERS)}}}
        self.publications = {"shop": {"topic": "Sales", "files": {"ORDERS": "orders.csv"}}}
        self.subscriptions = {"billing": {"topic": "Sales", "target": "sqlite:billing.db"}}
        self.top = {"repository": "sqlite:hub.db"}
        self.started = []

    def __call__(self, *arguments, code=0):
        done = penstock("hub", *arguments, "--hub", self.root / "hub.yaml", cwd=self.work.folder)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stderr if code else done.stdout

    def start(self, *arguments, **options):
        process = subprocess.Popen([PENSTOCK, "hub", *map(str, arguments)], cwd=self.root, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.started.append(process)
        return process

    def close(self):
        for process in self.started:
            process.kill()
            assert not is_sanitizer_report(process.communicate()[1])

    def apply(self, code=0):
        self.work.put("hub.yaml", yaml.safe_dump({
            **self.top, "topics": self.topics, "publications": self.publications,
            "subscriptions": self.subscriptions}, sort_keys=False))
        return self("apply", code=code)

    def publish(self, *ids, name="shop"):
        """Each order's amount is its id and a half. Returns the batch's id."""
        self.work.put("orders.csv", as_text([("ID", "AMOUNT"), *((number, f"{number}.50") for number in ids)]))
        return json.loads(self("publish", name, "--json").splitlines()[-1])["id"]

    def events(self, *arguments):
        return [json.loads(line) for line in self("events", "--json", *arguments).splitlines()]

    def statuses(self, name):
        return [event["status"] for event in self.events(name)]

    def billed(self, database=None):
        return sorted(int(number) for number, in (database or self.billing).rows("SELECT ID FROM ORDERS"))

    def stored(self):
        return self.billed(SQLiteDatabase(self.root / "hub.db"))

    def export(self, name, export):
        export.write(self.root / name)
        return name

    def gate(self, name):
        """A pipe in place of a file: whoever reads it waits until the test writes and closes it."""
        os.mkfifo(self.root / name)
        return self.root / name


@pytest.fixture
def hub(work):
    made = Hub(work)
    yield made
    made.close()
