"""The files that the manual's commands take for granted: a reader's own exports, data and databases."""
import shutil

from exports import Export, add, output
from harness import PROJECT
from mainframe import Item, cobol_source
from servers import SQLiteDatabase
from sessions import Session
from workflows import Flow
from xml_exports import xml_source, xml_target

EXAMPLES = PROJECT / "examples"
ORDERS = "3,\n4,Nut\n"
POWERCENTER_LOG = """TM_6014 : Initializing session [s_orders] at [Thu Mar 14 02:10:26 2024].
TM_6686 : Folder: [SALES]
TM_6685 : Workflow: [wf_orders] Run Instance Name: [] Run Id: [7]
VAR_27049 : Mapping variable name: [$$LAST_RUN], persisted value: [03/14/2024 02:10:26], run instance name [].
"""
# The tables of the plans on the pages about masking and generation.
STORE = """
CREATE TABLE Customer (CustomerId INTEGER PRIMARY KEY, FirstName TEXT, LastName TEXT, Name TEXT, Gender TEXT,
    Email TEXT, Login TEXT, TaxId TEXT, City TEXT, State TEXT, Country TEXT, Team TEXT, Tier TEXT);
CREATE TABLE Invoice (InvoiceId INTEGER PRIMARY KEY, CustomerId INTEGER NOT NULL REFERENCES Customer,
    InvoiceDate DATE, Total DECIMAL(8,2));
CREATE TABLE InvoiceLine (LineId INTEGER PRIMARY KEY, InvoiceId INTEGER NOT NULL REFERENCES Invoice);
INSERT INTO Customer VALUES (17, 'Aaa', 'Bbb', 'Aaa Bbb', 'F', 'aaa@example.com', 'abbb', '123-45-6789', 'Ccc', 'CC',
    'USA', 'Red', 'gold');
INSERT INTO Invoice VALUES (1, 17, '2024-03-15', 100);
"""


def install(work, export):
    """As wf_orders, which runs at 6:30 on weekdays, in each place where the manual has it."""
    export.folder.set("NAME", "SALES")
    flow = Flow(export, "wf_orders")
    session = Session(export, "s_orders", parent=flow.element)
    flow.instance("s_orders", "Session")
    schedule = add(add(flow.element, "SCHEDULER", NAME="Scheduler"), "SCHEDULEINFO")
    add(schedule, "STARTOPTIONS", STARTDATE="1/1/2024", STARTTIME="06:30")
    custom = add(add(schedule, "SCHEDULEOPTIONS", SCHEDULETYPE="CUSTOM"), "CUSTOM")
    add(custom, "DAILYFREQUENCY", RUNONCE="YES")
    weekly = add(custom, "REPEAT", TYPE="WEEKLY")
    for day in ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY"):
        add(weekly, "FILTER", DAY=day)
    session.changes("result", {"Output filename": "orders.csv"})
    for folder in (".", "Jobs", "exports", "fresh_exports", "fresh"):
        export.write(work.put(f"{folder}/wf_orders.XML", ""))


def orders_export(is_keyed=False):
    export = Export("m_orders")
    export.parameter("$$REGION string(2)", "EU")
    rows = [export.expression("EXP", export.source("orders", "id integer, name string(20)"),
                              output("part integer", "id + 1"))]
    if is_keyed:
        export.parameter("$$LAST_RUN date/time", "01/01/2024", aggregation="MAX")
        rows.append(export.sequence("SEQ_ORDER_ID").only("NEXTVAL"))
    export.target("result", rows)
    return export


def ordinary(work):
    install(work, orders_export())
    for name in ("SrcFiles/orders.dat", "SrcFiles/march.csv", "in/orders.dat"):
        work.put(name, ORDERS)


def example(name):
    def lay_out(work):
        shutil.copytree(EXAMPLES / name, work.root, dirs_exist_ok=True)
    return lay_out


def empty(work):
    pass


def with_examples(work):
    ordinary(work)
    example("sales")(work)
    example("orders")(work)


def with_databases(work):
    """For connections and a table target. EDITOR fills in what penstock connections --write has added."""
    with_examples(work)
    shutil.copy(EXAMPLES / "migration/wf_daily_sales.xml", work.root / "exports")
    SQLiteDatabase(work.root / "shop.db").execute((EXAMPLES / "test-data/shop.sql").read_text())
    export = Export("m_load")
    export.target("DW_ORDERS", export.source("orders", "id integer, name string(20)"), database="Oracle")
    export.write(work.root / "m_load.XML")


def with_state(work):
    ordinary(work)
    install(work, orders_export(is_keyed=True))
    work.put("old_logs/s_orders.log", POWERCENTER_LOG)
    work.put("SessLogs/s_orders.log", POWERCENTER_LOG)


def after_powercenter(work):
    ordinary(work)
    work.put("TgtFiles/orders.csv", "3,,4\n4,Nut,5\n")


def after_a_failure(work):
    ordinary(work)
    assert work.run_once("Jobs", "--set=orders.Source filename=absent").code == 1


def to_compare(work):
    work.put("old.out", "ID,NAME,AMOUNT\n1,Washer,1.50\n2,Bolt,3\n3,Nut,7\n")
    work.put("new.out", "ID,NAME,AMOUNT\n1,Washer,1.5\n2,Bolt ,3\n")
    work.put("orders.out", "ORDER_ID,ITEM\n1,Bolt\n")
    work.put("old/orders.out", "ORDER_ID,LOADED_AT\n1,Monday\n")
    work.put("new/orders.out", "ORDER_ID,LOADED_AT\n1,Tuesday\n")
    SQLiteDatabase(work.root / "dw.db").execute("CREATE TABLE ORDERS AS SELECT 1 AS ORDER_ID, 'Bolt' AS ITEM")
    work.put("penstock.yaml", "connections: {DW_OLD: 'sqlite:dw.db', DW_NEW: 'sqlite:dw.db'}\n")


def with_plan(work):
    ordinary(work)
    example("test-data")(work)
    SQLiteDatabase(work.root / "shop.db").execute((work.root / "shop.sql").read_text())
    work.put("secret", "a secret for the manual's plans")


def on_a_cluster(work):
    with_plan(work)
    export = Export("m_orders")
    export.target("result", export.expression("EXP", export.source("orders", "ORDER_ID integer", database="Oracle"),
                                              output("part integer", "ORDER_ID + 1")))
    install(work, export)
    SQLiteDatabase(work.root / "dw.db").execute("CREATE TABLE orders AS SELECT 1 AS ORDER_ID UNION SELECT 9")
    work.put("penstock.yaml", "connections: {DB: 'sqlite:dw.db'}\n")


def with_cobol(work):
    export = Export()
    export.target("result", cobol_source(export, [Item("NAME", "X(3)")], name="PAY"))
    export.write(work.root / "wf_pay.XML")
    work.put("SrcFiles/PAY.dat", "NutPin".encode("cp037"))


def with_xml(work):
    export = Export()
    views = [("X_order", "/order", ["XPK_order", "item = ./item"])]
    xml_target(export, xml_source(export, views, name="orders"), views)
    export.write(work.root / "wf_orders.XML")
    work.put("SrcFiles/orders.dat", "march.xml\n")
    work.put("SrcFiles/march.xml", "<order><item>Nut</item></order>")


# By the name of a page, or of a command for the examples in its help. Any other has `ordinary`.
SCENES = {
    "migration": empty, "examples": with_examples, "jobs": with_examples, "hub": example("hub"),
    "connections": with_databases, "running": with_databases, "init": with_databases, "state": with_state,
    "shadow": after_powercenter, "recovery": after_a_failure, "diff": to_compare, "test-data": with_plan,
    "cluster": on_a_cluster, "plan": with_plan, "plan discover": with_plan, "mainframe": with_cobol,
    "xml": with_xml,
}
