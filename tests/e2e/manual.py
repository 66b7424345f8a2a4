"""Finds the commands and the links in the manual."""
import re
from dataclasses import dataclass

from harness import PROJECT

PAGES = [str(path.relative_to(PROJECT)) for pattern in ("README.md", "*/README.md", "docs/*.md")
         for path in sorted(PROJECT.glob(pattern)) if not path.parent.name.startswith((".", "build"))]
FENCED = r"^```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^```"
CODE = re.compile(FENCED + r"|(?<=\n\n)(?P<indented>(?:    .*\n)+)|`(?P<inline>[^`]+)`", re.MULTILINE)
PROGRAM = re.compile(r"(\w+=(\"[^\"]*\"|\S*) +)*(build/)?"
                     r"(penstock|pmcmd|make|pytest|pmrep|openssl|sqlite3|psql|curl|sudo|git|apt|export|ulimit) ")


@dataclass
class Command:
    text: str
    is_inline: bool = False
    output: str = None

    @property
    def is_outline(self):
        """A synopsis, or a name in a sentence: it lacks the arguments with which it could run."""
        if not re.match(r"(penstock|pmcmd) ", self.text):
            return False
        if self.is_inline:
            return bool(re.search(r" \[?[A-Z]+\b", self.text) or re.fullmatch(r"[a-z -]+", self.text))
        return "PATH..." in self.text


def commands_in_block(language, text):
    if language == "console":
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            yield Command(command, output=output or None)
    elif language in ("sh", "bash", "shell") or (not language and re.search(f"(?m)^ *(\\$ )?{PROGRAM.pattern}", text)):
        yield from (Command(re.sub(r"\s+# .*", "", line).strip()) for line in text.splitlines() if line.strip())


def commands_in(text):
    """Each line of a block of commands, and each piece of code in a sentence that starts with a program."""
    for code in CODE.finditer(text):
        if code["inline"] is None:
            yield from commands_in_block(code["language"], code["fenced"] or code["indented"])
        elif PROGRAM.match(inline := " ".join(code["inline"].replace("\\|", "|").split())):
            yield Command(inline, is_inline=True)


def blocks(page, language):
    return [block["fenced"] for block in re.finditer(FENCED, (PROJECT / page).read_text(), re.MULTILINE)
            if block["language"] == language]


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", re.sub(FENCED, "", path.read_text(), flags=re.MULTILINE), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(path):
    """The file and the anchor of each link that stays in the project."""
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", path.read_text()):
        yield (path.parent / file).resolve() if file else path, anchor


def broken_links(paths):
    return [f"{path.name}: {file.name}#{anchor}" for path in paths for file, anchor in links_of(path)
            if not file.exists() or (anchor and anchor not in anchors_of(file))]
