"""A NameNode with one DataNode, and Spark's Thrift server over them, which speaks HiveServer2's protocol."""
import getpass
import itertools
import json
import socket
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from service import Service, installed, wait_until
from spark_cluster import spark_environment

USER = getpass.getuser()
FILESYSTEM = "hdfs://127.0.0.1:18020"
SETTINGS = {
    "fs.defaultFS": FILESYSTEM, "dfs.replication": 1, "dfs.blocksize": 1 << 20,
    "dfs.namenode.http-address": "127.0.0.1:19870", "dfs.datanode.address": "127.0.0.1:19866",
    "dfs.datanode.http.address": "127.0.0.1:19864", "dfs.datanode.ipc.address": "127.0.0.1:19867",
    "dfs.datanode.hostname": "127.0.0.1"}
JERSEY = ["jersey1-core", "jersey1-server", "jersey1-servlet", "jsr311-api"]
numbers = itertools.count(1)


class Hdfs(Service):
    url = f"webhdfs://{USER}@127.0.0.1:19870"

    def bring_up(self):
        if not self.processes:
            self.configure()
            self.start("format", self.java("namenode.NameNode", "-format", "-force"))
            assert self.processes.pop("format").wait() == 0, (self.folder / "format.log").read_text()
            self.start("namenode", self.java("namenode.NameNode"))
        if "datanode" not in self.processes:
            self.start("datanode", self.java("datanode.DataNode"))
            wait_until(lambda: self.put("/ready", b"x") or self.get("/ready"), "HDFS")

    def configure(self):
        for name in ("hdfs", "datanode", "static"):
            (self.folder / "webapps" / name).mkdir(parents=True)
        settings = {**SETTINGS, "hadoop.tmp.dir": self.folder / "data"}
        text = "".join(f"<property><name>{name}</name><value>{value}</value></property>"
                       for name, value in settings.items())
        for name in ("core", "hdfs"):
            (self.folder / f"{name}-site.xml").write_text(f"<configuration>{text}</configuration>")

    def java(self, server, *arguments):
        """Spark 2.4 carries Hadoop's servers, with a Jersey that is too new for them."""
        jars = [jar for jar in installed("hdfs").glob("pyspark/jars/*.jar")
                if not jar.name.startswith(("jersey-", "javax.ws.rs"))]
        path = [self.folder, *(Path(f"/usr/share/java/{name}.jar") for name in JERSEY), *sorted(jars)]
        return [installed("hdfs") / "bin/java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp", ":".join(map(str, path)),
                f"org.apache.hadoop.hdfs.server.{server}", *arguments]

    def ask(self, method, path, operation, content=None):
        url = f"http://127.0.0.1:19870/webhdfs/v1{quote(path)}?op={operation}&user.name={USER}"
        opener = build_opener(ProxyHandler({}))
        try:
            return opener.open(Request(url, method=method), timeout=60).read()
        except HTTPError as answer:
            if answer.code != 307:
                raise
            return opener.open(Request(answer.headers["Location"], content, method=method), timeout=60).read()

    def put(self, path, content):
        self.ask("PUT", path, "CREATE&overwrite=true", content.encode() if isinstance(content, str) else content)

    def get(self, path):
        return self.ask("GET", path, "OPEN")

    def entries(self, folder):
        listing = json.loads(self.ask("GET", folder, "LISTSTATUS"))["FileStatuses"]["FileStatus"]
        return {entry["pathSuffix"]: entry for entry in listing}


class Hive(Service):
    def bring_up(self, transport, port):
        self.url = f"hive://{USER}:s3cr3t-Pw@127.0.0.1:{port}/default?transport={transport}&staging={Hdfs.url}/staging"
        settings = {"thrift.bind.host": "127.0.0.1", "transport.mode": transport, "enable.doAs": "false",
                    "thrift.port": port, "thrift.http.port": port}
        # Without ANSI mode a value that does not fit becomes NULL, as in Hive itself.
        spark = {"ui.enabled": "false", "hadoop.fs.defaultFS": FILESYSTEM, "sql.shuffle.partitions": 1,
                 "sql.ansi.enabled": "false", "sql.warehouse.dir": f"{FILESYSTEM}/warehouse-{transport}",
                 "hadoop.dfs.replication": 1, "sql.session.timeZone": "UTC"}
        self.start("thrift", [
            "spark-submit", "--master", "local[1]", "--driver-memory", "640m",
            *(word for name, value in spark.items() for word in ("--conf", f"spark.{name}={value}")),
            "--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal",
            *(word for name, value in settings.items() for word in ("--hiveconf", f"hive.server2.{name}={value}"))],
            {**spark_environment(), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"})
        wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, "the Thrift server", 240)
        return self


@pytest.fixture(scope="module")
def hdfs_processes(tmp_path_factory):
    with Hdfs(tmp_path_factory.mktemp("hdfs")) as servers:
        servers.bring_up()
        yield servers


@pytest.fixture
def hdfs(hdfs_processes):
    """With its DataNode alive, and in home a folder of the test's own."""
    hdfs_processes.bring_up()
    hdfs_processes.home = f"/test{next(numbers)}"
    return hdfs_processes


@pytest.fixture(scope="module")
def hive(hdfs_processes, tmp_path_factory):
    with Hive(tmp_path_factory.mktemp("hive")) as server:
        yield server.bring_up("binary", 10000)


@pytest.fixture
def hive_over_http(hdfs, tmp_path_factory):
    with Hive(tmp_path_factory.mktemp("hive")) as server:
        yield server.bring_up("http", 10001)
