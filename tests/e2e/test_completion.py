"""The shell's completion, which reads the help of the commands."""
import subprocess
from pathlib import Path

import pytest

from harness import PENSTOCK, PROJECT


@pytest.mark.parametrize("line, words", [
    ("penstock re", {"report", "rehearse"}),
    ("penstock run --source", {"--source-dir"}),
    ("penstock hub p", {"publish", "pause"}),
    ("penstock run wf_", set()),
])
def test_bash(line, words):
    script = (f"source {PROJECT}/packaging/completion.bash; COMP_WORDS=({Path(PENSTOCK).parent}/{line});"
              f"COMP_CWORD={line.count(' ')}; _penstock; echo ${{COMPREPLY[@]}}")
    assert set(subprocess.check_output(["bash", "-c", script], text=True).split()) == words
