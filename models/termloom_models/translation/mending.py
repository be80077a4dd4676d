"""Small repairs to a network's output."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import regex

from termloom_data.protected import damage, is_tag, protected_spans
from termloom_data.terms.inflections import is_known
from termloom_models.vocabulary import UNKNOWN

_WORD = regex.compile(rf"[\p{{L}}{UNKNOWN}]+")
_LATIN = "".join(filter(str.isalpha, map(chr, range(0xC0, 0x180)))) + "ȘșȚț"
_HARD_SPACE = regex.compile(r"(?<=(\w+))([\xa0\u202f\u2009])(?=(\w+))")


@lru_cache(maxsize=10_000)
def _guessed(word: str, letters: str, language: str) -> str:
    """With the letter that makes the longest start of it a word of the dictionary."""
    for length in range(len(word), word.index(UNKNOWN) + 1, -1):
        for letter in letters:
            if is_known(word[:length].replace(UNKNOWN, letter), language):
                return word.replace(UNKNOWN, letter)
    return word


def fill_unknown(output: str, seen: str, lacks: Callable[[str], set[str]], language: str) -> str:
    """An untuned T5 writes `?ffnen`. The letter comes from the words in `seen`, or else from the dictionary."""

    def filled(found: regex.Match[str]) -> str:
        if UNKNOWN not in found[0] or found[0] == UNKNOWN:
            return found[0]
        pattern = regex.compile(found[0].replace(UNKNOWN, r"\p{L}"))
        twin = next(filter(pattern.fullmatch, _WORD.findall(seen)), None)
        return twin or _guessed(found[0], "".join(sorted(lacks(_LATIN))), language)

    return _WORD.sub(filled, output) if UNKNOWN in output else output


def restore_typography(source: str, output: str) -> str:
    """A tokenizer makes three dots of an ellipsis, and a plain space of a hard one."""
    if "…" in source and "..." not in source:
        output = output.replace("...", "…")
    for before, space, after in _HARD_SPACE.findall(source):
        output = output.replace(f"{before} {after}", before + space + after)
    return output


def _replace(text: str, spans: Sequence[tuple[int, int]], parts: Sequence[str]) -> str:
    for (start, end), part in reversed(list(zip(spans, parts, strict=True))):
        gap = not part and text[:start][-1:] in " " and text[end : end + 1] == " "
        text = text[:start] + part + text[end + gap :]
    return text


def mend_placeholders(source: str, output: str) -> str:
    """The last resort: those that the source lacks go, a lost one is appended, and a wrong order is put right."""
    lost, added, _ = damage(source, output)
    extra: list[tuple[int, int]] = []
    for span in reversed(protected_spans(output)):
        if (part := output[slice(*span)]) in added:
            added.remove(part)
            extra.insert(0, span)
    output = " ".join([_replace(output, extra, [""] * len(extra)).strip(), *lost]).strip()
    misplaced = damage(source, output)[2]
    for kind in (True, False):
        parts = [part for part in misplaced if is_tag(part) == kind]
        output = _replace(output, [own for own in protected_spans(output) if output[slice(*own)] in parts], parts)
    return output
