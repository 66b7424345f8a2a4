"""Attaching a plan's files to HP ALM, against a stand-in server on loopback that follows the published REST API."""
import base64
import email
import threading
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest

from harness import penstock
from servers import SQLiteDatabase

PASSWORD = "p<a&ss: word"
ATTACHMENTS = "/qcbin/rest/domains/DEFAULT/projects/Web%20Shop/tests/12/attachments"


class StandIn(BaseHTTPRequestHandler):
    def answer(self, code, body=b"", **cookies):
        self.send_response(code)
        for name, value in cookies.items():
            self.send_header("Set-Cookie", f"{name.replace('_TOKEN', '-TOKEN')}={value}; Path=/")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def attach(self, body):
        form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
        parts = {part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
                 for part in form.get_payload()}
        if list(parts)[-1] != "file" or parts["override-existing-attachment"] != b"y":
            return self.answer(400)
        self.server.files[parts["filename"].decode()] = parts["file"]
        self.server.session += 1
        self.answer(201, b"<Entity/>", QCSession=self.server.session)

    def serve(self):
        server = self.server
        server.requests.append(f"{self.command} {self.path}")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cookies = {name: item.value for name, item in SimpleCookie(self.headers.get("Cookie", "")).items()}
        session = {"QCSession": server.session, "XSRF_TOKEN": "token"}
        if self.path.endswith("/sign-in"):
            is_known = self.headers["Authorization"] == "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
            if server.is_old or not is_known:
                return self.answer(404 if server.is_old else 401)
            return self.answer(200, LWSSO_COOKIE_KEY="in", **session)
        if self.path.endswith("/alm-authenticate") and ElementTree.fromstring(body).findtext("password") == PASSWORD:
            return self.answer(201, LWSSO_COOKIE_KEY="in")
        if cookies.get("LWSSO_COOKIE_KEY") != "in":
            return self.answer(401)
        if self.command == "GET" or (self.command == "POST" and self.path.endswith("/site-session")):
            return self.answer(200, **session)
        if cookies.get("QCSession") != str(server.session) or self.headers["X-XSRF-TOKEN"] != "token":
            return self.answer(401)
        if self.command == "DELETE":
            return self.answer(200)
        if self.path != ATTACHMENTS:
            return self.answer(404, b"<QCRestException><Title>No such test</Title></QCRestException>")
        self.attach(body)

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass


@pytest.fixture
def alm(work, monkeypatch):
    monkeypatch.setenv("ALM_PASSWORD", PASSWORD)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    SQLiteDatabase(work.root / "shop.db").execute(
        "CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (1); CREATE TABLE b (t TEXT); INSERT INTO b VALUES ('x')")
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    server.files, server.requests, server.session, server.is_old = {}, [], 1, False
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def follow(work, server, *words, target="csv:out", **changes):
    keys = {"url": f"http://127.0.0.1:{server.server_port}/qcbin/", "domain": "DEFAULT", "project": "Web Shop",
            "user": "ann", "password": "${ALM_PASSWORD}", "entity": "tests/12", **changes}
    section = "".join(f"  {key}: {value}\n" for key, value in keys.items() if value)
    work.put("plan.yaml", f"source: sqlite:shop.db\ntarget: {target}\nalm:\n{section}")
    return penstock("plan", *(words or ["run"]), "plan.yaml", cwd=work.root)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_run_attaches_its_files_and_signs_out(work, alm, is_old):
    alm.is_old = is_old
    done = follow(work, alm)
    assert done.returncode == 0, done.stderr
    assert len(alm.files) == 2 and alm.files == {path.name: path.read_bytes() for path in (work.root / "out").iterdir()}
    assert alm.requests[-2:] == ["DELETE /qcbin/rest/site-session", "GET /qcbin/api/authentication/sign-out"]


def test_nothing_but_a_run_reaches_the_server(work, alm):
    assert follow(work, alm, "preview").returncode == follow(work, alm, "run", "--emit", "job.yaml").returncode == 0
    assert follow(work, alm, attach="false").returncode == 0 and alm.requests == []
    assert "ALM_PASSWORD" not in (work.root / "job.yaml").read_text()


@pytest.mark.parametrize("changes, words", [
    ({"user": "bob"}, "401: check the user"), ({"entity": "tests/9"}, "No such test")])
def test_a_refusal_by_the_server_keeps_the_files_and_hides_the_password(work, alm, changes, words):
    done = follow(work, alm, **changes)
    assert done.returncode == 1 and words in done.stderr and PASSWORD not in done.stderr + done.stdout
    assert len(list((work.root / "out").iterdir())) == 2


@pytest.mark.parametrize("changes, words", [
    ({"project": ""}, "has no project"), ({"entity": "12"}, "line 9: entity must be"),
    ({"projct": "x"}, "did you mean"), ({"password": "${NOT_SET}"}, "NOT_SET"),
    ({"url": "alm"}, "url must be"), ({"target": "sqlite:dev.db"}, "only files")])
def test_a_faulty_section_is_refused_before_a_row_moves(work, alm, changes, words):
    done = follow(work, alm, **changes)
    assert done.returncode == 2 and words in done.stderr
    assert alm.requests == [] and not (work.root / "out").exists() and not (work.root / "dev.db").exists()
