"""Flat files, COBOL records, IMS unloads and XML documents as the sources and targets of plans."""
import xml.etree.ElementTree as ET

import pytest

from plans import SHOP, SHOP_ROWS, counts

NOTES = """CREATE TABLE notes (id INT, body VARCHAR(12), at TIMESTAMP, raw BLOB(2));
           INSERT INTO notes VALUES (1, 'I''m café', '2024-03-15 10:20:30.123456', x'00ff'), (2, NULL, NULL, NULL);"""
STAMP = "03/15/2024 10:20:30"


@pytest.mark.parametrize("plan, name, expected", [
    ("", "out/notes.out", f"id,body,at,raw\n1,I'm café,{STAMP}.123456,00FF\n2,,,\n".encode("cp1252")),
    ("{header: false, delimiter: tab, row_separator: CRLF, encoding: UTF-8, datetime_format: seconds}", "out/notes.out",
     f"1\tI'm café\t{STAMP}\t00FF\r\n2\t\t\t\r\n".encode()),
    ("{Optional Quotes: Single Quote, row_separator: '~', header: no, output_file: n.txt, target_directory: own}",
     "own/n.txt", f"1,'I''m café',{STAMP}.123456,00FF~2,,,~".encode("cp1252")),
    ("{format: fixed width, datetime_format: milliseconds, columns: {id: smallint}}", "out/notes.out",
     f"{'id':6}{'body':12}{'at':23}raw \n{'1':6}I'm café    {STAMP}.12300FF\n{'2':45}\n".encode("cp1252")),
])
def test_the_settings_of_a_flat_target(plans, plan, name, expected):
    plans.run(f"tables:\n  notes: {plan}", source=plans.database("sqlite", NOTES), target="file:out")
    assert (plans.folder / name).read_bytes() == expected


@pytest.mark.parametrize("plan, message", [
    ("delimiter: \"'\"", "a value of body holds the delimiter or a line break; set quotes: double"),
    ("format: fixed width\nencoding: UTF-8\ntables: {notes: {columns: {body: char(8)}}}", "does not fit"),
])
def test_a_value_that_a_file_cannot_hold_changes_no_file(plans, plan, message):
    old = plans.put("out/people.out", "old")
    source = plans.database("sqlite", NOTES + SHOP + SHOP_ROWS)
    assert message in plans.run(plan, source=source, target="file:out", code=1).stderr
    assert list(old.parent.iterdir()) == [old] and old.read_text() == "old"


def test_a_subset_of_csv_files_by_logical_keys(plans):
    plans.put("in/people.csv",
              '\ufeffid,Full Name,age,zip\r\n101,"Zebulon, ""Z""",9,007\r\n102,Xanthippe,40,\r\n'.encode())
    plans.put("in/orders.csv", "id, person ,day\n1,101,2024-02-29\n2,102,2024-03-01\n3,101,\n")
    plan = """
        tables:
          people: {key: id, columns: {id: integer}}
          orders: {columns: {person: integer, day: date}}
        relations: [{child: orders.person, parent: people}]
        subset: [{table: people, where: age < 18}]
        mask: {people.id: key}
        """
    plans.run(plan, source="csv:in", target="csv:out")
    people = (plans.folder / "out/people.csv").read_text().splitlines()
    key = people[1].split(",")[0]
    assert people == ["id,Full Name,age,zip", f'{key},"Zebulon, ""Z""",9,007'] and key != "101"
    assert (plans.folder / "out/orders.csv").read_text() == f"id,person,day\n1,{key},2024-02-29\n3,{key},\n"
    target = plans.database("sqlite")
    plans.run(plan, source="csv:in", target=target)
    assert target.rows("SELECT typeof(person), day FROM orders") == [("integer", "2024-02-29"), ("integer", None)]
    assert "is a source" in plans.refusal(plan, source="csv:in", target="csv:in")
    plans.put("in/orders.csv", "id,person,day\n1,101,01/02/2024\n")
    assert "day is not an ISO date" in plans.refusal(plan, source="csv:in", target=target)


def test_fixed_width_and_listed_files(plans):
    plans.put("in/a.txt", "Åsa    1203/15/2024 10:20:30\n".encode("latin-1"))
    plans.put("in/b.txt", f"Bo    -34{'':19}\n")
    plans.put("in/list", "a.txt\nb.txt\n\n")
    target = plans.database("sqlite")
    plans.run("""
        tables:
          people:
            source_file: $InputFileName
            source_type: indirect
            format: fixed width
            header: false
            encoding: Latin1
            datetime_format: seconds
            columns: {name: char(5), n: decimal(4), at: timestamp}
        """, "--param", "$InputFileName=list", source="file:in", target=target)
    assert target.rows("SELECT * FROM people") == [("Åsa", "12", "2024-03-15 10:20:30"), ("Bo", "-34", None)]


@pytest.mark.parametrize("content, code, message", [
    (b"id;name\n1;Zebulon\n", 2, "another delimiter"),
    ("id,name\n1,Zebulon\n".encode("utf-16"), 2, "UTF-16"),
    (b"id,name\n1,Smith,Zebulon\n", 1, "line 2"),
    (b"id,name\nZebulon,1\n", 1, "line 2"),
])
def test_a_row_that_would_shift_its_columns_ends_the_plan(plans, content, code, message):
    path = plans.put("in/t.csv", content)
    done = plans.run("mask: {t.id: key}\ntables: {t: {columns: {id: integer}}}", source="csv:in", target="csv:out",
                     code=code)
    assert message in done.stderr and b"Zebulon" not in done.stderr.encode() + plans.leftovers(path)


CUSTOMER = """\
000100* A customer.                                                     CUST0001
000200 01  CUSTOMER.                                                    CUST0002
000300     05  CUST-ID      PIC S9(5) COMP-3.
000400     05  CUST-NAME    PICTURE IS X(9) VALUE 'A. B'.
000500         88  NAMELESS VALUE SPACES.
000600     05  INITIALS REDEFINES CUST-NAME PIC XX.
000700     05  SCORE        PIC 9(2)V9
000800                      OCCURS 2 TIMES.
000900     05  FILLER       PIC X(2).
"""
ORDER = "01 ORD.\n 05 AMOUNT PIC S9(3)V99 COMP.\n 05 NOTE PIC X(6).\n"


def customer(number, name):
    return bytes.fromhex(f"{number:05}F") + f"{name:9}123456".encode("cp037") + b"\x00\x25"


def segment(name, data):
    return (len(data) + 12).to_bytes(2, "big") + b"\0\0" + f"{name:8}".encode("cp037") + data


def order(cents, note=""):
    return segment("ORD", cents.to_bytes(4, "big", signed=True) + note.encode("cp037"))


def test_cobol_records_keep_every_byte_that_is_not_masked(plans):
    plans.put("customer.cpy", CUSTOMER)
    plans.put("in/CUST.dat", customer(11, "Zebulon") + customer(22, "Xanthippe") + customer(33, "Quintessa"))
    plan = """
        tables: {CUST: {copybook: customer.cpy, source_encoding: IBM037, target_file: CUST.masked}}
        subset: [{table: CUST, where: CUST_ID > 11}]
        mask: {CUST.CUST_NAME: {rule: constant, value: Doe}, CUST.SCORE_2: nullify}
        """
    plans.run(plan, source="file:in", target="file:out")
    masked = b"".join(customer(number, "Doe").replace(b"\xf4\xf5\xf6", b"\xf0\xf0\xf0") for number in [22, 33])
    assert (plans.folder / "out/CUST.masked").read_bytes() == masked
    target = plans.database("sqlite")
    assert "INITIALS would give away" in plans.run(plan, source="file:in", target=target).stderr
    assert target.rows("SELECT * FROM CUST") == [(number, "Doe", None, "12.3", None) for number in ["22", "33"]]


@pytest.mark.parametrize("copybook, message", [
    ("01 A OCCURS 30000.\n 05 B PIC X.\n 05 C REDEFINES B PIC 9.\n",
     "line 1: A: with each occurrence, the fields pass the limit of 50000"),
    ("01 A OCCURS 30000.\n 02 B OCCURS 30000.\n 03 C OCCURS 30000 PIC V LEADING.\n",
     "line 3: C: its PICTURE takes no byte"),
    ("01 A OCCURS 200.\n 02 B OCCURS 200 PIC X.\n", "line 1: A: the record passes the limit of 32752 bytes"),
    ("".join(f"{level:02} A.\n" for level in range(1, 60)), "line 50: A: the levels of a record end at 49"),
], ids=["fields", "empty", "bytes", "levels"])
def test_a_small_copybook_cannot_ask_for_endless_columns(plans, copybook, message):
    plans.put("wide.cpy", copybook)
    plans.put("in/WIDE.dat", b"")
    assert message in plans.refusal("tables: {WIDE: {copybook: wide.cpy}}", source="file:in", target="csv:out")


def test_an_item_of_level_77_is_no_part_of_the_record(plans):
    plans.put("note.cpy", "01 NOTE.\n 05 BODY PIC X(2).\n77 COUNTER PIC 9(4).\n")
    plans.put("in/NOTE.dat", b"abcd")
    plans.run("tables: {NOTE: {copybook: note.cpy}}", source="file:in", target="csv:out")
    assert (plans.folder / "out/NOTE.csv").read_text() == "BODY\nab\ncd\n"


def test_an_ims_unload_keeps_its_hierarchy(plans):
    plans.put("customer.cpy", CUSTOMER)
    plans.put("order.cpy", ORDER)
    second = [segment("CUST", customer(22, "Xanthippe")), order(-250, "secret"), order(7)]
    unload = plans.put("in/SHOP.unl", b"".join([segment("CUST", customer(11, "Zebulon")), order(100, "x"), *second]))
    plan = """
        source_file: SHOP.unl
        target_file: SHOP.unl
        unload_file: true
        source_encoding: IBM037
        tables:
          CUST: {copybook: customer.cpy}
          ORD: {copybook: order.cpy, parent: CUST}
        subset: [{table: ORD, where: AMOUNT = -2.5, integrity: transactional}]
        mask: {CUST.CUST_NAME: {rule: constant, value: Doe}, ORD.AMOUNT: {rule: expression, expression: value * 2}}
        """
    plans.run(plan, source="file:in", target="file:out")
    assert (plans.folder / "out/SHOP.unl").read_bytes() == (
        segment("CUST", customer(22, "Doe")) + order(-500, "secret") + order(14))
    target = plans.database("sqlite")
    plans.run(plan, source="file:in", target=target)
    assert target.rows("SELECT CUST_ID, AMOUNT FROM ORD JOIN CUST ON CUST.penstock_row = penstock_outer_row") == [
        ("22", "-5"), ("22", "0.14")]
    unload.write_bytes(unload.read_bytes() + segment("CARD", b"4111"))
    assert "the segment is not among the tables" in plans.refusal(plan, source="file:in", target="file:out")


SCHEMA = """\
    <xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns="urn:shop" targetNamespace="urn:shop"
               elementFormDefault="qualified">
      <xs:element name="shop"><xs:complexType><xs:sequence>
        <xs:element name="title" type="xs:string"/>
        <xs:element ref="customer" maxOccurs="unbounded"/>
      </xs:sequence></xs:complexType></xs:element>
      <xs:element name="customer" type="Customer"/>
      <xs:complexType name="Person"><xs:sequence><xs:element name="name" type="Name"/></xs:sequence>
        <xs:attribute name="id" type="xs:int"/><xs:attribute name="nick" type="xs:string"/></xs:complexType>
      <xs:complexType name="Customer"><xs:complexContent><xs:extension base="Person"><xs:sequence>
        <xs:element name="note" type="xs:string" minOccurs="0"/>
        <xs:element name="seen" type="xs:dateTime" minOccurs="0"/>
        <xs:element name="order" minOccurs="0" maxOccurs="9"><xs:complexType><xs:simpleContent>
          <xs:extension base="xs:decimal"><xs:attribute name="unit"/></xs:extension>
        </xs:simpleContent></xs:complexType></xs:element>
      </xs:sequence></xs:extension></xs:complexContent></xs:complexType>
      <xs:simpleType name="Name">
        <xs:restriction base="xs:string"><xs:maxLength value="9"/></xs:restriction></xs:simpleType>
    </xs:schema>"""
FIRST = '<customer id="7" nick=""><name>{}</name><note/><order unit="kg">1.50</order><order>02</order></customer>'
SECOND = '<customer id="8"><name>{}</name><seen>2024-03-15T10:20:30Z</seen><order>3</order></customer>'
XML_PLAN = "mask: {customer.name: {rule: constant, value: Doe}}\ntables:\n  shop: {xsd: shop.xsd, %s}\n"


def document(*customers):
    return f'<shop xmlns="urn:shop"><title>A &amp; B</title>{"".join(customers)}</shop>'


def canonical(text):
    return ET.canonicalize(text, strip_text=True, rewrite_prefixes=True)


@pytest.fixture
def shop(plans):
    plans.put("shop.xsd", SCHEMA)
    plans.put("in/shop.dat", document(FIRST.format("Zebulon"), SECOND.format("Xanthippe")))
    return {"source": "file:in", "target": "file:out"}


def test_a_document_is_filtered_by_whole_elements(plans, shop):
    plan = XML_PLAN % "" + "subset: [{table: customer, where: id = 7}]"
    plans.run(plan, **shop)
    assert canonical((plans.folder / "out/shop.out").read_text()) == canonical(document(FIRST.format("Doe")))
    target = plans.database("sqlite")
    plans.run(plan, source="file:in", target=target)
    assert counts(target) == {"shop": 1, "customer": 1, "order": 2}
    assert {name: table["rows"] for name, table in plans.preview(plan, **shop).items()} == counts(target)


def test_the_settings_of_a_document(plans, shop):
    settings = ("xml_datetime_format: UTC, format_output: true, empty_content: no tag, "
                "null_attribute: attribute with empty string, output_file: shop.xml")
    plans.run(XML_PLAN % settings, **shop)
    text = (plans.folder / "out/shop.xml").read_text()
    first = FIRST.replace("<note/>", "").replace("<order>", '<order unit="">')
    second = SECOND.replace('"8"', '"8" nick=""').replace("<order>", '<order unit="">')
    assert canonical(text) == canonical(document(first.format("Doe"), second.format("Doe"))) and "\n  " in text


def test_each_document_of_a_list_keeps_its_name(plans, shop):
    plans.put("in/a.xml", document(FIRST.format("Zebulon")))
    plans.put("in/b.xml", document(FIRST.format("Xanthippe"), FIRST.format("Quintessa")))
    plans.put("in/list", "a.xml\nb.xml\n\n")
    plans.run(XML_PLAN % "source_type: indirect, source_file: list", **shop)
    assert {path.name: canonical(path.read_text()) for path in (plans.folder / "out").iterdir()} == {
        "a.xml": canonical(document(FIRST.format("Doe"))), "b.xml": canonical(document(FIRST.format("Doe") * 2))}


def test_a_schema_that_leaves_content_open_is_refused(plans, shop):
    plans.put("shop.xsd", SCHEMA.replace('<xs:element name="title" type="xs:string"/>', "<xs:any/>"))
    assert "leaves open" in plans.refusal(XML_PLAN % "", **shop)
