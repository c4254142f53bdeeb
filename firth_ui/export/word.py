"""The report as a Word document."""

from datetime import UTC, datetime
from io import BytesIO

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Inches, Pt

from firth_ui.document import Figure, Heading, Report, Table
from firth_ui.export import printable
from firth_ui.export.images import to_png

_TEXT_WIDTH = 6.5  # inches


def to_word(report: Report) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = printable(report.title)[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    document.styles["Normal"].font.name = "Calibri"
    document.add_heading(printable(report.title), 1)
    for block in report.blocks:
        match block:
            case Heading():
                document.add_heading(printable(block.text), 2)
            case Table():
                _add_table(document, block)
            case Figure():
                _add_figure(document, block)
            case str():
                document.add_paragraph(printable(block))
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _add_table(document: Document, table: Table) -> None:
    document.add_paragraph(printable(table.caption), "Caption").paragraph_format.keep_with_next = True
    grid = document.add_table(0, len(table.header), "Light Shading")
    grid.autofit = False
    needs = [
        4 + min(34, max(*(len(row[j]) for row in table.rows), *map(len, name.split()), 0))
        for j, name in enumerate(table.header)
    ]
    for column, need in zip(grid.columns, needs, strict=True):
        column.width = Inches(_TEXT_WIDTH * need / sum(needs))
    for i, texts in enumerate([table.header, *table.rows], -1):
        row = grid.add_row()
        if i < 0:  # repeat the header on every page
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for j, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.keep_with_next = len(table.rows) <= 30
            if j >= table.text_columns:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if j == 0 and i in table.indented_rows:
                paragraph.paragraph_format.left_indent = Pt(10)
            run = paragraph.add_run(printable(text))
            run.font.size, run.bold = Pt(9), i < 0 or i in table.bold_rows
    document.add_paragraph().add_run(printable(table.note)).font.size = Pt(9)


def _add_figure(document: Document, figure: Figure) -> None:
    picture = document.add_picture(BytesIO(to_png(figure)), width=Inches(_TEXT_WIDTH))
    if picture.height > Inches(8):  # a long forest plot must still fit on a page
        picture.width, picture.height = int(picture.width * Inches(8) / picture.height), Inches(8)
    picture._inline.docPr.set("descr", printable(figure.alt))
    document.paragraphs[-1].paragraph_format.keep_with_next = True
    document.add_paragraph(printable(figure.caption), "Caption")
