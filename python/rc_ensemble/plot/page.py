"""The blocks of a report, and their HTML. All text is escaped here and nowhere else."""

import base64
from dataclasses import dataclass
from html import escape


@dataclass
class Heading:
    text: str
    level: int = 3

    def html(self) -> str:
        return f"<h{self.level}>{escape(self.text)}</h{self.level}>"


@dataclass
class Text:
    text: str
    style: str = "plain"  # or verdict, warning

    def html(self) -> str:
        return f'<p class="{self.style}">{escape(self.text)}</p>' if self.text else ""


@dataclass
class Listing:
    title: str
    text: str

    def html(self) -> str:
        return (
            f"<details open><summary>{escape(self.title)}</summary>"
            f'<div class="listing">{"".join(self.paragraphs())}</div></details>'
        )

    def paragraphs(self) -> list[str]:
        return [f"<pre>{escape(part)}</pre>" for part in self.text.strip().split("\n\n")]


@dataclass
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]

    def html(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

        return (
            f'<p class="caption">{escape(self.caption)}</p><div class="table"><table>\n'
            f"{line('th', self.header)}{''.join(line('td', row) for row in self.rows)}"
            "</table></div>"
        )


@dataclass
class Picture:
    name: str  # of its files, without the extension
    caption: str
    inches: float
    png: bytes
    pdf: bytes

    def html(self) -> str:
        name, caption = escape(self.name), escape(self.caption)
        return (
            f'<figure class="{"wide" if self.inches > 5 else "narrow"}">'
            f'<img alt="{name}" src="data:image/png;base64,{base64.b64encode(self.png).decode()}">'
            f"<figcaption>{caption} <code>{name}.pdf</code></figcaption></figure>"
        )


Block = Heading | Text | Listing | Table | Picture

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { border-bottom: 2px solid #1c1c1c; margin-top: 2.5rem }
h3 { margin: 2rem 0 .5rem }
.verdict, .warning { padding: .6rem 1rem; border-left: 4px solid #0072b2; background: #eef5fa;
                     white-space: pre-wrap }
.warning { border-color: #d55e00; background: #fdf2ea }
.caption, figcaption { font-size: .875rem; color: #444 }
.caption { margin: 1.4rem 0 .3rem }
.table { overflow-x: auto; margin-bottom: 1.2rem }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums;
        border-block: 1.5px solid #1c1c1c; overflow-wrap: normal }
th, td { padding: .2rem .55rem; text-align: right }
td { white-space: nowrap }
th { border-bottom: 1px solid #1c1c1c; vertical-align: bottom }
th:first-child, td:first-child { text-align: left }
tr:nth-child(odd) td { background: #f5f5f5 }
figure { display: inline-block; vertical-align: top; box-sizing: border-box; width: 100%;
         margin: 1rem 0; padding: 0 .6rem; break-inside: avoid }
img { width: 100% }
code { color: #666 }
summary { font-weight: 600; cursor: pointer; margin: 1.5rem 0 .5rem }
.listing { columns: 17rem }
pre { font-size: .8rem; margin: 0 0 1rem; white-space: pre-wrap; break-inside: avoid }
@media (min-width: 44rem) { figure.narrow { width: 49% } }
"""


def html(title: str, blocks: list[Block]) -> bytes:
    body = "\n".join(block.html() for block in blocks)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}</style></head>\n"
        f"<body>\n<h1>{escape(title)}</h1>\n{body}\n</body></html>\n"
    ).encode()
