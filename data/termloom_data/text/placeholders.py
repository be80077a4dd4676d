"""The one grammar of what isn't prose: placeholders, tags, ICU's syntax, Markdown's marks, code and addresses."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, reduce

import regex

from termloom_data.text import icu
from termloom_data.text.spans import Span, SpanSet, replaced

MAY_HAVE_PARTS = r"[%{<&$`\\@*_~\]]|://|www\.|mailto:|[A-Za-z0-9+/=-]{64}"
"""Text without this has no protected part. Python and Polars read the pattern alike."""
COMMONEST_PARTS = r"%(?:[0-9]+\$)?(?:[smS]|l{0,2}[duX])(?-u:\b)|#?\{ ?\$?[A-Za-z0-9_-]{1,40} ?\}"
"""For Polars. These are all of a text's parts if `MAY_HAVE_PARTS` finds nothing in the rest of it."""
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef"
_ELEMENTS_WITH_FLAGS = (
    "(?:a|audio|button|details|dialog|div|form|img|input|ol|option|script|select|td|textarea|video)"
)
"""HTML's elements whose attributes may have no values."""
PRINTF = (
    r"%(?:\([\w.]+\)|<\w+>|\d+\$)?[-+\#0']?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:ll|hh|I64|[lzhjt](?=[diouxX]))?[A-Za-z@]"
)
_LINK_END = r"""\](?:\((?:[^\s()]|\([^\s()]*\))*+(?:\ "[^"]*")?\)|\[[\w -]*\]|\(inflect:[^()]*\))"""
_HASH_LENGTH = 64
_DEEPEST_BRACES = 20
_BRACES = reduce(lambda inner, _: rf"\{{(?:[^{{}}]|{inner}){{0,2000}}+\}}", range(_DEEPEST_BRACES), "(?!)")
"""Braces within braces. With no limit to the depth, each unclosed one would be followed to the text's end."""
_PATTERNS = {
    ("<",): rf"""
          <code>[^<>]{{1,200}}</code>
        | <(?!(?!{_ELEMENTS_WITH_FLAGS}\s)[A-Za-z]+\ [^<>=]{{0,200}}[^<>=/\s]>)  # `<file name>` is text
              /?[A-Za-z][\w:.-]*(?:\s(?:"[^"]{{0,2000}}"|'[^']{{0,2000}}'|[^<>"']){{0,2000}}+)?/?>
        | </?\d+/?> | <!--.{{0,2000}}?-->
    """,
    ("&lt;",): r"""
        &lt;/?[A-Za-z][\w:.-]*(?:\s(?:(?!&[lg]t;)[^<>]){0,500}?=(?:(?!&[lg]t;)[^<>]){0,500}|\ )?/?(?:&gt;|>)
    """,
    ("](", "]["): rf"""  # Markdown's links
          (?<![A-Za-z0-9])!?\[(?=(?:[^\[\]]|\[[^\[\]]*\]){{1,500}}+{_LINK_END})
        | (?=\])(?<=(?<![A-Za-z0-9])\[(?:[^\[\]]|\[[^\[\]]*\]){{1,500}}){_LINK_END}
    """,
    ("://", "www.", "mailto:"): rf"""
        (?<![A-Za-z0-9])(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)
        (?:\([^\s()<>]*\)|(?!&[lg]t;)[^\s()<>"“”„«»{_UNSPACED_SCRIPTS}])+(?<![.,;:!?'’*\]])
    """,
    ("@",): r"(?<![\p{Latin}0-9._+-])[A-Za-z0-9][A-Za-z0-9._+-]*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
    ("{",): rf"[$%\#]?{_BRACES}  # {{count}}, {{ $x }}, {{{{ name }}}}",
    ("%",): rf"""
          %[A-Za-z][A-Za-z0-9_]{{2,}}%(?![a-z]) | %(?:\d+\$)?\#@\w+@ | %L[1-9]\d? | %%
        | (?=%)(?!(?<=\d\s?)%(?:-\p{{L}}|[a-z]{{3}})){PRINTF} | %\d+  # but not `50%ige`, `5%-Grenze`
    """,
    ("$",): r"\$(?:[A-Za-z_][A-Za-z0-9_]*\$?|\([A-Za-z_][\w.-]*\)|\d(?![\d.,]*\d))",
    ("&",): r"&(?:\#\d|\#?[A-Za-z][A-Za-z0-9])[A-Za-z0-9]{0,8};",
    (): rf"(?<![\w+/=-])(?=[\w+/=-]{{0,63}}\d)[A-Za-z0-9_+/=-]{{{_HASH_LENGTH},}}  # a hash or a key",
    ("`",): r"(?P<ticks>`++)(?![^`']*\w'(?!\w))[^`]{1,200}(?P=ticks)  # but not GNU's `quotes'",
    ("__",): r"(?<!\w)__[a-z]+__(?!\w)",
    ("\\",): r"(?:[A-Za-z]:|\\)(?:\\[\w.$-]+)+(?<!\.) | \\[nrt]",
}
"""The patterns of the parts, the earlier one winning. Each is tried only on a text that has one of its signs,
which is several times as fast. The one with no sign is tried on a text that has a very long word."""
_SIGNS = [(sign, signs) for signs in _PATTERNS for sign in signs]
_MOST_CHOSEN = 3
"""A text that needs more patterns gets them all, so that few combinations are ever compiled."""
_EMPHASIS = regex.compile(
    r"(?<![A-Za-z0-9*\\])(?P<mark>\*{1,3})(?=[^\s*.,/)\]])"
    r"(?:[^*\n]|(?P<inner>\*{1,3}+)[^*\n]{1,300}+(?P=inner)){1,300}?(?<=[^\s*(\[/\\])(?P=mark)(?![A-Za-z0-9*])"
    r"|(?<![\w~\\])(?P<mark>__?|~~)(?=[^\W_])[^_~\n]{1,300}?(?<=[^\s\\])(?P=mark)(?![\w~])"
)
_PRINTF, _UNNUMBERED = regex.compile(PRINTF), regex.compile(r"%(?!L\d)[^($%<{]*[A-Za-z@]")
_MAY_HAVE_SHORT_PARTS = re.compile(MAY_HAVE_PARTS.rpartition("|")[0])  # The search for a hash would be slow.


@cache
def _compiled(keys: frozenset[tuple[str, ...]]) -> regex.Pattern[str]:
    chosen = [pattern for signs, pattern in _PATTERNS.items() if signs in keys]
    return regex.compile("\n|".join(chosen) or "(?!)", regex.VERBOSE)


def _has_a_very_long_word(text: str) -> bool:
    return len(text) >= _HASH_LENGTH and max(map(len, text.split(" "))) >= _HASH_LENGTH


def _pattern_for(text: str) -> regex.Pattern[str]:
    """Return a pattern for the kinds of part that the text may have."""
    keys = {signs for sign, signs in _SIGNS if sign in text}
    if _has_a_very_long_word(text):
        keys.add(())
    return _compiled(frozenset(keys if len(keys) <= _MOST_CHOSEN else _PATTERNS))


def _blanked(text: str, spans: list[Span]) -> str:
    """Return the text with the spans made into something that is neither a space nor a part of any syntax."""
    return replaced(text, (((start, end), "ª" * (end - start)) for start, end in spans))


def emphasis_marks(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[Span, Span]]:
    """Yield the places of the opening and the closing marks of Markdown's emphasis."""
    for match in _EMPHASIS.finditer(text[start:end]):
        first, last, size = start + match.start(), start + match.end(), len(match["mark"])
        yield (first, first + size), (last - size, last)
        yield from emphasis_marks(text, first + size, last - size)


@lru_cache(maxsize=4096)
def _spans(text: str) -> tuple[Span, ...]:
    if not _MAY_HAVE_SHORT_PARTS.search(text) and not (
        _has_a_very_long_word(text) and re.search(MAY_HAVE_PARTS, text)
    ):
        return ()
    spans, done, pattern = [], 0, _pattern_for(text)
    for start, end in (*sorted(set(icu.syntax_spans(text))), (len(text), len(text))):
        spans += [match.span() for match in pattern.finditer(text, done, start)]
        if start < end:
            spans.append((start, end))
        done = end
    if "*" in text or "_" in text or "~~" in text:
        spans += [span for pair in emphasis_marks(_blanked(text, spans)) for span in pair]
    return tuple(sorted(spans))


def protected_spans(text: str) -> list[Span]:
    """Return the places of all that isn't prose, in order. The text of an ICU message's branches is prose."""
    return list(_spans(text))


@lru_cache(maxsize=1024)
def protected_set(text: str) -> SpanSet:
    """Return `protected_spans` as a set, which is shared and must not be added to."""
    return SpanSet(_spans(text))


def protected_parts(text: str) -> list[str]:
    return [text[start:end] for start, end in protected_spans(text)]


def prose_of(text: str, keep_places: bool = False) -> str:
    """Return the text with a space for each protected part, or with `keep_places` for each of its characters."""
    if not (spans := _spans(text)):
        return text
    return replaced(text, (((start, end), " " * (end - start if keep_places else 1)) for start, end in spans))


def cuts_placeholder(text: str, start: int, end: int) -> bool:
    """Return whether the span has only a part of a placeholder, a tag or a URL, as `name` has in `%(name)s`."""
    return protected_set(text).cuts(start, end)


def is_printf(part: str) -> bool:
    return part == "%%" or bool(_PRINTF.fullmatch(part))


def is_unnumbered(text: str) -> bool:
    """Return whether the text has a placeholder such as `%s`. printf fills those in their order."""
    return "%" in text and any(map(_UNNUMBERED.fullmatch, protected_parts(text)))
