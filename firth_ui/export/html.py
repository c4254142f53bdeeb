"""Tables as HTML, for the screen and the report alike, and the self-contained report."""

from base64 import b64encode
from html import escape

from firth_ui.document import Block, Figure, Heading, Report, Table

# Colours come from the surrounding text, so that one style serves both themes and print.
TABLE_STYLE = """
.firth-table { overflow-x: auto; font-size: 0.9rem; }
.firth-table table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
.firth-table caption { caption-side: top; text-align: left; font-weight: 600; color: inherit; }
.firth-table th, .firth-table td { padding: 0.3rem 0.6rem; text-align: right; }
.firth-table tr { border-bottom: 1px solid #8884; }
.firth-table td { white-space: nowrap; }
.firth-table thead th { font-weight: 600; vertical-align: bottom; border-bottom: 1px solid #888; }
.firth-table thead th, .firth-table td:not(.text) { text-wrap-style: balance; }
.firth-table tbody th { font-weight: inherit; }
.firth-table .text { text-align: left; white-space: normal; }
.firth-table .bold { font-weight: 600; }
.firth-table .indented th { padding-left: 1.6rem; }
.firth-table p { font-size: 0.85rem; opacity: 0.8; margin: 0.4rem 0 0; }
@media (max-width: 640px) {
  .firth-table { font-size: 0.8rem; }
  .firth-table th, .firth-table td { padding: 0.3rem 0.2rem; }
  .firth-table td:not(:last-child, .bound) { white-space: normal; }
  .firth-table .indented th { padding-left: 0.8rem; }
}
"""
_PAGE_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1e21; background: white; max-width: 52rem;
       margin: 2rem auto; padding: 0 1rem; }
figure, .firth-table { margin: 1.5rem 0; break-inside: avoid; }
figcaption { font-size: 0.9rem; }
img { max-width: 100%; }
"""
_NOTHING_REMOTE = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def table_html(table: Table, *, show_caption: bool = True) -> str:
    def cell(tag: str, scope: str, column: int, text: str) -> str:
        is_bound = text.startswith(("< ", "> "))  # such as < 0.001, which must stay on one line
        kind = ' class="text"' if column < table.text_columns else ' class="bound"' * is_bound
        return f"<{tag}{scope}{kind}>{escape(text)}</{tag}>"

    head = "".join(
        cell("th", ' scope="col"', j, text) if text else "<td></td>" for j, text in enumerate(table.header)
    )
    body = "".join(
        f'<tr class="{"bold" * (i in table.bold_rows)} {"indented" * (i in table.indented_rows)}">'
        + cell("th", ' scope="row"', 0, first)
        + "".join(cell("td", "", j, text) for j, text in enumerate(rest, 1))
        + "</tr>"
        for i, (first, *rest) in enumerate(table.rows)
    )
    name = escape(table.caption)
    caption = f"<caption>{name}</caption>" if show_caption else ""
    note = f"<p>{escape(table.note)}</p>" if table.note else ""
    # A wide table scrolls sideways, which needs the keyboard's focus.
    return (
        f'<div class="firth-table" role="group" aria-label="{name}" tabindex="0">'
        f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{note}</div>"
    )


def to_html(report: Report) -> str:
    """One file with its figures inside, which asks no host for anything."""
    title = escape(report.title)
    body = "\n".join(map(_block_html, report.blocks))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_NOTHING_REMOTE}">\n'
        f"<title>{title}</title>\n<style>{_PAGE_STYLE}{TABLE_STYLE}</style>\n</head>\n"
        f"<body>\n<main>\n<h1>{title}</h1>\n{body}\n</main>\n</body>\n</html>\n"
    )


def _block_html(block: Block) -> str:
    match block:
        case Heading():
            return f"<h2>{escape(block.text)}</h2>"
        case Table():
            return table_html(block)
        case Figure():
            from firth_ui.export.images import to_svg

            source = f"data:image/svg+xml;base64,{b64encode(to_svg(block).encode()).decode()}"
            return (
                f'<figure><img src="{source}" alt="{escape(block.title)}">'
                f"<figcaption>{escape(block.caption)}</figcaption></figure>"
            )
        case str():
            return f"<p>{escape(block)}</p>"
