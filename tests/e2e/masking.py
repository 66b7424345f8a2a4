"""Runs rows through a Data Masking transformation of a YAML job."""
import csv
import io
import json

SECRET = "a secret for tests"


def is_luhn(text):
    digits = [int(digit) for digit in reversed(text) if digit.isdigit()]
    return sum(digit if place % 2 == 0 else sum(divmod(digit * 2, 10)) for place, digit in enumerate(digits)) % 10 == 0


def flattened(rule, prefix=""):
    """A rule as the settings of a port."""
    if isinstance(rule, str) and not prefix:
        return {"rule": rule}
    if not isinstance(rule, (dict, list)):
        return {prefix[:-1]: str(rule)}
    items = rule.items() if isinstance(rule, dict) else enumerate(rule, 1)
    return {name: value for key, item in items for name, value in flattened(item, f"{prefix}{key}.").items()}


def masking_job(work, columns, rows):
    """columns maps each name to its type, or to its type and its rule."""
    columns = {name: (column, None) if isinstance(column, str) else column for name, column in columns.items()}
    types = {name: kind for name, (kind, _) in columns.items()}
    ports = {name: {"type": kind, "properties": flattened(rule)} if rule else kind
             for name, (kind, rule) in columns.items()}
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    work.put("SrcFiles/real.dat", text.getvalue())
    steps = {"real": {"source": "real"}, "read": {"type": "qualifier", "from": "real"},
             "mask": {"type": "masking", "from": "read", "ports": ports}, "safe": {"target": "safe", "from": "mask"}}
    job = {"sources": {"real": {"columns": types}}, "targets": {"safe": {"columns": types}},
           "mappings": {"masking": {"steps": steps}}}
    return work.put("job.yaml", json.dumps(job, indent=1, ensure_ascii=False))


def rows_of(outcome):
    return list(csv.reader(io.StringIO(outcome.text("safe"))))[1:]


def masked_rows(work, columns, rows, *arguments):
    """The same at every thread count and batch size."""
    return rows_of(work.run(masking_job(work, columns, rows), *arguments))


def masked(work, kind, rule, values, *arguments):
    outcome = work.run_once(masking_job(work, {"n": "integer", "c": (kind, rule)}, enumerate(values)), *arguments)
    assert outcome.code == 0, outcome.messages
    return [row[1] for row in rows_of(outcome)]
