"""Enough of WebHDFS, on loopback, to produce the faults that a real server does not produce on demand."""
import json
import socket
import ssl
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # else an upload waits a second for 100 Continue

    def log_message(self, *arguments):
        pass

    def answer(self, code, body=b"", missing=0, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        for name, value in {"Content-Length": len(body) + missing, "Connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def refuse(self, code, kind, message):
        self.answer(code, {"RemoteException": {"exception": kind, "message": message}})

    def serve(self):
        self.close_connection = True
        server, url = self.server, urlsplit(self.path)
        path, asked = unquote(url.path).removeprefix("/webhdfs/v1").rstrip("/") or "/", dict(parse_qsl(url.query))
        operation, content = asked["op"], self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if operation in ("OPEN", "CREATE") and "datanode" not in asked:
            return self.answer(307, Location=f"{server.datanode}{self.path}&datanode=1")
        server.asked.append(asked)
        faults = server.faults.get(operation)
        fault = faults.pop(0) if faults else None
        if fault == "standby":
            return self.refuse(403, "StandbyException", f"not now, {asked.get('delegation')}")
        if fault == "changed":
            server.files[path] += b"9,late\n"
        if fault == "stalled":
            return server.stalled.append((path, asked, content[:3]))
        if fault == "overtaken":
            server.wake()
        self.operate(operation, path, asked, content, fault)

    def operate(self, operation, path, asked, content, fault):
        files = self.server.files
        inside = sorted(name for name in files if name.rpartition("/")[0] == path)
        if operation == "CREATE":
            is_made = self.server.create(path, asked, content[:-1] if fault == "cut" else content)
            return self.answer(201) if is_made else self.refuse(403, "FileAlreadyExistsException", path)
        if operation == "CHECKACCESS":
            return self.answer(200)
        if path not in files and not inside:
            return self.refuse(404, "FileNotFoundException", path)
        if operation == "GETFILESTATUS":
            return self.answer(200, {"FileStatus": self.facts(path)})
        if operation == "LISTSTATUS":
            return self.answer(200, {"FileStatuses": {"FileStatus": [self.facts(name) for name in inside[::-1]]}})
        if operation == "OPEN":
            part = files[path][int(asked["offset"]):][:int(asked["length"])]
            return self.answer(200, part[:-3] if fault in ("cut", "short") else part, 3 * (fault == "cut"))
        if operation == "RENAME":
            files[asked["destination"]] = files.pop(path)
        elif operation == "CONCAT" and asked["sources"] in files:
            files[path] += files.pop(asked["sources"])
        elif operation == "CONCAT":
            return self.refuse(404, "FileNotFoundException", asked["sources"])
        else:
            del files[path]
        if fault != "silent":
            self.answer(200)

    def facts(self, path):
        return {"pathSuffix": path.rpartition("/")[2], "type": "FILE" if path in self.server.files else "DIRECTORY",
                "length": len(self.server.files.get(path, b"")), "fileId": zlib.crc32(path.encode())}

    do_GET = do_PUT = do_POST = do_DELETE = serve


class WebHdfs(ThreadingHTTPServer):
    """faults has, for an operation, what goes wrong at each of its next calls."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.faults, self.asked = {}, {}, []
        self.stalled, self.serving = [], []
        self.host = f"127.0.0.1:{self.server_port}"
        self.datanode = f"http://{self.host}"
        self.context = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def create(self, path, asked, content):
        if path in self.files and asked["overwrite"] != "true":
            return False
        self.files[path] = content
        return True

    def wake(self):
        """The DataNode acts on what it had got of the uploads that it stalled on."""
        while self.stalled:
            self.create(*self.stalled.pop())

    def settle(self):
        """Waits for the requests of clients that are gone. Connections are taken in order, so this one is the last."""
        with socket.create_connection(self.server_address) as last:
            last.shutdown(socket.SHUT_WR)
            last.recv(1)
        while self.serving:
            self.serving.pop().join()

    def process_request(self, request, address):
        thread = threading.Thread(target=self.process_request_thread, args=(request, address), daemon=True)
        self.serving.append(thread)
        thread.start()

    def use_tls(self, certificate):
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(certificate)
        self.datanode = f"https://{self.host}"

    def get_request(self):
        connection, address = super().get_request()
        return self.context.wrap_socket(connection, server_side=True) if self.context else connection, address
