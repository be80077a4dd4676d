"""The parts of a text that a translation must have unchanged: placeholders, tags, code, addresses."""

from collections import Counter
from itertools import count

import regex

_NO_HAN = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef"
_FLAGGED = "(?:a|audio|button|details|dialog|div|form|img|input|ol|option|script|select|td|textarea|video)"
"""HTML's elements whose attributes may have no values."""
_PROTECTED = regex.compile(
    rf"""(?x)
      (?P<tag>
          <(?!(?!{_FLAGGED}\s)[A-Za-z]+(?:\ [A-Za-z'-]+)+>)                # `<file name>` is text
          /?[A-Za-z][\w:.-]*(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*+)?/?> | </?\d+/?> | <!--.*?-->
      )
    | (?<![A-Za-z0-9])(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)
          (?:\([^\s()<>]*\)|[^\s()<>"“”„«»{_NO_HAN}])+(?<![.,;:!?'’\]])
    | (?<![\p{{Latin}}0-9._+-])[A-Za-z0-9][A-Za-z0-9._+-]*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+
    | [$%\#]?(?P<braces>\{{(?:[^{{}}]|(?&braces))*+\}})                   # {{count}}, {{ $x }}, {{{{ name }}}}
    | %[A-Za-z][A-Za-z0-9_]{{2,}}%
    | %% | %(?:\([\w.]+\)|\d+\$)?[-+\#0']?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:ll|hh|[lzh])?[A-Za-z@]
          (?<!\d%[a-z](?=[a-z]{{2}})) | %\d+                              # printf, but not `50%ige`
    | \$(?:[A-Za-z_][A-Za-z0-9_]*\$?|\d(?![\d.,]*\d))
    | &(?:\#\d|\#?[A-Za-z][A-Za-z0-9])[A-Za-z0-9]{{0,8}};
    | (?<![\w+/=-])(?=[\w+/=-]{{0,63}}\d)[A-Za-z0-9_+/=-]{{64,}}              # a hash or a key
    | (?P<ticks>`++)[^`]{{1,200}}(?P=ticks)
    | (?:[A-Za-z]:|\\)(?:\\[\w.$-]+)+(?<!\.) | \\[nrt]
    """
)
_CLOSING = regex.compile(r"</([^\s>]+)")
_OPENING = regex.compile(r"<([^\s/>!]+)")


def protected_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _PROTECTED.finditer(text)]


def protected_parts(text: str) -> list[str]:
    return [found[0] for found in _PROTECTED.finditer(text)]


def is_tag(part: str) -> bool:
    return part.startswith("<")


def tag_name(part: str) -> str:
    return found[1] if (found := _CLOSING.match(part) or _OPENING.match(part)) else part


def _unnumbered(parts: list[str]) -> list[str]:
    """printf fills these in turn, so their order matters."""
    return [part for part in parts if regex.fullmatch(r"%[^($%]*[A-Za-z@]", part)]


def is_unnumbered(text: str) -> bool:
    return bool(_unnumbered(protected_parts(text)))


def numbered_like(source: str, translation: str) -> str:
    """A translator may number printf's placeholders to move them. The source then gets their numbers too."""
    if not regex.search(r"%\d+\$", translation):
        return source
    numbers = count(1)
    return _PROTECTED.sub(
        lambda own: f"%{next(numbers)}${own[0][1:]}" if _unnumbered([own[0]]) else own[0], source
    )


def _crossed(parts: list[str]) -> bool:
    open_: list[str] = []
    closed = {found[1] for part in parts if (found := _CLOSING.match(part))}
    for part in parts:
        if found := _CLOSING.match(part):
            if not open_ or open_.pop() != found[1]:
                return True
        elif (found := _OPENING.match(part)) and found[1] in closed and not part.endswith("/>"):
            open_.append(found[1])
    return False


def placeholder_damage(source: str, translation: str) -> tuple[list[str], list[str], list[str]]:
    """The source's protected parts that the translation lacks, those it adds, and those in a wrong order."""
    wanted, found = protected_parts(source), protected_parts(translation)
    lost, added = (
        list((Counter(wanted) - Counter(found)).elements()),
        list((Counter(found) - Counter(wanted)).elements()),
    )
    if lost or added:
        return lost, added, []
    misplaced = _unnumbered(wanted) if _unnumbered(wanted) != _unnumbered(found) else []
    return [], [], misplaced + (list(filter(is_tag, wanted)) if _crossed(found) and not _crossed(wanted) else [])
