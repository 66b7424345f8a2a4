"""A standalone Spark master with two workers of one core each."""
import json
import os
import urllib.request

from service import Service, installed, wait_until

WORKERS = (1, 2)
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def spark_environment():
    """For any of Spark's programs."""
    prefix = installed("spark")
    [home] = prefix.glob("lib/python3.1[2-9]/site-packages/pyspark")
    return {"SPARK_HOME": str(home), "JAVA_HOME": str(prefix / "lib/jvm"), "PYSPARK_PYTHON": str(prefix / "bin/python"),
            "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}"}


class Spark(Service):
    master = "spark://127.0.0.1:17077"

    def __init__(self, folder, java_options=QUICK_START):
        super().__init__(folder)
        self.environment = {**spark_environment(), "SPARK_CONF_DIR": str(self.folder), "SPARK_DAEMON_MEMORY": "256m",
                            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_START} -Dspark.master.rest.enabled=false",
                            "SPARK_LOCAL_DIRS": str(self.folder / "local")}
        (self.folder / "spark-defaults.conf").write_text(
            f"spark.ui.enabled false\nspark.driver.extraJavaOptions {QUICK_START}\n"
            f"spark.executor.extraJavaOptions {java_options}\n")

    def start_class(self, name, path, host, *arguments):
        command = [f"{self.environment['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{path}"]
        self.start(name, [*command, "-h", host, *arguments],
                   {**self.environment, "SPARK_LOCAL_IP": host, "SPARK_LOCAL_HOSTNAME": host})

    def bring_up(self):
        """Starts what is not running. Spark speculates only on another host, so each worker has its own address."""
        if "master" not in self.processes:
            self.start_class("master", "master.Master", "127.0.0.1", "-p", 17077, "--webui-port", 18090)
            wait_until(self.status, "Spark's master")
        for number in WORKERS:
            if f"worker{number}" not in self.processes:
                self.start_class(f"worker{number}", "worker.Worker", f"127.0.0.{number}", "-c", 1, "-m", "1g",
                                 "--webui-port", 18090 + number, "-d", self.folder / f"work{number}", self.master)
        wait_until(lambda: self.status()["aliveworkers"] == len(WORKERS), "Spark's workers")

    def status(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open("http://127.0.0.1:18090/json/", timeout=5) as answer:
            return json.load(answer)
