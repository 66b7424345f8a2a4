"""Fails when a file under src/ includes a layer that comes after its own."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "value", "expr", "model", "format", "state", "engine", "connect", "mask", "transform", "session",
          "workflow", "cluster", "generate", "migrate", "testdata", "hub", "cli"]
INCLUDE = re.compile(r'#\s*include\s+"([^/"]+)/')


def faults(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        layer = path.relative_to(source).parts[0]
        if layer not in LAYERS:
            yield f"{path}: {layer} is not a layer; add it to {Path(__file__).name}"
            continue
        allowed = LAYERS[:LAYERS.index(layer) + 1]
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            include = INCLUDE.match(line)
            if include and include[1] not in allowed:
                yield f"{path}:{number}: {layer} may not include {include[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src")) or None)
