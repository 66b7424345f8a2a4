"""Headless Chromium, which can reach loopback alone."""
import os
import shutil
import subprocess

import pytest

from harness import is_sanitized

in_browser = pytest.mark.skipif(not shutil.which("chromium") or is_sanitized(),
                                reason="Chromium is absent, or has seen the same page from the optimised build")


def dump_page(address, folder):
    done = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", *(["--no-sandbox"] if os.geteuid() == 0 else []),
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", f"--user-data-dir={folder}/profile", "--dump-dom",
         address], capture_output=True, text=True, timeout=200)
    assert "<body" in done.stdout, done.stderr
    return done.stdout
