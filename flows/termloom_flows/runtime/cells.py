"""Users' text in a table artifact. Prefect's V1 UI reads each cell as Markdown, and its V2 UI as plain text."""

import re

_MARKUP = re.compile(r"[<`\\\[*~@]|(?<![^\W_])_|&#?\w+;|://|www\.|^(?:[>#]|[-+_=]+(?:\s|$)|\d+[.)](?:\s|$))")


def as_text(cell: str) -> str:
    """A code span shows its text unchanged in both, where escapes would show in one."""
    cell = " ".join(cell.split())
    if not _MARKUP.search(cell):
        return cell
    fence = "`" * (max(map(len, re.findall("`+", cell)), default=0) + 1)
    return f"{fence} {cell} {fence}" if "`" in cell else f"{fence}{cell}{fence}"
