"""XML targets and the XML Generator: nesting by keys, escaping, and the settings that shape a document."""
import xml.etree.ElementTree as ET

import pytest

from exports import Export, output
from harness import SHAPES
from xml_exports import xml_generator, xml_source, xml_target

pytestmark = pytest.mark.usefixtures("one_shape")

SHOP = [("orders", "shop/order", ["XPK_order", "note = ./note", "id integer = ./@id"]),
        ("items", "shop/order/items/item", ["FK_order > XPK_order", "sku = ."])]
SCHEMA = """<xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema">
<xsd:element name="shop"><xsd:complexType><xsd:sequence><xsd:element ref="order"/></xsd:sequence></xsd:complexType>
</xsd:element><xsd:element name="order" type="noted"/>
<xsd:complexType name="plain"><xsd:sequence><xsd:element name="items"/></xsd:sequence></xsd:complexType>
<xsd:complexType name="noted"><xsd:complexContent><xsd:extension base="plain"><xsd:sequence><xsd:element name="note"/>
</xsd:sequence></xsd:extension></xsd:complexContent></xsd:complexType></xsd:schema>"""
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
INDENTED = f"""{DECLARATION}
<shop>
  <order id="7">
    <items>
      <item>b</item>
      <item>c</item>
    </items>
    <note>late</note>
  </order>
  <order id="8"></order>
</shop>
"""


def shop():
    export = Export()
    orders = export.source("orders", "XPK_order integer, id integer, note string")
    xml_target(export, [orders, export.source("items", "FK_order integer, sku string")], SHOP, schema=SCHEMA)
    return export


def flat(fields, columns, *computed):
    export = Export()
    xml_target(export, export.expression("EXP", export.source("src", fields), *computed), [("v", "r/v", columns)])
    return export


def body(outcome):
    return outcome.text("out").replace("\n", "").removeprefix(DECLARATION)


@pytest.mark.parametrize("indents", ["YES", "NO"])
def test_groups_nest_by_key_in_the_schemas_order_and_indent_on_request(work, indents):
    outcome = work.run(shop(), "--set", f"Format Output={indents}", orders="2,7,late\n1,8,\n", items="2,b\n2,c\n")
    assert outcome.text("out") == (INDENTED if indents == "YES" else INDENTED.replace("  ", ""))
    assert outcome.counts == (4, 4, 0, 0)


@pytest.mark.parametrize("setting, expected", [
    ("Format Output=NO", '<v b=""><empty></empty></v>'),
    ("NULL content representation=Tag with empty content", '<v b=""><null></null><empty></empty></v>'),
    ("Empty String content representation=No tag", '<v b=""></v>'),
    ("NULL attribute representation=Attribute with empty string", '<v a="" b=""><empty></empty></v>'),
    ("Empty String attribute representation=No attribute", "<v><empty></empty></v>"),
    ("Treat empty content as NULL=YES", "<v></v>"),
])
def test_null_and_empty_representations(work, setting, expected):
    export = flat("a string, n string", ["n = null", "e = empty", "a = @a", "b = @b"],
                  output("e string", "''"), output("b string", "''"))
    assert body(work.run(export, "--set", setting, src=",\n")) == f"<r>{expected}</r>"


@pytest.mark.parametrize("form, winter, summer", [
    ("Local Time", "2024-01-31T22:30:00", "2024-07-01T00:00:00"),
    ("Local Time with Time Zone", "2024-01-31T22:30:00-05:00", "2024-07-01T00:00:00-04:00"),
    ("UTC", "2024-02-01T03:30:00Z", "2024-07-01T04:00:00Z"),
])
def test_date_time_forms(work, monkeypatch, form, winter, summer):
    monkeypatch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
    export = flat("t date", ["t dateTime = @t", "d date = @d"], output("d date", "t"))
    dates = "01/31/2024 22:30:00\n07/01/2024 00:00:00\n"
    outcome = work.run(export, "--set", f"XML date-time format={form}", src=dates)
    assert body(outcome) == f'<r><v t="{winter}" d="2024-01-31"></v><v t="{summer}" d="2024-07-01"></v></r>'


def test_numbers_booleans_and_fractions_of_seconds(work):
    export = flat("n decimal(5,2), f double, b integer",
                  ["n decimal(5,2) = n", "f double = f", "b boolean = b", "t time = t"],
                  output("t date", "TO_DATE('20240101 010203.25', 'YYYYMMDD HH24MISS.MS')"))
    assert body(work.run(export, src="1.5,0.125,2\n")) == (
        "<r><v><n>1.50</n><f>0.125</f><b>true</b><t>01:02:03.25</t></v></r>")


@pytest.mark.parametrize("code_page", ["UTF-8", "MS1252", "Latin1", "UTF-16"])
def test_text_stays_text_in_any_code_page(work, code_page):
    text = "</v>&\"'é€日😀]]>"
    export = flat("s string", ["e = .", "a = @a"],
                  *(output(f"{name} string", "s || CHR(13) || CHR(10) || CHR(9)") for name in "ea"))
    outcome = work.run(export, "--set", f"out.CODEPAGE={code_page}", src=f"{text}\nbell\a\n")
    [row] = ET.fromstring(outcome.files["TgtFiles/out.out"])
    assert (row.text, row.get("a")) == (text + "\r\n\t",) * 2
    assert outcome.counts == (2, 1, 1, 0) and "control character that XML cannot hold" in outcome.log


@pytest.mark.parametrize("handling, kept", [("First Row", "7"), ("Last Row", "9")])
def test_duplicates_and_orphans_are_counted(work, handling, kept):
    outcome = work.run(shop(), "--set", f"Duplicate Group Row Handling={handling}", orders="1,7,\n2,8,\n1,9,\n",
                       items="1,a\n5,b\n,c\n")
    first = f'<order id="{kept}"><items><item>a</item></items></order>'
    assert body(outcome) == f'<shop>{first}<order id="8"></order></shop>'
    assert "left out 1 of the rows" in outcome.messages
    assert "2 of the rows of view items had no parent" in outcome.messages


@pytest.mark.parametrize("orders, message", [("1,7,\n1,8,\n", "view orders has two rows with the key 1"),
                                             ("2,7,\n", "1 of the rows of view items had no parent")])
def test_duplicates_and_orphans_can_fail_and_leave_the_target(work, orders, message):
    work.put("TgtFiles/out.out", "old\n")
    outcome = work.run(shop(), "--set", "Orphan Row Handling=Error", orders=orders, items="1,a\n", code=1)
    assert message in outcome.messages and outcome.text("out") == "old\n"


def test_a_view_without_a_name_is_refused(work):
    export = shop()
    table = export.folder.find("TARGET/XMLINFO/XMLTEXT[@TYPE='TABLE']")
    table.set("TEXT", table.get("TEXT").replace('GROUPNAME="orders"', ""))
    assert "one of its XML views has no name" in work.run(export, code=2).messages


def test_without_rows_the_document_has_its_root_and_its_reference(work):
    outcome = work.run(shop(), "--set", "DTD/Schema Reference=shop.dtd", orders="", items="")
    assert body(outcome) == '<!DOCTYPE shop SYSTEM "shop.dtd"><shop></shop>'


def test_a_value_above_the_row_is_written_once_and_must_not_differ(work):
    export = flat("title string, n integer", ["title = ../@title", "n integer = ."])
    assert body(work.run(export, src="a,1\na,2\n")) == '<r title="a"><v>1</v><v>2</v></r>'
    assert "column title is written once" in work.run(export, src="a,1\nb,2\n", code=1).messages


def test_a_file_name_column_gives_a_file_for_each_root(work):
    export = Export()
    views = [("r", "p:r", ["XPK_r", "FileName"]), ("v", "p:r/v", ["FK_r > XPK_r", "n = ."])]
    sources = [export.source("roots", "XPK_r integer, FileName string"), export.source("src", "FK_r integer, n string")]
    xml_target(export, sources, views, namespaces={"p": "urn:one"})
    outcome = work.run(export, "--set", "DTD/Schema Reference=r.xsd", roots="1,a.xml\n2,b.xml\n", src="2,x\n1,y\n2,z\n")
    roots = [ET.fromstring(outcome.text(name, ".xml")) for name in "ab"]
    assert [[row.text for row in root] for root in roots] == [["y"], ["x", "z"]]
    assert roots[0].tag == "{urn:one}r"
    assert list(roots[0].attrib.values()) == ["urn:one r.xsd"]


def test_a_document_passes_from_source_to_target_unchanged(work):
    work.shapes = SHAPES
    export = Export()
    xml_target(export, xml_source(export, SHOP, schema=SCHEMA), SHOP, schema=SCHEMA)
    orders = "".join(f'<order id="{n}"><items>{f"<item>{n}</item>" * (n % 3 + 1)}</items><note>n</note></order>'
                     for n in range(3000))
    assert body(work.run(export, src=f"<shop>{orders}</shop>")) == f"<shop>{orders}</shop>"


def documents_of(outcome):
    return outcome.text("out").replace("\n", "").split(DECLARATION)[1:]


def generating(views, **how):
    export = Export()
    source = export.source("src", "XPK_r integer, n string")
    marked = export.passing("Transaction Control", "TC", source,
                            settings={"Transaction Control Condition": "IIF(n = 'b', TC_COMMIT_AFTER, 0)"})
    export.target("out", xml_generator(export, marked, views, **how))
    return export


def test_a_generator_gives_a_document_for_each_root_key(work):
    outcome = work.run(generating([("r", "r", ["XPK_r", "n = n"])]), src="1,a\n2,b\n")
    assert documents_of(outcome) == ["<r><n>a</n></r>", "<r><n>b</n></r>"]


@pytest.mark.parametrize("on_commit, expected", [
    ("Ignore Commit", ["<r><n>a</n><n>b</n><n>c</n></r>"]),
    ("Create New Document", ["<r><n>a</n><n>b</n></r>", "<r><n>c</n></r>"]),
])
def test_a_generator_can_give_a_document_for_each_transaction(work, on_commit, expected):
    work.shapes = SHAPES
    export = generating([("n", "r/n", ["n = ."])], settings={"On Commit": on_commit})
    assert documents_of(work.run(export, src="1,a\n2,b\n3,c\n")) == expected


def test_a_generator_joins_its_groups(work):
    work.shapes = SHAPES
    export = Export()
    export.target("out", xml_generator(export, xml_source(export, SHOP), SHOP))
    document = '<shop><order id="7"><items><item>a</item></items><note>n</note></order></shop>'
    assert documents_of(work.run(export, src=document)) == [document]


def test_a_generator_never_cuts_a_document(work):
    outcome = work.run(generating([("n", "r/n", ["n = ."])], precision=45), src="1,a\n", code=1)
    assert "the precision of DataOutput is 45" in outcome.messages


@pytest.mark.usefixtures("one_shape")
@pytest.mark.parametrize("settings", [
    {"Source file directory": "in\\", "Source filename": "$InputFileName",
     "Output file directory": "$PMRootDir\\made\\", "Output filename": "$OutputFileName"},
    {"Source file directory": "in\\a.xml", "Source filename": "",
     "Output file directory": "made\\b.xml", "Output filename": ""},
    {"Source file directory": "", "Source filename": "in/a.xml", "Output file directory": "",
     "Output filename": "made/b.xml"},
])
def test_a_documents_path_is_its_directory_and_its_name_together(work, settings):
    views = [("values", "r/v", ["text = ."])]
    export = Export()
    xml_target(export, xml_source(export, views), views)
    work.put("in/a.xml", "<r><v>1</v></r>")
    names = ["--param=$InputFileName=a.xml", "--param=$OutputFileName=b.xml"]
    outcome = work.run(export, *names, *(f"--set={name}={value}" for name, value in settings.items()))
    assert ET.fromstring(outcome.files["made/b.xml"]).findtext("v") == "1"
