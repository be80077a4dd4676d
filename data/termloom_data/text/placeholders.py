"""The parts of a text that a translation must have unchanged: placeholders, tags, code, addresses."""

from collections import Counter
from itertools import count

import regex

from termloom_data.text.spans import Span

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef"
_ELEMENTS_WITH_FLAGS = (
    "(?:a|audio|button|details|dialog|div|form|img|input|ol|option|script|select|td|textarea|video)"
)
"""HTML's elements whose attributes may have no values."""
_PROTECTED = regex.compile(
    rf"""(?x)
      (?P<tag>
          <(?!(?!{_ELEMENTS_WITH_FLAGS}\s)[A-Za-z]+(?:\ [A-Za-z'-]+)+>)                # `<file name>` is text
          /?[A-Za-z][\w:.-]*(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*+)?/?> | </?\d+/?> | <!--.*?-->
      )
    | (?<![A-Za-z0-9])(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)
          (?:\([^\s()<>]*\)|[^\s()<>"“”„«»{_UNSPACED_SCRIPTS}])+(?<![.,;:!?'’\]])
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


def protected_spans(text: str) -> list[Span]:
    """Return the places of the text's placeholders, tags, code and addresses."""
    return [match.span() for match in _PROTECTED.finditer(text)]


def protected_parts(text: str) -> list[str]:
    return [match[0] for match in _PROTECTED.finditer(text)]


def is_tag(part: str) -> bool:
    return part.startswith("<")


def tag_name(part: str) -> str:
    """Return the name of an opening or a closing tag. Any other part is returned as it is."""
    return match[1] if (match := _CLOSING.match(part) or _OPENING.match(part)) else part


def _unnumbered(parts: list[str]) -> list[str]:
    """Return printf's placeholders that have no number. It fills them in turn, so their order matters."""
    return [part for part in parts if regex.fullmatch(r"%[^($%]*[A-Za-z@]", part)]


def is_unnumbered(text: str) -> bool:
    """Return whether the text has a placeholder such as `%s`, which must keep its place in the order."""
    return bool(_unnumbered(protected_parts(text)))


def numbered_like(source: str, translation: str) -> str:
    """Return the source with its printf placeholders numbered, if the translator has numbered them."""
    if not regex.search(r"%\d+\$", translation):
        return source
    numbers = count(1)
    return _PROTECTED.sub(
        lambda part: f"%{next(numbers)}${part[0][1:]}" if _unnumbered([part[0]]) else part[0], source
    )


def _badly_nested(parts: list[str]) -> bool:
    open_tags: list[str] = []
    closed = {match[1] for part in parts if (match := _CLOSING.match(part))}
    for part in parts:
        if match := _CLOSING.match(part):
            if not open_tags or open_tags.pop() != match[1]:
                return True
        elif (match := _OPENING.match(part)) and match[1] in closed and not part.endswith("/>"):
            open_tags.append(match[1])
    return False


def placeholder_damage(source: str, translation: str) -> tuple[list[str], list[str], list[str]]:
    """Return the protected parts that the translation has lost, has added, and has in a wrong order."""
    wanted, written = protected_parts(source), protected_parts(translation)
    lost, added = Counter(wanted) - Counter(written), Counter(written) - Counter(wanted)
    if lost or added:
        return list(lost.elements()), list(added.elements()), []
    misplaced = _unnumbered(wanted) if _unnumbered(wanted) != _unnumbered(written) else []
    tags = list(filter(is_tag, wanted)) if _badly_nested(written) and not _badly_nested(wanted) else []
    return [], [], misplaced + tags
