"""make install, and the copy that it leaves. make test-release tries it on a fresh system, and the package too."""
import gzip
import re
import subprocess
from pathlib import Path

import pytest

from harness import PENSTOCK, PROJECT, penstock
from manual import broken_links
from servers import output_of

pytestmark = pytest.mark.skipif(Path(PENSTOCK).resolve().parent != PROJECT / "build",
                                reason="only the optimised build is installed")


def test_the_installed_copy(tmp_path):
    prefix = tmp_path / "a prefix"
    output_of(["make", "install", f"PREFIX={prefix}"], cwd=PROJECT)
    done = subprocess.run([PROJECT / "tests/release/installed.sh", prefix], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    # It names the checkout only as the place of an assertion, so it cannot need it.
    for program in ("penstock", "pmcmd"):
        paths = re.findall(re.escape(bytes(PROJECT)) + rb"[^\0]*", (prefix / "bin" / program).read_bytes())
        assert [path for path in paths if not path.endswith((b".c", b".h"))] == []

    commands = re.findall(r"^  ([a-z]+)  ", penstock("--help").stdout, re.MULTILINE)
    pages = {path.name.removesuffix(".1.gz"): gzip.decompress(path.read_bytes()).decode()
             for path in (prefix / "share/man/man1").iterdir()}
    assert set(pages) == {"penstock", "pmcmd", "penstock-plan-discover", *(f"penstock-{name}" for name in commands)}
    assert all(".SH SYNOPSIS" in page and ".SH EXAMPLES" in page for page in pages.values())
    assert r"\-\-source\-dir" in pages["penstock-run"]

    for path in ("bash-completion/completions/penstock", "bash-completion/completions/pmcmd",
                 "zsh/site-functions/_penstock"):
        assert (prefix / "share" / path).read_text() == (PROJECT / "packaging/completion.sh").read_text()
    assert broken_links((prefix / "share/doc").rglob("*.md")) == []
