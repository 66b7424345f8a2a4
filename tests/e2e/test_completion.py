"""The shells' completion, which reads the help of the commands, tried with the tab key on a terminal."""
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PENSTOCK, PROJECT

SHELLS = {
    "bash": (["bash", "--norc", "-i"], ". ./_penstock"),
    "zsh": (["zsh", "-fi"], "fpath=($PWD $fpath); autoload compinit; compinit -Du; bindkey -e"),
}
COMPLETED = {
    "penstock reh": "penstock rehearse",
    "penstock --v": "penstock --version",
    "penstock run --sou": "penstock run --source-dir",
    "penstock run wf_": "penstock run wf_orders.XML",
    "penstock hub pub": "penstock hub publish",
    "penstock plan dis": "penstock plan discover",
    "penstock state sh": "penstock state show",
    "pmcmd recoverw": "pmcmd recoverworkflow",
    "pmcmd pin": "pmcmd pingservice",
    "pmcmd startworkflow -wai": "pmcmd startworkflow -wait",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key(work, shell):
    command, set_up = SHELLS[shell]
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    work.put("_penstock", (PROJECT / "packaging/completion.sh").read_text())
    work.put("wf_orders.XML", "")
    keyboard, terminal = pty.openpty()
    environment = {"PATH": f"{Path(PENSTOCK).parent}:{os.environ['PATH']}", "TERM": "dumb", "HOME": str(work.root)}
    with subprocess.Popen(["setsid", "--ctty", *command], cwd=work.root, env=environment, stdin=terminal,
                          stdout=terminal, stderr=terminal) as process:
        # Ctrl-A goes to the start of the line, which is then noted instead of run.
        keys = "".join(f"{typed}\t\x01echo >>lines \n" for typed in COMPLETED)
        os.write(keyboard, f"{set_up}\n{keys}exit\n".encode())
        os.close(terminal)
        with pytest.raises(OSError):
            while os.read(keyboard, 4096):
                pass
        assert process.wait() == 0
    os.close(keyboard)
    assert re.split(" *\n", (work.root / "lines").read_text())[:-1] == list(COMPLETED.values())
