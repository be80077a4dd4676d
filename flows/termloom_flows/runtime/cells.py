"""Escaping the user's text for a table artifact."""

import re

_MARKUP = re.compile(r"[<`\\\[*~@]|(?<![^\W_])_|&#?\w+;|://|www\.|^(?:[>#]|[-+_=]+(?:\s|$)|\d+[.)](?:\s|$))")


def as_text(cell: str) -> str:
    """Wrap a cell in a code span if Markdown would change its text.

    Prefect's V1 UI reads a cell as Markdown, and its V2 UI as plain text. A code span leaves the text unchanged in
    both, whereas backslash escapes would show in V2.
    """
    cell = " ".join(cell.split())
    if not _MARKUP.search(cell):
        return cell
    fence = "`" * (max(map(len, re.findall("`+", cell)), default=0) + 1)
    return f"{fence} {cell} {fence}" if "`" in cell else f"{fence}{cell}{fence}"
