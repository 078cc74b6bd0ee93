"""A result knows its inputs by absolute paths. A report is sent on, so it gives only names."""

import re

from .files import Group

FILE_SETTING = re.compile(r"^(?:\S*\.)?(?:file|matrix) = (.*)$", re.MULTILINE)
QUOTED = r'"((?:\\.|[^"\\])*)"'


def unescape(text: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return escape[2] or bytes([int(escape[1], 16)])

    return re.sub(rb"\\(?:x(\w\w)|(.))", byte, text.encode()).decode(errors="replace")


def spellings(config: str) -> list[str]:
    """Each path as the study writes it. A sweep lists several, and quotes those with a comma."""
    found = []
    for setting in FILE_SETTING.finditer(config):
        plain = "(/.*)" if setting[0].startswith(("file", "matrix")) else "(/[^,]*)"
        found += [quoted or bare for quoted, bare in re.findall(f"{QUOTED}|{plain}", setting[1])]
    return list(dict.fromkeys(path for each in found for path in re.split(", (?=/)", each)))


class PathHider:
    def __init__(self, root: Group) -> None:
        self.names: dict[str, str] = {}
        taken: list[str] = []
        for path in spellings(root.document("config")):
            file, mark, dataset = path.partition(":/")
            name = file.rsplit("/", 1)[-1] + mark + dataset
            taken.append(name)
            number = f" ({taken.count(name)})" if taken.count(name) > 1 else ""
            self.names |= {path: name + number, unescape(path): unescape(name) + number}

    def __call__(self, text: str) -> str:
        for path in sorted(self.names, key=len, reverse=True):
            text = text.replace(path, self.names[path])
        return text
