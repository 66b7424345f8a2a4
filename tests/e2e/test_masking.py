"""The masking techniques, through the Data Masking transformation."""
import base64
import calendar
import ipaddress
import re
import subprocess
import uuid
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from exports import Export
from harness import penstock
from masking import SECRET, is_luhn, masked, masked_rows, masking_job, rows_of

NAMES = ["Gonçalves", "Köhler", "O'Reilly", "van der Berg", "山田", "Иванов", "Smith", "smith", "SMITH"]


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("PENSTOCK_MASK_KEY", SECRET)


def shape(text):
    return re.sub("[0-9]", "9", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", text)))


def all_change(values, masks):
    return all(str(value) != mask for value, mask in zip(values, masks, strict=True))


def test_every_kind_of_rule_gives_the_same_at_any_thread_count(work):
    columns = {"id": ("integer", "key"), "name": ("string", "last_name"), "mail": ("string", "email"),
               "pay": ("decimal(8,2)", "blur"), "dice": ("integer", {"rule": "random", "min": 1, "max": 6}),
               "team": ("string", "shuffle"), "login": ("string", {"rule": "first_name", "unique": True})}
    rows = [[n, f"Name{n}", f"u{n}@corp.com", f"{n}.50", 1, f"team{n}", f"login{n}"] for n in range(1, 301)]
    result = masked_rows(work, columns, rows)
    assert all(len({row[column] for row in result}) == 300 for column in (0, 2, 5, 6))
    assert {row[4] for row in result} == set("123456")


def test_the_secret_and_the_seed_choose_the_masks(work, monkeypatch):
    keys = list(range(1000, 1050))
    first = masked(work, "integer", "key", keys)
    assert first == masked(work, "integer", {"rule": "key", "seed": 1}, keys)
    assert first != masked(work, "integer", {"rule": "key", "seed": 2}, keys)
    monkeypatch.setenv("PENSTOCK_MASK_KEY", "another")
    assert first != masked(work, "integer", "key", keys)
    monkeypatch.delenv("PENSTOCK_MASK_KEY")
    (work.root / "TgtFiles/safe.out").unlink()
    outcome = work.run_once("job.yaml")
    assert outcome.code == 1 and "PENSTOCK_MASK_KEY" in outcome.messages and "TgtFiles/safe.out" not in outcome.files
    assert penstock("check", work.root / "job.yaml").returncode == 0


def test_a_key_has_one_mask_in_every_type(work):
    keys = [0, 1, -1, 9, 10, 127, -128, 255, 9999, 10000, 32767, -32768]
    kinds = ["smallint", "integer", "bigint", "decimal(12,0)", "decimal(12,2)", "double", "string"]
    rows = masked_rows(work, {f"c{n}": (kind, "key") for n, kind in enumerate(kinds)}, [[key] * 7 for key in keys])
    assert all(len({Decimal(cell) for cell in row}) == 1 for row in rows)
    assert [shape(row[0]) for row in rows] == [shape(str(key)) for key in keys]
    assert rows[0][0] == "0" and all_change(keys[1:], [row[0] for row in rows[1:]])


def test_a_text_key_keeps_its_form_and_agrees_in_any_case_and_padding(work):
    values = ["ALFKI", "alfki", "ALFKI  ", "Ab-12_x", "x" * 300 + "1", "x" * 300 + "2", "1" * 40, *NAMES]
    masks = masked(work, "string", "key", values)
    assert masks[1] == masks[0].lower() and masks[2] == masks[0] + "  " and all_change(values, masks)
    assert [shape(mask) for mask in masks[:7]] == [shape(value) for value in values[:7]]
    assert sum(left == right for left, right in zip(masks[4], masks[5])) < 40
    assert [len(mask.encode()) for mask in masks] == [len(value.encode()) for value in values]
    assert masks[7].encode("latin-1") and re.fullmatch("[А-Я][а-я]{5}", masks[12])


def test_a_uuid_stays_one(work):
    value = str(uuid.uuid5(uuid.NAMESPACE_DNS, "example.com"))
    lower, upper = masked(work, "string", "key", [value, value.upper()])
    assert lower != value and uuid.UUID(lower).version == 5 and upper == lower.upper()


def test_a_date_key_keeps_leap_years_and_month_lengths(work):
    days = [date(2023, 12, 1) + timedelta(n) for n in range(120)] + [date(1, 1, 1), date(9999, 12, 31)]
    masks = [date.fromisoformat(mask[:10]) for mask in masked(work, "date", "key", days)]
    assert len(set(masks)) == len(days) and not any(day == mask for day, mask in zip(days, masks))
    assert all(calendar.isleap(day.year) == calendar.isleap(mask.year) and
               calendar.monthrange(day.year, day.month)[1] == calendar.monthrange(mask.year, mask.month)[1]
               for day, mask in zip(days, masks))
    texts = masked(work, "string", {"rule": "key", "holds": "date"}, [days[0], "2023-12-01T10:20:30.5+01", "infinity"])
    assert texts[0] == str(masks[0]) and re.fullmatch(rf"{masks[0]}T\d\d:\d\d:\d\d\.\d\+01", texts[1])
    assert texts[2] == "infinity"


@pytest.mark.parametrize("options, pattern", [
    ({"format": "DDD+AAAAAA"}, r"\d{3}-[A-Za-z]{6}"),
    ({"format": "dd"}, r"\d\d3-abcdef"),
    ({"format": "+R"}, r"1[!-~]{9}"),
    ({"format": "NNN+XR", "use_only": "xyz"}, r"[xyz]{3}-[xyz]{6}"),
    ({"mask_only": "2c"}, r"1\d3-ab[a-z]def"),
    ({"mask_except": "1a"}, r"1\d\d-a[a-z]{5}"),
    ({"use_except": "abcdefghijklmnopqrstuvw01234"}, r"[5-9]{3}-[xyz]{6}"),
])
@pytest.mark.parametrize("rule", ["key", "random"])
def test_formats_and_character_sets(work, rule, options, pattern):
    assert re.fullmatch(pattern, masked(work, "string", {"rule": rule, **options}, ["123-abcdef"])[0])


def test_random_ranges(work):
    def draws(kind, least, most):
        values = ["2020-01-01" if kind == "date" else 1] * 200
        return masked(work, kind, {"rule": "random", "min": least, "max": most}, values)

    assert set(draws("decimal(3,1)", -0.1, 0.2)) == {"-0.1", "0.0", "0.1", "0.2"}
    assert {day[:10] for day in draws("date", "2024-02-28", "2024-03-01")} == {"2024-02-28", "2024-02-29", "2024-03-01"}
    assert {len(text) for text in draws("string", 3, 5)} == {3, 4, 5}


@pytest.mark.parametrize("options, least, most", [
    ({"high": 10}, 67, 76), ({"amount": 10}, 56, 76), ({"unit": "percent", "high": 50}, 67, 99),
    ({"percent": 50}, 33, 99), ({"amount": 10, "min": 60, "max": 70}, 60, 70)])
def test_a_blur_fills_its_bounds_but_for_the_value(work, options, least, most):
    masks = masked(work, "integer", {"rule": "blur", "repeatable": False, **options}, [66] * 1500)
    assert {int(mask) for mask in masks} == set(range(least, most + 1)) - {66}


def test_a_blur_stays_in_the_type_and_agrees_across_types(work):
    assert all(29491 <= abs(int(mask)) <= 32768 for mask in masked(work, "smallint", "blur", [32767, -32768, 32766]))
    values = [Decimal(n) / 100 for n in range(-9999, 9999, 37)] + [Decimal("99.99")]
    rule = {"rule": "blur", "percent": 10}
    masks = masked(work, "decimal(4,2)", rule, [f"{value:.2f}" for value in values])
    assert all(abs(Decimal(mask) - value) <= abs(value) / 10 and abs(Decimal(mask)) < 100
               for value, mask in zip(values, masks))
    assert masked(work, "string", rule, [f"{value:.2f}" for value in values[100:200]]) == masks[100:200]
    assert all(1.8 <= float(mask) <= 2.2 and float(mask) != 2 for mask in masked(work, "double", rule, [2]))


def test_a_blur_of_dates(work):
    rule = {"rule": "blur", "amount": 2, "repeatable": False}
    masks = [datetime.fromisoformat(mask) for mask in masked(work, "timestamp", rule, ["2006-02-02 10:00:00"] * 500)]
    assert datetime(2004, 2, 2) < min(masks) < datetime(2004, 4, 1) and max(masks) < datetime(2008, 2, 3)
    assert {mask.hour for mask in masks} == {10}
    edges = masked(work, "string", {"rule": "blur", "days": 3}, ["9999-12-31", "0001-01-01"])
    assert "9999-12-28" <= edges[0] < "9999-12-31" and "0001-01-01" < edges[1] <= "0001-01-04"


def test_names_come_from_the_dictionary_and_fit(work):
    masks = masked(work, "string", "last_name", NAMES)
    assert all(re.fullmatch("[A-Za-z]+", mask) for mask in masks) and masks[-3] == masks[-2] == masks[-1].title()
    many = masked(work, "string", "last_name", [f"n{n}" for n in range(5000)])
    assert len(set(many)) > 700 and all_change(many, masked(work, "string", "last_name", many))
    assert all(len(mask) <= 4 for mask in masked(work, "string(4)", "last_name", [f"n{n}" for n in range(200)]))
    assert re.fullmatch("[A-Z]{2}", masked(work, "string(2)", "state", ["CA"])[0])


def test_every_named_dictionary(work):
    patterns = {"first_name": r"\w+", "full_name": r"\w+ \w+", "street": r"\d+ \w+ \w+", "city": "[A-Z][A-Za-z ]+",
                "country": "[A-Z][A-Za-z ]+", "company": r"\w+ \w+", "job_title": r"\w+ \w+", "zip": r"[a-z]{4}\d+",
                "text": "[A-Z][a-z .]{4,5}"}
    rows = masked_rows(work, {name: ("string", name) for name in patterns}, [[f"real{n}"] * 9 for n in range(50)])
    assert all(re.fullmatch(pattern, cell) for row in rows for pattern, cell in zip(patterns.values(), row))


PLACES = "SNO;city;zip;region\r\n2;\"Ayr; North\";200;n\r\n1;Bath;100;s\r\n3;Cork;300;s\r\n\r\n"


def test_a_file_with_a_lookup_and_a_dependent_column(work):
    path = work.put("places.csv", "\ufeff" + PLACES)
    city = {"rule": "substitution", "file": path, "column": "city", "lookup": {"side": "region"}}
    columns = {"zip": ("integer", {"rule": "dependent", "on": "city", "column": "zip"}), "city": ("string", city),
               "side": "string"}
    rows = masked_rows(work, columns, [[1, f"c{n}", "Ns?"[n % 3]] for n in range(90)] + [[1, "", "s"]])
    assert {tuple(row) for row in rows[:-1] if row[2] != "?"} == {
        ("200", "Ayr; North", "N"), ("100", "Bath", "s"), ("300", "Cork", "s")}
    assert len({row[1] for row in rows if row[2] == "?"}) == 3 and rows[-1][0] != "1" and rows[-1][1] == ""


def test_tables_as_dictionaries(work, database):
    database.execute("CREATE TABLE hosts (host VARCHAR(20)); INSERT INTO hosts VALUES ('a.test'), ('b.test')")
    rule = {"rule": "email", "domain_rule": {"rule": "substitution", "table": "hosts"}}
    masks = masked(work, "string", rule, [f"me@corp{n}.com" for n in range(30)],
                   "--connection", f"Email_Dictionary={database.url}")
    assert {mask.split("@")[1] for mask in masks} == {"a.test", "b.test"}


def test_stored_masks_stay_unique_and_outlast_the_dictionary(work, database):
    def run(words, values):
        path = work.put("words.csv", "word\n" + "".join(f"{word}\n" for word in words))
        rule = {"rule": "substitution", "file": path, "unique": True, "storage": True}
        return masked(work, "string", rule, values, "--connection", f"Storage={database.url}")

    first = run("abcd", ["real1", "real2", "real1"])
    second = run("abcd", ["real3", "real2", "real4", "real1"])
    assert sorted(second) == list("abcd") and [second[3], second[1], second[3]] == first
    assert run("z", ["real2", "real5"]) == [first[1], "z"]
    assert "real" not in str(database.rows("SELECT * FROM penstock_masks"))


def test_a_dictionary_that_runs_out(work):
    rule = {"rule": "substitution", "values": ["a", "b", "c"], "unique": True}
    outcome = work.run_once(masking_job(work, {"c": ("string", rule)}, [[f"real{n}"] for n in range(4)]))
    assert outcome.code == 1 and "fewer values" in outcome.messages and "TgtFiles/safe.out" not in outcome.files
    spread = masked(work, "string", {**rule, "unique": False, "spread": True}, [f"real{n}" for n in range(5)])
    assert sorted(spread[:3]) == ["a", "b", "c"] and set(spread) == {"a", "b", "c"}


def test_shuffles(work):
    columns = {"group": "integer", "any": ("string", "shuffle"),
               "near": ("integer", {"rule": "shuffle", "within": "group"}),
               "same": ("integer", {"rule": "shuffle", "repeatable": True})}
    rows = [[n % 3, f"v{n}" if n % 10 else "", n, n % 7] for n in range(200)]
    result = masked_rows(work, columns, rows)
    assert Counter(row[1] for row in result) == Counter(row[1] for row in rows)
    assert all((new[1] == old[1]) == (old[1] == "") for old, new in zip(rows, result))
    assert sorted(int(row[2]) for row in result) == list(range(200))
    assert all(int(new[2]) % 3 == old[0] and int(new[2]) != old[2] for old, new in zip(rows, result))
    pairs = {(old[3], int(new[3])) for old, new in zip(rows, result)}
    assert len(pairs) == len({new for _, new in pairs}) == 7 and all(old != new for old, new in pairs)


def test_emails(work):
    values = ["George.Smith@yahoo.com", "a@b", "no at sign", "x@y@z", "stanisław.wójcik@wp.pl", "", "é@é.fr"]
    masks = masked(work, "string(22)", "email", values)
    assert [shape(mask) for mask in masks[:4]] == [shape(value) for value in values[:4]]
    assert all_change(values[:5], masks[:5]) and masks[5] == ""
    assert all(re.fullmatch(r"[a-z.]+@[a-z]+\.[a-z]{2}", mask) and len(mask) <= 22 for mask in masks[4::2])
    kept = masked(work, "string", {"rule": "email", "keep_domain": True}, values)
    assert re.fullmatch(r"\w{6}\.\w{5}@yahoo\.com", kept[0]) and "Smith" not in kept[0] and kept[4].endswith("@wp.pl")


def test_an_email_from_masked_names(work):
    rule = {"rule": "email", "first_name": "first", "first_name_length": 1, "last_name": "last", "last_name_length": 7,
            "delimiter": ".", "domain": "example.com"}
    columns = {"mail": ("string", rule), "first": ("string", "first_name"), "last": ("string", "last_name"),
               "own": ("string(32)", {**rule, "unique": True})}
    rows = masked_rows(work, columns, [[f"u{n}@corp.com", "Vik", "Singh", f"u{n}@corp.com"] for n in range(20)])
    assert all(mail == f"{first[0]}.{last[:7]}@example.com" for mail, first, last, _ in rows)
    assert len({row[3] for row in rows}) == 20 and all(len(row[3]) <= 32 for row in rows)


def test_phones_keep_their_layout_and_lose_any_words(work):
    values = ["+55 (12) 3923-5555", "551239235555", "555-1234 ext. 12", "7", "ask John on 5551234", "n/a"]
    masks = masked(work, "string", "phone", values)
    assert [shape(mask) for mask in masks] == [shape(value) for value in values] and all_change(values, masks)
    assert re.sub(r"\D", "", masks[0]) == masks[1] and " ext. " in masks[2] and "John" not in masks[4]


def test_cards_and_identity_numbers(work):
    cards = ["4539 1596 8210 2773", "378282246310005", "4539-1596-8210-2774"]
    masks = masked(work, "string", "credit_card", cards)
    assert [is_luhn(mask) for mask in masks] == [True, True, False] and all_change(cards, masks)
    assert masks[0][:7] == "4539 15" and [shape(mask) for mask in masks] == [shape(card) for card in cards]
    for issuer, pattern in {"amex": r"37\d{13}", "visa": r"4\d{3}( \d{4}){3}", "mastercard": "5[1-5].{17}"}.items():
        mask = masked(work, "string", {"rule": "credit_card", "issuer": issuer}, cards)[0]
        assert re.fullmatch(pattern, mask) and is_luhn(mask)
    numbers = ["123-45-6789", "123 45 6789", "123-00-6789", "unknown"]
    masks = masked(work, "string", "ssn", numbers)
    assert re.fullmatch(r"123-\d\d-\d{4}", masks[0]) and masks[1] == masks[0].replace("-", " ")
    assert all_change(numbers, masks)
    mask = masked(work, "string", {"rule": "sin", "start_digit": 9}, ["046-454-286"])[0]
    assert re.fullmatch(r"9\d\d-\d{3}-\d{3}", mask) and is_luhn(mask)


def test_addresses_stay_in_their_networks(work):
    networks = {"10.23.24.32": "10.0.0.0/8", "172.20.1.1": "172.16.0.0/12", "192.168.0.1/24": "192.168.0.0/16",
                "11.12.23.34": "0.0.0.0/1", "200.1.1.1": "192.0.0.0/3", "2001:db8::8a2e:370:7334": "2001::/16",
                "::ffff:10.0.0.1": "::ffff:a00:0/104", "::1": "::/124"}
    masks = masked(work, "string", "ip", list(networks))
    assert all(ipaddress.ip_interface(mask).ip in ipaddress.ip_network(network)
               for mask, network in zip(masks, networks.values())) and all_change(networks, masks)
    urls = masked(work, "string", "url", ["https://www.yahoo.com/a?b=1", "yahoo.com"])
    assert re.fullmatch(r"https://\w{3}\.\w{5}\.\w{3}/\w\?\w=\d", urls[0]) and "yahoo" not in "".join(urls)


def test_encryption(work, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "0123456789abcdef")
    wanted = subprocess.run(["openssl", "enc", "-aes-128-ecb", "-nopad", "-K", b"0123456789abcdef".hex()],
                            input=b"Smith".ljust(16, b"\0"), capture_output=True, check=True).stdout
    assert masked(work, "string", {"rule": "encrypt", "key_variable": "OWN_KEY"}, ["Smith"]) == [
        base64.b64encode(wanted).decode()]
    for method, length in {"md5": 32, "crc": 8}.items():
        masks = masked(work, "string", {"rule": "encrypt", "method": method}, ["a", "b", "a"])
        assert masks[0] == masks[2] != masks[1] and re.fullmatch(f"[0-9a-f]{{{length}}}", masks[0])
    monkeypatch.setenv("OWN_KEY", "2B7E151628AED2A6ABF7158809CF4F3C")
    sample = {"rule": "fpe", "key_variable": "OWN_KEY", "alphabet": "0123456789", "tweak": "39383736353433323130"}
    assert masked(work, "string", sample, ["01234-56789"]) == ["61242-00773"]


@pytest.mark.parametrize("options", [{"except": "@."}, {"preserve": "length"}, {"preserve": "nothing"}])
def test_format_preserving_encryption_is_undone(work, options):
    values = ["Abc123@xyz.com", "long text, with 😀 and more " * 9 + "!", *NAMES]
    masks = masked(work, "string", {"rule": "fpe", **options}, values)
    assert all_change(values, masks)
    assert masked(work, "string", {"rule": "fpe", "mode": "decrypt", **options}, masks) == values
    assert (shape(masks[0]) == shape(values[0])) == ("except" in options)
    assert (len(masks[0]) == len(values[0])) == (options.get("preserve") != "nothing")


def test_expressions_see_masks_unless_they_ask_for_real_values(work):
    columns = {"login": ("string(6)", {"rule": "expression", "expression": "SUBSTR(first, 1, 1) || last"}),
               "size": ("integer", {"rule": "expression", "expression": "LENGTH(real_last) + value"}),
               "first": ("string", "first_name"),
               "last": ("string", {"rule": "last_name", "before": "SUBSTR(value, 1, 3)", "after": "UPPER(value)"})}
    rows = masked_rows(work, columns, [["x", 1, "Ann", "Singh"], ["y", 2, "Bob", "Sinclair"]])
    assert all(login == (first[0] + last)[:6] and last.isupper() for login, _, first, last in rows)
    assert [row[1] for row in rows] == ["6", "10"] and rows[0][3] == rows[1][3]


def test_steps_variables_and_cases(work):
    steps = [{"rule": "first_name", "as": "given", "before": "SUBSTR(value, 1, INSTR(value, ' ') - 1)"},
             {"rule": "last_name", "before": "SUBSTR(value, INSTR(value, ' ') + 1)"},
             {"rule": "expression", "expression": "value || ', ' || given"}]
    cases = [{"when": "first = 'Ann'", "rule": "constant", "value": "hers"}, {"rule": "nullify"}]
    columns = {"whole": ("string", {"rule": "advanced", "steps": steps}), "first": ("string", "first_name"),
               "last": ("string", "last_name"), "note": ("string", {"rule": "conditional", "cases": cases})}
    rows = masked_rows(work, columns, [["Ann Singh", "Ann", "Singh", "a"], ["Bob Ray", "Bob", "Ray", "b"]])
    assert all(whole == f"{last}, {first}" for whole, first, last, _ in rows)
    assert [row[3] for row in rows] == ["hers", ""]


@pytest.mark.parametrize("options, wanted", [
    ({"default": "none"}, ["none", ""]), ({"unfit": "null", "nulls": "default", "default": "-"}, ["", "-"])])
def test_policies_for_unfit_values_and_nulls(work, options, wanted):
    assert masked(work, "string", {"rule": "ssn", **options}, ["hidden", ""]) == wanted
    assert masked(work, "string", {"rule": "substitution", "values": ["v"], "nulls": "mask"}, [""]) == ["v"]


@pytest.mark.parametrize("policy, code", [("skip", 0), ("fail", 1)])
@pytest.mark.parametrize("rule", [{"rule": "ssn"}, {"rule": "expression", "expression": "IIF(n = 1, ERROR(c), 'x')"}])
def test_no_real_value_reaches_a_message(work, rule, policy, code):
    job = masking_job(work, {"n": "integer", "c": ("string", {**rule, "unfit": policy})},
                      [[1, "hidden"], [2, "123-45-6789"]])
    outcome = work.run(job, "--set", "Stop on errors=0", code=code)
    written = [content for name, content in outcome.files.items() if not name.startswith("SrcFiles")]
    assert "line 2" in outcome.log and "unfit" in outcome.log and "hidden" not in outcome.messages + str(written)
    assert code or [row[0] for row in rows_of(outcome)] == ["2"]


def test_the_masking_of_an_export_is_refused_by_name(work):
    export = Export()
    export.target("safe", export.passing("Data Masking", "hide", export.source("real", "c string 9")))
    outcome = work.run(export, real="x\n", code=2)
    assert "hide: the transformation type Data Masking is not supported" in outcome.messages
