"""Comparing the protected parts of a translation with those of its source."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import regex

from termloom_data.text.markup import is_tag, is_usage_name, pair_up, parse_tag, tag_key
from termloom_data.text.placeholders import is_unnumbered, protected_parts, protected_spans
from termloom_data.text.spans import replaced

_PRICE_OR_PERCENTAGE = regex.compile(r"\$\d|%\d+")
_AMOUNT = regex.compile(r"(?<![\d$%])(\d++)(?=(\s?[%％])?)")
_LOCALISED = regex.compile(
    r"&\#?\w+; | [\w.+-]+@example\.(?:com|org|net) | `(?:\p{Lu}\p{Ll}+(?:[\ -]\p{L}+){2,}|[^\x00-\x7f]+)`",
    regex.VERBOSE,
)
"""A character's entity, an address that is an example, and a control's label in backticks."""

_NAMED_ARGUMENT = regex.compile(r"%\d+\$.*|%L?\d+|%\(.*|[%$]?\{+ ?(?:=[:`]|[\w$]).*|\$\w+\$")
_PHRASE = regex.compile(r"<(?!!--)[\w-]*[^\x00-\x2c\x2e-\x7f][\w-]* [^<>=]*[^<>=/]>")
"""Words in angle brackets, the first of which has an accent or a hyphen. They are no tag."""
_ADDRESS = regex.compile(r"\w+://|www\.|[\w.+-]+@")
_EXAMPLE = regex.compile(r"[/@.]example\.(?:com|org|net)\b")
_SUFFIX = regex.compile(r"['’-]\p{L}{1,10}|[^\x00-\x7f]+")
_MOST_COMPARED = 1000


class Damage(NamedTuple):
    """The protected parts that a translation has lost, has added, and has in a wrong order."""

    lost: list[str]
    added: list[str]
    misplaced: list[str]


def numbered_like(source: str, other_side: str) -> str:
    """Return a text with its printf placeholders numbered, if the other side has numbered them."""
    if "$" not in other_side or not regex.search(r"%\d+\$", other_side):
        return source
    unnumbered = [
        start
        for start, end in protected_spans(source)
        if is_unnumbered(source[start:end]) and source[start] == "%"
    ]
    return replaced(source, (((start, start + 1), f"%{number}$") for number, start in enumerate(unnumbered, 1)))


@lru_cache(maxsize=16)
def _amounts(text: str) -> frozenset[str]:
    """Return each number of the text as the price `$5`, and also as `%5` if it is a percentage."""
    numbers = _AMOUNT.findall(text)
    return frozenset(sign + number for number, percent in numbers for sign in ("$%" if percent else "$"))


def is_amount(part: str, other_side: str) -> bool:
    """Return whether `$5` or Turkish `%50` is a price or a percentage, which the other side has in its style."""
    return bool(_PRICE_OR_PERCENTAGE.fullmatch(part)) and part in _amounts(other_side)


def _may_change(part: str, closed: set[str]) -> bool:
    """Return whether a translator may rightly change a part, such as a name in a usage line or an entity."""
    return is_usage_name(part, closed) or bool(_LOCALISED.fullmatch(part)) or (part[0] == "{" and "|" in part)


def _without_backticks(text: str, other_side: str) -> str:
    """Return the text with the code bare that the other side has in quotes, or bare."""
    if "`" not in text:
        return text
    code = {(start, end): text[start:end] for start, end in protected_spans(text) if text[start] == "`"}
    unmatched = set(code.values()).difference(protected_parts(other_side))
    bare = {part for part in unmatched if part not in other_side and part.strip("`") in other_side}
    return replaced(text, ((span, f" {part.strip('`')} ") for span, part in code.items() if part in bare))


def _compared(text: str, other_side: str, strict: bool) -> list[str]:
    parts = protected_parts(text if strict else _without_backticks(text, other_side))
    closed = {tag.name for tag in map(parse_tag, parts) if tag and not tag.opens}
    if not strict and "<" in text:
        parts = [p for part in parts for p in (protected_parts(part[1:-1]) if _PHRASE.fullmatch(part) else [part])]
    if not strict:  # In `No. #{$count}` the sign is text.
        parts = [part.removeprefix("#") if regex.match(r"#\{[$\d]", part) else part for part in parts]
    return [part for part in parts if strict or not _may_change(part, closed)]


def _surplus(parts: list[str], others: list[str], other_side: str) -> list[str]:
    remaining, surplus = Counter(map(tag_key, others)), []
    for part in parts:
        remaining[key := tag_key(part)] -= 1
        if remaining[key] < 0 and not is_amount(part, other_side):
            surplus.append(part)
    return surplus


def _is_same_address(wanted: str, written: str) -> bool:
    """Return whether an address has only gained a suffix, as in Turkish or Korean, or is another example."""
    if not _ADDRESS.match(wanted) or not _ADDRESS.match(written):
        return False
    suffix = written.removeprefix(wanted)
    is_same = wanted.rstrip("/") == written.rstrip("/")
    return bool(is_same or _EXAMPLE.search(wanted) or (suffix != written and _SUFFIX.fullmatch(suffix)))


def _real_faults(lost: list[str], added: list[str], source: str, translation: str) -> tuple[list[str], list[str]]:
    """Leave out an argument that is only named more or less often, and an address that is the same."""
    on_both_sides = set(protected_parts(source)).intersection(protected_parts(translation))
    repeatable = set(filter(_NAMED_ARGUMENT.fullmatch, on_both_sides))
    lost, added = ([part for part in parts if part not in repeatable] for parts in (lost, added))
    if len(lost) * len(added) > _MOST_COMPARED:
        return lost, added
    examples = list(filter(_EXAMPLE.search, protected_parts(source)))
    return (
        [part for part in lost if not any(_is_same_address(part, other) for other in added)],
        [
            part
            for part in added
            if not any(_is_same_address(other, part) for other in lost)
            and not ("@" in part and any("@" in example for example in examples))
        ],
    )


def placeholder_damage(source: str, translation: str, strict: bool = True) -> Damage:
    """Compare the two sides. Unless `strict`, what a translator may rightly change is left out."""
    if not protected_spans(source) and not protected_spans(translation):
        return Damage([], [], [])
    wanted, written = _compared(source, translation, strict), _compared(translation, source, strict)
    lost, added = _surplus(wanted, written, translation), _surplus(written, wanted, source)
    if not strict and (lost or added):
        lost, added = _real_faults(lost, added, source, translation)
    if lost or added:
        return Damage(lost, added, [])
    in_turn, as_written = (
        [part for part in parts if part[0] == "%" and is_unnumbered(part)] for parts in (wanted, written)
    )
    crossed = any(map(is_tag, wanted)) and pair_up(translation)[1] and not pair_up(source)[1]
    return Damage(
        [], [], (in_turn if in_turn != as_written else []) + (list(filter(is_tag, wanted)) if crossed else [])
    )
