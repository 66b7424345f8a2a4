"""Custom publications and subscriptions, which are exports, and their DX_ transformations."""
from pathlib import Path

import pytest

from exports import output, parse
from harness import penstock
from tables import TableExport

STAMP = "DIH__PUBLICATION_INSTANCE_ID decimal(19,0), DIH__PUBLICATION_INSTANCE_DATE date"
FIELDS = "ID bigint, AMOUNT decimal(10,2)"
SEED_FILTER = ("ORDERS.DIH__PUBLICATION_INSTANCE_ID in ($$Sales__PublicationInstanceIDs)\n"
               "AND ORDERS.DIH__PUBLICATION_INSTANCE_DATE in ($$Sales__PublicationInstanceDatesSQL)")
PRECISE = {"Enable high precision": "YES"}


def publishing(date="TO_DATE($$publicationInstanceDate, 'YYYY-MM-DD HH24:MI:SS')", date_type="string(19)",
               settings=PRECISE, number="$$publicationInstanceID"):
    export = TableExport()
    export.parameter("$$publicationInstanceID decimal(19,0)")
    export.parameter(f"$$publicationInstanceDate {date_type}")
    export.parameter("$$DxeventId string(20)")
    export.parameter("$$LEAST integer")
    export.rows = export.filter("least", export.source("sold", FIELDS), "ID >= $$LEAST")
    stamped = export.expression("stamp", export.rows, output("DIH__PUBLICATION_INSTANCE_ID decimal(19,0)", number),
                                output("DIH__PUBLICATION_INSTANCE_DATE date", date))
    export.target("ORDERS", stamped, f"{FIELDS}, {STAMP}", database="Oracle")
    export.session({"ORDERS": "DIH__STAGING"}, settings)
    return export


def subscribing(id_type="string(5)"):
    export = TableExport()
    export.parameter(f"$$Sales__PublicationInstanceIDs {id_type}")
    export.parameter("$$Sales__PublicationInstanceDatesSQL string(10)")
    rows = export.table("ORDERS", f"{FIELDS}, {STAMP}", Source_Filter=SEED_FILTER)
    export.target("taken", rows.only("ID", "DIH__PUBLICATION_INSTANCE_ID"))
    export.session({"SQ_ORDERS": "DIH__STAGING"}, PRECISE)
    return export


def call(export, rows, kind, results="", **values):
    """Adds a DX_ transformation whose ports get these expressions, and a target that is named after it."""
    given = export.expression(f"for_{kind}", rows, *(output(f"{name} string(200)", text)
                                                     for name, text in values.items())).only(*values)
    ports = export.ports_from(given, PORTTYPE="INPUT/OUTPUT")
    ports += parse(", ".join(f"{name} string(300)" for name in results.split()), PORTTYPE="OUTPUT")
    node = export.transformation("Custom Transformation", f"call_{kind}", ports, inputs=given, TEMPLATENAME=kind)
    export.target(kind, node.only(*(results.split() or values)))


def side_workflow():
    export = TableExport()
    export.parameter("$$DXEventId string(20)")
    return export, export.source("one", "ID bigint")


def said(hub, kind):
    return (hub.root / f"TgtFiles/{kind}.out").read_text().splitlines()


@pytest.fixture
def custom(hub):
    hub.work.put("SrcFiles/sold.dat", [(1, 1), (2, 2)])
    hub.work.put("SrcFiles/one.dat", [(1,)])

    def publish_with(export, **more):
        hub.publications["shop"] = {"topic": "Sales", "workflow": hub.export("shop.xml", export), **more}
        hub.apply()
    return publish_with


def test_exports_on_both_sides_with_ids_that_no_double_holds(hub, custom, database):
    first = 1234567890123456789
    hub.top.update(repository=database.url, first_id=first)
    hub.subscriptions = {"legacy": {"topic": "Sales", "delivery": "aggregated",
                                    "workflow": hub.export("legacy.xml", subscribing("decimal(19,0)"))}}
    custom(publishing())
    hub("publish")
    hub("consume")
    assert said(hub, "taken") == [f"1,{first}", f"2,{first}"]
    hub("publish", "--param", "$$LEAST=2")
    hub("publish", "--now", "2024-03-15 23:00:01")
    hub("consume")
    assert sorted(said(hub, "taken")) == [f"1,{first + 5}", f"2,{first + 3}", f"2,{first + 5}"]


def test_a_workflow_without_a_filter_sees_no_unfinished_batch(hub, database):
    export = TableExport()
    export.target("taken", export.table("ORDERS", "ID bigint"))
    export.session({"SQ_ORDERS": "DIH__STAGING"})
    hub.top["repository"] = database.url
    hub.subscriptions = {"legacy": {"topic": "Sales", "delivery": "unbound", "workflow": hub.export("all.xml", export)}}
    hub.apply()
    hub.publish(1)
    database.execute(f"UPDATE penstock_hub_batches SET batch_state = 'open' WHERE id = {hub.publish(2)}")
    if database.vendor == "mariadb":
        assert "must filter by $$Sales__PublicationInstanceIDs" in hub("consume", "legacy", code=2)
    else:
        hub("consume")
        assert said(hub, "taken") == ["1"]


def test_a_list_outgrows_its_declared_length(hub):
    hub.subscriptions = {"legacy": {"topic": "Sales", "delivery": "aggregated",
                                    "workflow": hub.export("legacy.xml", subscribing())}}
    hub.apply()
    expected = [f"{number},{hub.publish(number)}" for number in range(6)]
    hub("consume")
    assert said(hub, "taken") == expected


def test_the_date_may_be_declared_as_a_date(hub, custom):
    custom(publishing("$$publicationInstanceDate", "date"), parameters={"LEAST": 2})
    hub("publish")
    hub("consume")
    assert hub.billed() == [2]


def test_a_session_that_would_round_the_id_is_refused(hub, custom):
    hub.top["first_id"] = 10 ** 18 + 1
    custom(publishing(settings={}))
    assert "Enable high precision" in hub("publish", code=2)
    assert hub.stored() == []


def test_a_workflow_that_stamps_nothing_fails(hub, custom):
    custom(publishing(number="77"))
    assert "must write $$publicationInstanceID" in hub("publish", code=1)
    assert hub.statuses("billing") == []


@pytest.mark.parametrize("status, notifies, code, ending, owed", [
    ("'Complete'", "'true'", 0, "Complete", ["Delayed"]),
    ("NULL", "'false'", 0, "Complete", []),
    ("IIF(ID = 1, 'Error', 'Complete')", "'true'", 1, "Error", []),
])
def test_notification(hub, custom, status, notifies, code, ending, owed):
    export = publishing()
    call(export, export.rows, "DX_Notification", DXEventId="$$DxeventId", DXStatusName=status,
         DXNotifySubscribers=notifies)
    custom(export)
    hub("publish", code=code)
    assert (hub.statuses("shop"), hub.statuses("billing"), hub.stored()) == ([ending], owed, [] if code else [1, 2])
    assert "only in a workflow that 'penstock hub' runs" in penstock("check", hub.root / "shop.xml").stdout


def test_details_attributes_documents_and_errors(hub, custom):
    export = publishing()
    rows = export.filter("first", export.rows, "ID = 1")
    call(export, rows, "DX_Event_Attribute", "DXErrorCode", DXEventId="$$DxeventId", Region="'EU'")
    call(export, rows, "DX_Event_Details", "DXEventType DXEventStatus Region", eventid="$$DxeventId")
    call(export, rows, "DX_Publication_Parameters", "DXPublicationInstanceId", DXPublicationName="'shop'")
    call(export, rows, "DX_Generate_Temporary_File", "DXTemporaryFilePath", Unused="''")
    call(export, rows, "DX_Add_Document_To_Event", "DXErrorCode DXErrorMessage", DXEventId="'99'", DXData="'x'")
    call(export, rows, "DX_Throw_Error", DXEventId="$$DxeventId", DXData="'the totals differ'")
    custom(export)
    assert "thrown by call_DX_Throw_Error" in hub("publish", code=1)
    assert said(hub, "DX_Event_Attribute") == ["0"]
    assert said(hub, "DX_Event_Details")[0].startswith("Publication,")
    assert said(hub, "DX_Publication_Parameters") == ["1"]
    assert Path(said(hub, "DX_Generate_Temporary_File")[0]).parent == hub.root / "Documents/1"
    assert "only its own event" in said(hub, "DX_Add_Document_To_Event")[0]
    attributes = hub.events(1)[0]["attributes"]
    assert attributes.pop("Region") == "EU"
    assert [Path(path).read_text() for path in attributes.values()] == ["the totals differ"]


def test_a_call_that_fails_unheard_fails_the_run(hub, custom):
    export = publishing()
    call(export, export.rows, "DX_Start_Publication", DXPublicationName="'nobody'")
    custom(export)
    assert "no publication named nobody" in hub("publish", code=1)


@pytest.mark.parametrize("condition, statuses, stored", [("TRUE", ["Complete"], [2]), ("FALSE", ["Discarded"], [])])
def test_a_pre_process_starts_its_publication_with_parameters(hub, custom, condition, statuses, stored):
    before, rows = side_workflow()
    call(before, before.filter("wanted", rows, condition), "DX_Start_Publication", DXEventId="$$DXEventId", LEAST="'2'")
    custom(publishing(), pre_process=hub.export("before.xml", before))
    hub("publish")
    assert (hub.statuses("shop"), hub.stored()) == (statuses, stored)


def test_a_post_process_has_its_own_event_and_may_start_a_publication(hub, custom):
    after, rows = side_workflow()
    call(after, rows, "DX_Notification", DXEventId="$$DXEventId", DXStatusName="'Complete'")
    call(after, rows, "DX_Start_Publication", DXPublicationName="'echo'")
    hub.topics["Echo"] = {"tables": {"ECHOES": {"ID": "bigint"}}}
    hub.publications["echo"] = {"topic": "Echo", "source": "sqlite:billing.db", "tables": {
        "ECHOES": {"table": "ORDERS", "filter": "ID > 1"}}}
    hub.subscriptions["billing"]["post_process"] = hub.export("after.xml", after)
    custom(publishing())
    hub("publish", "shop")
    hub("consume")
    assert [(event["type"], event["status"], event["parent"], event["rows_written"]) for event in hub.events()[2:]] == [
        ("Post-process", "Complete", 2, 2), ("Publication", "Complete", None, 1)]
