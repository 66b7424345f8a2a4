"""A throw-away PostgreSQL server with default settings, which listens only on a socket in its own folder."""
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def programs() -> Path:
    folders = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if not initdb:
        raise SystemExit("The database jobs need PostgreSQL's server programs (on Debian, the package postgresql)")
    return Path(initdb).resolve().parent


class Server:
    def __init__(self, folder: str, database: str = "postgres") -> None:
        self.folder = folder
        self.url = f"postgresql:///{database}?host={folder}&user=bench"

    def psql(self, *commands: str) -> str:
        arguments = [part for command in commands for part in ("-c", command)]
        return subprocess.run([str(programs() / "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", self.url, *arguments],
                              check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@contextmanager
def server(parent: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="penstock-bench-", dir=parent) as folder:
        options: dict[str, Any] = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        subprocess.run([programs() / "initdb", "-D", "data", "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale",
                        "--no-sync"], **options)
        control = [str(programs() / "pg_ctl"), "-D", "data"]
        subprocess.run([*control, "-l", "log", "-o", f"-h '' -k {folder}", "start"], **options)
        try:
            yield Server(folder)
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **options)
