"""What the cluster's services share. Each is a file named *_service.py with a fixture, which conftest.py finds."""
import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path


def installed(environment):
    """The folder of one of the environments that run.sh installs."""
    return Path(os.environ["CLUSTER_PREFIX"]) / environment


def wait_until(condition, what, seconds=120, pause=0.2):
    """A refused connection counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(pause)
    raise TimeoutError(f"waited {seconds} s for {what}")


class Service:
    """Named processes, each in a group of its own with a log in the folder. Leaving a with block kills them all."""

    def __init__(self, folder):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "start this with tests/cluster/run.sh"
        self.folder = Path(folder)
        self.processes = {}

    def start(self, name, command, environment=None):
        with open(self.folder / f"{name}.log", "ab") as log:
            self.processes[name] = subprocess.Popen(
                list(map(str, command)), cwd=self.folder, env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)

    def kill(self, name):
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for name in list(self.processes):
            self.kill(name)
