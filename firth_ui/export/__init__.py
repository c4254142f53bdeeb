"""A report as files: Word, HTML, CSV, Excel and images. Users' text stays text in all of them."""

import re

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace the control characters that XML, and so Word and SVG, cannot hold."""
    return _NOT_XML.sub(" ", text)
