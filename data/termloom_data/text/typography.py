"""The spaces and full-width marks of Chinese and Japanese text."""

import unicodedata
from collections.abc import Iterable

import regex

from termloom_data.text.placeholders import protected_spans

_LETTERS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_MARKS = r"\u3001-\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
_WIDE = f"[{_LETTERS}{_MARKS}]"
_WIDE_OR_QUOTE = f"[{_LETTERS}{_MARKS}“”]"
_HAS_LETTER = regex.compile(f"[{_LETTERS}]")
_GAP = regex.compile(rf"(?<={_WIDE}) +(?={_WIDE})|(?<=[{_MARKS}]) +|(?<! ) +(?=[{_MARKS}])")
_BRACKET_OR_LETTER = regex.compile(f"[()]|[{_LETTERS}]+")
_WIDE_GAP = regex.compile(rf"(?<={_WIDE}) +(?={_WIDE})")
_WIDE_EDGE = regex.compile(rf"^{_WIDE}|{_WIDE}$")
_AFTER_WIDE = regex.compile(f"(?<={_WIDE_OR_QUOTE})")
_PAUSE = regex.compile(
    rf"""(?x)
      (?<={_WIDE_OR_QUOTE}) [,;:!?]+
    | (?<![,;:!?]) [,;:!?]++ (?=\ ?{_WIDE_OR_QUOTE})
    | (?<!\ |[,;:!?]{{2}}) [,;:!?]++ $
    | (?<={_WIDE_OR_QUOTE}|[\w)]) \. $
    | (?<={_WIDE}) \. (?=\ |{_WIDE})
    | \.{{6}}
    """
)
FULL_WIDTH = {mark: chr(ord(mark) + 0xFEE0) for mark in ",;:!?()"} | {".": "。"}
NARROW_MARKS = {ord(wide): mark for mark, wide in FULL_WIDTH.items()}


def _widen(text: str, marks: str, fixed: set[int]) -> str:
    characters, opened, last_letter = list(text), list[int](), -1
    for match in _BRACKET_OR_LETTER.finditer(text):
        if match[0] == "(":
            opened.append(match.start())
        elif match[0] != ")":
            last_letter = match.start()
        elif opened:
            places = opened.pop(), match.start()
            in_prose = last_letter > places[0] or _AFTER_WIDE.match(text, places[0])
            if "(" in marks and in_prose and fixed.isdisjoint(places):
                characters[places[0]], characters[places[1]] = FULL_WIDTH["("], FULL_WIDTH[")"]

    def widened(match: regex.Match[str]) -> str:
        if not fixed.isdisjoint(range(*match.span())) or not set(match[0]) <= set(marks) or "::" in match[0]:
            return match[0]
        return "……" if match[0] == "......" else "".join(map(FULL_WIDTH.__getitem__, match[0]))

    return _PAUSE.sub(widened, "".join(characters))


def _fixed_places(text: str, terms: Iterable[str]) -> set[int]:
    spans = [match.span() for term in terms for match in regex.finditer(regex.escape(term), text)]
    return {index for span in (*spans, *protected_spans(text)) for index in range(*span)}


def typeset(text: str, marks: str, terms: Iterable[str] = ()) -> str:
    """Write these ASCII `marks` in full width where they belong to the prose, and remove spaces between its words.

    Placeholders, numbers and code keep their marks, and the `terms` get the marks and spaces that they have.
    """
    if not _HAS_LETTER.search(text):
        return text
    terms = sorted(filter(None, terms), key=len)
    for term in terms:
        text = text.replace(unicodedata.normalize("NFKC", term), term)
    text = _widen(text, marks, _fixed_places(text, terms))
    fixed = _fixed_places(text, terms)
    return _GAP.sub(lambda gap: gap[0] if gap.start() in fixed else "", text)


def close_gaps_around(text: str, parts: Iterable[str]) -> str:
    """Remove the spaces between each part and the text around it, where both are Chinese or Japanese."""
    wide = tuple(filter(_WIDE_EDGE.search, set(parts)))
    return _WIDE_GAP.sub(
        lambda gap: "" if text.startswith(wide, gap.end()) or text.endswith(wide, 0, gap.start()) else gap[0], text
    )
