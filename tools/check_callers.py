"""Fails when a header under src/ has a function that nothing under src/ calls. The compiler finds the static ones."""
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
NAME = re.compile(r"\bpst_\w+")
# A declaration or a definition, which both start at the margin.
HEAD = re.compile(r"^(?!typedef)\w[^(=\n]*?\b(pst_\w+)\(", re.MULTILINE)


def faults(source: Path) -> Iterator[str]:
    texts = {path: COMMENT.sub("", path.read_text(encoding="utf-8")) for path in sorted(source.rglob("*.[ch]"))}
    uses = Counter(name for text in texts.values() for name in NAME.findall(text))
    uses.subtract(name for text in texts.values() for name in HEAD.findall(text))
    for path, text in texts.items():
        if path.suffix == ".h":
            yield from (f"{path}: nothing calls {name}" for name in HEAD.findall(text) if uses[name] == 0)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src")) or None)
