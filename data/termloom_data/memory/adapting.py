"""Adapting a translation to a sentence that differs from its source in values, spacing or final punctuation."""

import re
from collections import defaultdict
from collections.abc import Sequence

from termloom_data.memory.tokens import NUMBER, Token, tokenise
from termloom_data.morphology import morphology_of
from termloom_data.text.damage import placeholder_damage
from termloom_data.text.normalisation import one_line
from termloom_data.text.placeholders import is_unnumbered
from termloom_data.text.plurals import plural_rule
from termloom_data.text.spans import replaced

_FINAL_MARKS = ".:…!?。：！？"
_SEPARATORS = re.compile(r"\D")


def _final_marks(text: str) -> str:
    """Return the marks that end a text. Those that are a part of a placeholder don't count."""
    tokens = tokenise(text)
    body = _without_final_marks(tokens)
    return "".join(token.text for token in tokens[len(body) :])


def _without_final_marks(tokens: Sequence[Token]) -> Sequence[Token]:
    end = len(tokens)
    while end > 1 and tokens[end - 1].form in _FINAL_MARKS:
        end -= 1
    return tokens[:end]


def skeleton(tokens: Sequence[Token]) -> str:
    """Return what two sentences share if a translation of one may be adapted to the other."""
    return " ".join(token.form for token in _without_final_marks(tokens))


def value_key(token: Token) -> str:
    """Return what a value shares with its counterpart in a translation. A number may have other separators."""
    return _SEPARATORS.sub("", token.text) if token.form == NUMBER else token.text


def _plural_category(number: str, language: str) -> str:
    return plural_rule(language)(int(number[-9:])) if number.isdecimal() else "other"


def _written_like(new: str, old: str, translated: str, language: str) -> str | None:
    """Return a new number with the separators that the translator gave the old one, or None if that is unsafe.

    The words around it would have to change if the number takes another plural.
    """
    before, after = _SEPARATORS.findall(old), _SEPARATORS.findall(translated)
    separators = dict(zip(before, after, strict=True)) if len(before) == len(after) else {}
    if set(_SEPARATORS.findall(new)) - separators.keys() or len(before) != len(after):
        return None
    if _plural_category(new, language) != _plural_category(old, language):
        return None
    return _SEPARATORS.sub(lambda separator: separators[separator[0]], new)


def _with_new_values(sentence: str, source: str, target: str, language: str) -> str | None:
    """Put the sentence's values into the target, or return None if it is unclear which stands for which."""
    old_values, new_values = ([token for token in tokenise(text) if token.is_value] for text in (source, sentence))
    changes, places = defaultdict(list), defaultdict(list)
    for old, new in zip(old_values, new_values, strict=True):
        changes[value_key(old)].append((old.text, new.text))
    for token in tokenise(target):
        places[value_key(token) if token.is_value else None].append(token)
    replacements = {}
    for key, pairs in changes.items():
        if all(old == new for old, new in pairs):
            continue
        # printf fills its placeholders in turn. Any other value that is repeated may have changed places.
        in_order = len(set(pairs)) == 1 or is_unnumbered(key)
        if not in_order or len(places[key]) != len(pairs):
            return None
        for place, (old_text, new_text) in zip(places[key], pairs, strict=True):
            written = _written_like(new_text, old_text, place.text, language) if place.form == NUMBER else new_text
            if written is None:
                return None
            replacements[place.start, place.end] = written
    target = replaced(target, sorted(replacements.items()))
    return None if replacements and any(placeholder_damage(sentence, target)) else target


def adapt(sentence: str, source: str, target: str, language: str) -> str | None:
    """Return the target as a translation of the sentence, which has the source's `skeleton`.

    Return None where that can't be done safely. `language` is the target's.
    """
    if sentence == source:
        return target
    if "\n" in sentence.strip() and sentence.strip().count("\n") != source.strip().count("\n"):
        return None
    target = target if "\n" in sentence.strip() else one_line(target.strip())
    if (adapted := _with_new_values(sentence, source, target.strip(), language)) is None:
        return None
    if (marks := _final_marks(sentence)) != (old_marks := _final_marks(source)):
        written = _final_marks(adapted)
        if written == "." and not old_marks and not marks.startswith("."):
            written = ""  # The dot of an abbreviation stays.
        body = adapted.rstrip(f"{written} \xa0\u202f") if written else adapted
        if (ended := morphology_of(language).with_final_marks(body, marks, old_marks)) is None:
            return None
        adapted = ended
    return sentence[: len(sentence) - len(sentence.lstrip())] + adapted + sentence[len(sentence.rstrip()) :]
