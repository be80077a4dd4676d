"""The text of a Markdown paragraph as it is translated, and writing a translation that has the same syntax.

Links, emphasis and whatever else `text/placeholders.py` knows stay in the text. The rest becomes inline codes.
"""

import re
import string
import zlib
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from termloom_data.formats.documents.codes import BrokenCodesError, Codes
from termloom_data.formats.pages.blocks import parser
from termloom_data.formats.pages.syntax import ATTRIBUTES, BRACES, COMMENT, TAG, TEMPLATE, closers, content_kind
from termloom_data.text.markup import tag_key
from termloom_data.text.placeholders import emphasis_marks, prose_of, protected_parts, protected_spans
from termloom_data.text.spans import Span, replaced

_PART = re.compile(
    rf"""
      (?P<url>https?://[!#-'+-;=?-Z_a-z~]++)
    | (?P<maths>\$\$[^$]++\$\$ | \$(?=\S)[^$`]++(?<![\s\\])\$(?!\d) | \\\((?:(?!\\[()])[\s\S])++\\\))
    | (?P<escape>\\[!-/:-@\[-`{{-~] | \\?\n)
    | (?P<code>(?:\{{[\w:-]++\}})?(?<!`)(?P<ticks>`++)[\s\S]{{1,2000}}?(?<!`)(?P=ticks)(?!`)(?:{ATTRIBUTES})?)
    | (?P<tag>{TEMPLATE} | {COMMENT} | {TAG})
    | (?P<word>{BRACES} | \[\^[^\[\]\s]++\] | \[\[[^\[\]]++\]\] | \[-?@[^\[\]]++\](?![(\[])
        | (?<![A-Za-z0-9.@/+_-])@[A-Za-z][A-Za-z0-9_/-]*+ | (?<!~)~[A-Za-z0-9+-]++~(?!~)
        | \+\+[\w"-]++(?:\+[\w"-]++)*+\+\+ | (?<![A-Za-z0-9:]):[a-z+][a-z0-9_+-]*+:(?:{ATTRIBUTES})?)
    | (?P<mark>==|\^\^)(?=[^\s=^])(?P<marked>[^=^]++)(?<=\S)(?P=mark)
    | (?P<open>\[)
    | (?P<close>\](?:\((?P<address>(?:{TEMPLATE}|[^()]|\([^()]*+\))*+)\)|(?P<space>\ )?\[(?P<name>[^\[\]^]*+)\])?
        (?P<attributes>{ATTRIBUTES})?)
    """,
    re.VERBOSE,
)
_TITLED = re.compile(r"""\s(?:"[^"]*+"|'[^']*+')\s*+$""")
_LONGEST_LINK = 400
_SEAM = "&shy;"
"""Stands between a letter and a mark inside a word, as in `**Garten**tür`, where the mark would pass for text."""
_AT_A_MARK = re.compile(rf"{_SEAM}(?=[*\[]|!\[)|(?<=\*){_SEAM}")
_SIGNS = re.compile(r"[\\`*{}\[\]|$~]|<(?!\s)|(?<![^\W_])_|_(?![^\W_])|(?<=[=^+:])[=^+]|:(?=[^\W\d])|#(?=#*$)")
_EVERY_SIGN = string.punctuation.replace("|", "")
_ALL_BUILDERS_UNESCAPE = "\\`*_{}#+-.!>"
_UNDERSCORES = re.compile(r"(?<!\w)_++|(?<!_)_++(?!\w)")
_NAMED_AS_IT_READS = re.compile(r"\[([^\[\]]++)\]\[\1\]")
_JOINS_AN_ADDRESS = re.compile(r"[.,]?[^\s\x00-\x7f]")
_MIXED = re.compile(r"\*_|_\*")
_NUMBERED = re.compile(r"\d++(?=[.)])")


class PageSyntax(NamedTuple):
    """What a paragraph's syntax depends on."""

    is_mdx: bool
    references: dict[str, Any]
    """The addresses that the page defines, by name."""

    def inline_tokens(self, text: str) -> list[Any]:
        markdown = parser(self.is_mdx)
        return markdown.inline.parse(text, markdown, {"references": self.references}, [])

    def first_block(self, line: str) -> str:
        tokens = parser(self.is_mdx).parse(line, {"is_mdx": self.is_mdx})
        is_module = self.is_mdx and line.startswith(("import ", "export "))
        return tokens[0].type if tokens and tokens[0].map and not is_module and line[0] != ":" else ""


def _escaped(sign: str) -> str:
    return f"\\{sign}" if sign in _ALL_BUILDERS_UNESCAPE else "&lt;" if sign == "<" else f"&#{ord(sign)};"


def _apart(text: str, start: int, end: int) -> str:
    """Return a bare address with the spaces that make it a link, and no more than it, among Japanese words."""
    before = " " if text[start - 1 : start].isalnum() else ""
    return before + text[start:end] + (" " if _JOINS_AN_ADDRESS.match(text, end) else "")


def _emphases(text: str) -> list[Span]:
    hidden = (span for span in protected_spans(text) if text[span[0]] not in "*_")
    prose = replaced(text, (((start, end), "ª" * (end - start)) for start, end in hidden))
    prose = _UNDERSCORES.sub(lambda run: "*" * len(run[0]), prose)
    return sorted(mark for pair in emphasis_marks(prose) for mark in pair)


def _with_marks(text: str, marks: Mapping[str, str]) -> str:
    """Return a text whose emphasis has other marks."""
    written = ((span, text[slice(*span)]) for span in _emphases(text)) if marks else ()
    return replaced(text, ((span, marks.get(mark, mark)) for span, mark in written))


def _stars(text: str) -> list[tuple[int, bool, str, str]]:
    """Return the ends of each emphasis by stars: the place, whether it opens, the sign outside and that inside."""
    parts = (span for span in protected_spans(text) if text[span[0]] != "*")
    signs = replaced(text, (((start, end), "." * (end - start)) for start, end in parts))
    ends, still_open = [], list[tuple[int, int, str, str]]()
    for run in re.finditer(r"\*+", signs):
        (start, end), size = run.span(), len(run[0])
        before, after = signs[start - 1 : start], signs[end : end + 1]
        if not (before.strip() and still_open and still_open[-1][0] <= size):
            still_open += [(size, start, before, after)] if after.strip() else []
            continue
        while still_open and still_open[-1][0] <= size:
            width, first, outside, inside = still_open.pop()
            ends.append((first, True, outside, inside))
            size -= width
        ends.append((end, False, after, before))
    return sorted(ends)


def _with_seams(text: str) -> str:
    places = (place for place, _, outside, _ in _stars(text) if outside.isascii() and outside.isalnum())
    return replaced(text, (((place, place), _SEAM) for place in places))


def _with_firm_marks(text: str) -> str:
    """Write a letter as an entity where it would undo an emphasis, as in `**「a」**は`."""
    text = _AT_A_MARK.sub("", text)
    firm = ((place, opens) for place, opens, out, inner in _stars(text) if out.isalnum() and not inner.isalnum())
    letters = {place - 1 if opens else place for place, opens in firm}
    return _with_seams(replaced(text, (((at, at + 1), _escaped(text[at])) for at in sorted(letters))))


class InlineText:
    """The lines of a paragraph, a heading, a cell or a title. `gaps` are what the file has between them."""

    def __init__(self, lines: Sequence[str], gaps: Sequence[str], page: PageSyntax, place: str) -> None:
        self._page, self._place, self._codes = page, place, Codes()
        self._link_ends: dict[str, str] = {}
        self.has_unknown_part = False
        pieces, self._breaks = [lines[0]], deque[str]()
        for line, gap in zip(lines[1:], gaps, strict=True):
            is_hard = gap.startswith("  ") or pieces[-1].endswith("\\")
            self._breaks += [gap] if is_hard else []
            pieces += "\n" if is_hard else " ", line
        self.markdown = "".join(pieces)
        # Underscores don't work beside a letter, as in Japanese or in a compound. Stars mean the same.
        text = "".join(self._coded(self.markdown))
        used = (
            {text[start:end] for start, end in _emphases(text)}
            if "_" in text and not _MIXED.search(text)
            else set()
        )
        self._underscores = {mark.replace("_", "*"): mark for mark in used if "_" in mark}
        self.text = _with_seams(_with_marks(text, {mark: stars for stars, mark in self._underscores.items()}))

    def _with_breaks(self, part: str) -> str:
        return re.sub("\n", lambda _: self._breaks.popleft(), part)

    def _code(self, part: str, is_optional: bool = False) -> str:
        if not is_optional and "\n" not in part and protected_spans(part) == [(0, len(part))]:
            return part
        return self._codes.standalone(self._with_breaks(part), element="esc" if is_optional else "x")

    def _link_end(self, found: re.Match[str], words: str) -> str | None:
        """Return a link's end with its address alone. `[name]` gets one, so that its words can be translated."""
        markup, name = found[0], " ".join((found["name"] or words).split())
        if found["address"] is not None:
            label = f"]({_TITLED.sub('', found['address']).strip()})"
        elif found["name"] or name.upper() in self._page.references:
            markup, label = f"]{found['space'] or ''}[{name}]{found['attributes'] or ''}", f"][{name.lower()}]"
        elif found["name"] is not None or found["attributes"]:  # Pandoc's span, or a name from another page.
            label = "]" if found["attributes"] else f"][{name.lower()}]"
            markup = markup if found["attributes"] else f"][{name}]"
        else:
            return None
        if protected_parts(f"[a{label}") != ["[", label] or self._link_ends.get(label, markup) != markup:
            label = f"]({'-'.join(re.findall('[A-Za-z]+', label[:60]))}-{zlib.crc32(markup.encode()):08x})"
        self._link_ends[label] = self._with_breaks(markup)
        return label

    def _is_spaced_link(self, words: str, name: str) -> bool:
        """Return whether `[words] [name]` is one link, as it may be for Python-Markdown."""
        return name.upper() in self._page.references and words.upper() not in self._page.references

    def _close_link(self, pieces: list[str], opening: int, label: str, has_usual_words: bool) -> None:
        before = pieces[opening - 1]
        if not has_usual_words:  # Its brackets would pass for text.
            pieces[opening - 1] = before.removesuffix("!")
            start = "![" if before.endswith("!") else "["
            pieces[opening], label = self._codes.pair(start, self._link_ends[label], (f"{start}{label}", ""))
        elif before[-1:].isascii() and before[-1:].isalnum():
            pieces[opening] = _SEAM + "["
        pieces.append(label)

    def _coded(self, text: str) -> list[str]:
        pieces, done, closing, brackets = list[str](), 0, closers(text), list[tuple[int, int]]()
        while found := _PART.search(text, done):
            start, part = found.start(), found[0]
            pieces.append(text[done:start])
            done = found.end()
            kind = content_kind(part) if found["tag"] and start in closing else "prose"
            if kind != "prose" and (closer := _PART.match(text, closing[start])):
                self.has_unknown_part |= kind == "unknown"
                done = closer.end()
                pieces.append(self._code(text[start:done], is_optional=part.startswith("<kbd")))
            elif part.startswith(("<abbr ", "</abbr>")):  # A translator may add such a gloss, or leave it out.
                gloss = "</mrk>" if part == "</abbr>" else f'<mrk id="{zlib.crc32(part.encode()):08x}">'
                pieces.append(self._codes.standalone(self._with_breaks(part), gloss))
            elif found["url"]:
                pieces.append(part)
            elif found["mark"]:
                first, last = self._codes.pair(found["mark"], found["mark"])
                pieces += first, *self._coded(found["marked"]), last
            elif found["open"]:
                brackets.append((len(pieces), done))
                pieces.append(part)
            elif found["close"]:
                index, first_word = brackets.pop() if brackets else (0, 0)
                words = text[first_word : min(start, first_word + _LONGEST_LINK)]
                if found["space"] and not self._is_spaced_link(words, found["name"]):
                    found = _PART.match(text, start, start + 1) or found
                if first_word and (label := self._link_end(found, words)):
                    self._close_link(pieces, index, label, 0 < len(words) < _LONGEST_LINK)
                    done = found.end()
                else:
                    pieces.append("]")
                    done = start + 1
            else:
                pieces.append(self._code(part, is_optional=bool(found["escape"])))
        return [*pieces, text[done:]]

    def _shape(self, markdown: str) -> tuple[Counter[str], list[str]]:
        """Return how many of each kind of syntax a text has, and in their order the tags of a template's logic."""
        parts = list(_PART.finditer(markdown))
        kinds = Counter(token.type for token in self._page.inline_tokens(markdown))
        kinds.update(kind for part in parts for kind in ("maths", "tag", "word", "mark") if part[kind])
        for kind in ("text", "text_special", "softbreak", "hardbreak"):
            del kinds[kind]
        closed = {place for pair in closers(markdown).items() for place in pair}
        tags = (part for part in parts if part["tag"] and part[0].startswith("{"))
        return kinds, [tag[0] for tag in tags if tag.start() in closed or tag[0].startswith("{%")]

    def _pieces(self, translation: str, bare: str) -> Iterator[str]:
        """Yield a translation's prose with its signs escaped but for the `bare` ones, and its other parts."""

        def escape(sign: re.Match[str]) -> str:
            is_safe = (sign[0] == "|" and self._place != "cell") or (sign[0] == "#" and self._place != "heading")
            is_safe = is_safe or (sign[0] == ":" and not self._page.is_mdx and bool(bare))
            return sign[0] if is_safe or sign[0] in bare else _escaped(sign[0])

        known, done = set(map(tag_key, protected_parts(self.text))), 0
        for start, end in protected_spans(translation):
            if tag_key(part := translation[start:end]) in known or (bare and part[0] not in "<{"):
                yield _SIGNS.sub(escape, translation[done:start])
                is_address = part.startswith(("http", "www."))
                yield _apart(translation, start, end) if is_address else self._link_ends.get(part, part)
                done = end
        yield _SIGNS.sub(escape, translation[done:])

    def _as_paragraph(self, line: str) -> str:
        """Return a line whose first words don't start another block."""
        if not line or self._page.first_block(line) in ("paragraph_open", self._page.first_block(self.markdown)):
            return line
        if number := _NUMBERED.match(line):
            return f"{number[0]}\\{line[number.end() :]}"
        return line if _PART.match(line) and line[0] == ":" else _escaped(line[0]) + line[1:]

    def _spellings(self, translation: str) -> Iterator[str]:
        """Yield ways to write a translation, the plainest first."""
        # Some builders strike out what stands between two single tildes.
        bare = " " + "".join(
            set(_SIGNS.findall(prose_of(self.text))) - set("<|~" if translation.count("~") > 1 else "<|")
        )
        starred = "".join(self._pieces(translation, bare))
        if self._underscores and _SEAM not in translation:
            underscored = _with_marks(starred, self._underscores)
            if _emphases(underscored) == _emphases(starred):
                yield underscored
        yield starred
        for signs in (bare, ""):
            yield "".join(self._pieces(_with_firm_marks(translation), signs))

    def _written(self, spelling: str) -> str:
        return self._codes.render(_NAMED_AS_IT_READS.sub(r"[\1][]", _AT_A_MARK.sub("", spelling)), str)

    def encode(self, translation: str) -> str:
        """Return a translation as Markdown, on one line but for the hard breaks."""
        if not (translation := re.sub(r"\s*[\r\n]\s*", " ", translation).strip(" \t")):
            return ""
        # `[words][^1]` is a link for some builders, and with its name written out it is one for all.
        wanted = (
            self._shape(self.markdown),
            self._shape(self._written("".join(self._pieces(self.text, _EVERY_SIGN)))),
        )
        for written in map(self._written, self._spellings(_with_seams(translation))):
            pieces = re.split(r"(\r?\n[ \t>]*+)", written)
            for index in range(0 if self._place == "paragraph" else 2, len(pieces), 2):
                pieces[index] = self._as_paragraph(pieces[index])
            if self._shape("\n".join(pieces[::2])) in wanted:
                return "".join(pieces)
        raise BrokenCodesError
