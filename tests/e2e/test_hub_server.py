"""hub serve: its calls, its schedules and its page."""
import base64
import http.client
import json
import os
import re
import socket
import ssl
import subprocess

import pytest

from browser import dump_page, in_browser
from hubs import wait_until
from servers import only_on

TOKEN = "t0ken-for-tests"
API = "/dih-console/api/v1"


class Server:
    def __init__(self, hub, *arguments):
        hub.apply()
        self.process = hub.start("serve", "--listen", "0", *arguments, env={**os.environ, "PENSTOCK_HUB_TOKEN": TOKEN})
        self.address = self.process.stdout.readline().split()[1]
        self.port = int(re.fullmatch(r"https?://127\.0\.0\.1:(\d+)/", self.address)[1])
        self.connect = lambda: http.client.HTTPConnection("127.0.0.1", self.port, timeout=100)

    def call(self, path, body=None, status=200, **headers):
        connection = self.connect()
        connection.request("GET" if body is None else "POST", API + path,
                           body if body is None or isinstance(body, str) else json.dumps(body),
                           {"Authorization": f"Bearer {TOKEN}", **headers})
        response = connection.getresponse()
        answer = json.loads(response.read())
        assert response.status == status, answer
        return answer

    def ended(self, event):
        return wait_until(lambda: (answer := self.call(f"/event/{event}"))["isFinal"] and answer)

    def stop(self):
        self.process.terminate()
        assert self.process.wait() == 0
        said = self.process.stdout.read() + self.process.stderr.read()
        assert TOKEN not in said and "Sanitizer" not in said
        return said


def test_starting_watching_and_reprocessing(hub):
    hub.publications["shop"].update(application="Web shop", enabled=False)
    hub.subscriptions["billing"].update(schedule="manual", delivery="aggregated")
    server = Server(hub)
    assert "disabled" in server.call("/publication/start", {"publicationName": "shop"}, 409)["message"]
    started = server.call("/publication/start", {"publicationName": "shop", "runDisabled": "true"})
    assert started == {"responseCode": "SUCCESS", "eventId": 1}
    assert server.ended(1)["isError"]
    hub.publications["shop"]["enabled"] = True
    hub.apply()
    hub.work.put("orders.csv", "ID,AMOUNT\n1,1\n")
    event = server.ended(server.call("/event/reprocess", {"eventId": "1"})["reprocessEventId"])
    assert {"eventId": 2, "eventType": "Publication", "topicName": "Sales", "publicationName": "shop",
            "applicationName": "Web shop", "eventStatus": "Complete"}.items() <= event.items()
    assert event["eventStartTimeLong"] <= event["eventEndTimeLong"]
    event = server.ended(server.call("/subscription/start", {"subscriptionName": "billing"})["eventId"])
    assert (event["eventType"], event["referencedEventsList"], hub.billed()) == ("Aggregated Subscription", "3", [1])
    assert "nothing to consume" in server.call("/subscription/start", {"subscriptionName": "billing"}, 409)["message"]
    server.stop()


def test_refusals(hub):
    hub.apply()
    assert "needs a token" in hub("serve", code=2)
    server = Server(hub)
    server.call("/event/1", status=401, Authorization="")
    server.call("/event/1", status=401, Authorization=f"Bearer {TOKEN}x")
    server.call("/event/1", status=404, Authorization="Basic " + base64.b64encode(f"any:{TOKEN}".encode()).decode())
    server.call("/publication/start", {"publicationName": "shop"}, 403, Origin="http://other.example")
    server.call("/publication/start", "", 413, **{"Content-Length": str(1 << 30)})
    server.call("/publication/start", status=405)
    server.call("/nothing", status=404)
    server.call("/event/first", status=400)
    assert "did you mean 'shop'" in server.call("/publication/start", {"publicationName": "shp"}, 404)["message"]
    for body in ('{"publicationName": ', "[]", "{}", "[" * 100000):
        server.call("/publication/start", body, 400)
    address = ("127.0.0.1", server.port)
    with socket.create_connection(address), socket.create_connection(address) as line:  # the first stays silent
        line.sendall(b"GET / HTTP/1.1\r\nno header\r\n\r\n")
        assert b" 400 " in line.recv(100)
    assert hub.events() == []
    server.stop()


def test_rows_by_rest(hub, database):
    hub.top["repository"] = database.url
    hub.topics["Sales"]["tables"].update(ORDERS={"ID": "bigint key", "NOTE": "string(9)"}, DAYS={"DAY": "datetime"})
    hub.publications = {"app": {"topic": "Sales"}}
    hub.subscriptions = {"reader": {"topic": "Sales"}}
    server = Server(hub)
    orders = [{"ID": "1", "NOTE": 'a,"b"\né'}, {"ID": "2", "NOTE": None}, {"ID": "9007199254740993", "NOTE": " "}]
    server.call("/publication/app/data", {"ORDERS": orders, "days": [{"day": None}]})
    server.call("/publication/app/data", {"ORDERS": [{"ID": 4}], "DAYS": [{"DAY": "2024-02-29 23:00:01.000"}]})
    assert "row 2" in server.call("/publication/app/data", {"ORDERS": [{}, {"NOTES": 1}]}, 400)["message"]
    assert "ID" in server.call("/publication/app/data", {"ORDERS": [{"ID": 5}, {"ID": "x"}]}, 422)["message"]

    def fetch(**body):
        page = server.call("/subscription/reader/data", body)
        return page["data"]["ORDERS"], page["data"]["DAYS"], page["isLast"]
    assert fetch(batchSize=2) == (orders[:2], [], False)
    assert fetch(batchSize=1, offset=1) == (orders[1:2], [], False)
    assert fetch(batchSize=2) == (orders[2:], [{"DAY": None}], True)
    assert fetch(aggregated=True)[:2] == ([{"ID": "4", "NOTE": None}], [{"DAY": "2024-02-29 23:00:01.000"}])
    assert fetch() == ([], [], True)
    assert fetch(requestType="RECONSUME", eventId=2) == (orders, [{"DAY": None}], True)
    server.call("/subscription/reader/data", {"batchSize": 5001}, 400)
    server.stop()
    assert hub.statuses("reader") == ["Complete"] * 3


def test_schedules(hub):
    hub.billing.execute("CREATE TABLE ORDERS (ID INTEGER, AMOUNT REAL CHECK (AMOUNT < 0))")
    hub.publications["shop"].update(schedule="ready", delete_files=True)
    hub.subscriptions["billing"]["retry"] = {"attempts": 99, "every": "0s"}
    for name, schedule in (("follower", "after billing"), ("ticker", "every 1s"), ("idler", "manual")):
        hub.subscriptions[name] = {"topic": "Sales", "schedule": schedule, "files": {"ORDERS": f"{name}.csv"}}
    server = Server(hub)
    hub.work.put("orders.csv", "ID,AMOUNT\n1,1\n")
    wait_until(lambda: (hub.root / "ticker.csv").exists() and "Reprocessed" in hub.statuses("billing"))
    assert not (hub.root / "follower.csv").exists() and not (hub.root / "orders.csv").exists()
    hub.billing.execute("DROP TABLE ORDERS")
    wait_until(lambda: hub.statuses("follower") == ["Complete"])
    assert "CHECK" in server.stop()
    assert (hub.billed(), hub.statuses("shop"), hub.statuses("idler")) == ([1], ["Complete"], ["Delayed"])


@only_on("postgresql")
def test_the_scheduler_keeps_its_connection_but_follows_its_file_and_outlives_a_lost_one(hub, database):
    hub.top["repository"] = database.url
    hub.subscriptions["billing"]["schedule"] = "manual"
    server = Server(hub)
    lasting = "FROM pg_stat_activity WHERE query_start > backend_start + interval '0.9 s' AND client_port > 0"
    (lost, _), = wait_until(lambda: database.rows(f"SELECT pid, pg_terminate_backend(pid) {lasting}"))
    wait_until(lambda: database.rows(f"SELECT pid {lasting} AND pid <> {lost}"))
    hub.publish(1)
    hub.subscriptions["billing"]["schedule"] = "ready"
    hub.apply()
    wait_until(lambda: hub.statuses("billing") == ["Complete"])
    wait_until(lambda: database.rows(f"SELECT pid {lasting}"))
    hub.publish(2)
    wait_until(lambda: hub.statuses("billing") == ["Complete"] * 2)
    assert hub.billed() == [1, 2] and "nothing is started while this lasts" in server.stop()


def test_tls(hub):
    certificate, key = hub.root / "certificate.pem", hub.root / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=hub", "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    server = Server(hub, "--tls-certificate", certificate, "--tls-key", key)
    with pytest.raises(OSError):
        server.call("/event/1")
    context = ssl.create_default_context(cafile=certificate)
    server.connect = lambda: http.client.HTTPSConnection("127.0.0.1", server.port, context=context)
    server.call("/event/1", status=404)
    server.stop()
    assert "must be a pair" in hub("serve", "--token-file", key, "--tls-certificate", key, "--tls-key", key, code=2)


@in_browser
def test_the_page(hub):
    hub.subscriptions["billing"]["schedule"] = "manual"
    server = Server(hub)
    hub.publish(1, 2)
    hub.work.put("orders.csv", "ID,AMOUNT\n<img src=x>,1\n")
    hub("publish", code=1)
    page = dump_page(server.address.replace("//", f"//any:{TOKEN}@"), hub.work.folder)

    def rows(name):
        table = re.search(f'<table id="{name}">(.*?)</table>', page, re.DOTALL)[1]
        return [re.findall("<td.*?>(.*?)</td>", row) for row in table.split("<tr")[2:]]
    assert rows("topics") == [["Sales", "ORDERS", "1", "2", "shop", "billing"]]
    assert rows("backlog")[0][:6] == ["billing", "enabled", "1", "0", "0", "2"]
    assert [row[3] for row in rows("events")] == ["Error", "Delayed", "Complete"]
    assert "&lt;img src=x&gt;" in rows("events")[0][-1] and "<img" not in page
    server.stop()
