"""Markdown pages. Each paragraph, heading and table cell is a unit, and keeps its inline Markdown as text."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from termloom_data.formats.documents.codes import Codes
from termloom_data.formats.documents.unit import Document, LineCounter, Unit
from termloom_data.formats.pages.html_pages import html_units
from termloom_data.formats.resources.entry import StringUnit, Value, noted
from termloom_data.formats.sides import Sides
from termloom_data.text.placeholders import prose_of
from termloom_data.text.spans import Span

_FRONT_MATTER = re.compile(r"(?s)\A\ufeff?(---|\+\+\+)[ \t]*\r?\n.*?\n\1[ \t]*\r?(?:\n|\Z)|\A\ufeff")
_KEPT = r"\\[!-/:-@\[-`{-~]|\[\^[^\]\s]+\]:?|^\[[ xX]\](?= )|^\[![A-Z]+\]|\{#[\w-]+\}|\[\[[^\]]+\]\]"
"""An escaped mark, a footnote, a task's box, an alert's kind, a heading's id and a wiki's link."""
_STARTS_A_BLOCK = re.compile(r"^(?:(\d+)(?=[.)] )|(?=[-+*] |#+ |>))")


def _unit(sides: Sides, text: str, spans: list[Span], line: int, kept: re.Pattern[str], in_table: bool) -> Unit:
    """Return the unit of a paragraph's lines. Its translation stands on one line, but for the hard breaks."""
    codes, span = Codes(), (spans[0][0], spans[-1][1])

    def code(part: re.Match[str]) -> str:
        return codes.standalone(part[0], element="esc")

    source = ""
    for (start, end), (following, _) in pairwise([*spans, (span[1], span[1])]):
        gap, words = text[end:following], text[start:end]
        hard = (
            gap.startswith("  ") or (gap and words.endswith("\\")) or (gap and re.fullmatch(r"\[![A-Z]+\]", words))
        )
        if gap and words.endswith("\\"):
            words, gap = words[:-1], "\\" + gap
        source += kept.sub(code, words)
        if gap:
            source += codes.standalone(gap, element="esc") if hard else " "

    def encode(translation: str) -> str:
        written = codes.render(translation, lambda part: part.replace("|", "\\|") if in_table else part)
        return written if _STARTS_A_BLOCK.match(source) else _STARTS_A_BLOCK.sub(r"\1\\", written)

    details = noted("", "", has_accelerator=False, is_locked=not any(map(str.isalpha, prose_of(source))))
    return StringUnit(sides, line, details, Value(source, span, encode, codes.render(source, str)))


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    from markdown_it import MarkdownIt

    text = document.text
    done = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    starts = [
        *accumulate(
            (len(line) for line in re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text[done:])), initial=done
        )
    ]
    found: dict[str, dict[str, object]] = {}
    tokens, line_of = MarkdownIt("commonmark").enable("table").parse(text[done:], found), LineCounter(text)
    # The text of `[label]` is also the name of its address.
    labels = "|".join(map(re.escape, found.get("references", ()))) or "(?!)"
    kept = re.compile(rf"{_KEPT}|(?<!\])\[(?i:{labels})\](?:\[\]|(?![(\[]))")
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "html_block" and token.map:
            start, end = (starts[min(line, len(starts) - 1)] for line in token.map)
            yield from (
                html_units(sides.path, text[start:end], line_of, start) if not before or not token.level else ()
            )
        elif token.type == "inline" and token.content and token.map and before:
            in_table, spans, done = before.type in ("td_open", "th_open"), [], max(done, starts[token.map[0]])
            for words in token.content.split("\n"):
                words = words.strip().replace("|", "\\|") if in_table else words.strip()
                if (start := text.find(words, done)) >= 0:
                    spans.append((start, done := start + len(words)))
            if spans:
                yield _unit(sides, text, spans, line_of(spans[0][0]), kept, in_table)
