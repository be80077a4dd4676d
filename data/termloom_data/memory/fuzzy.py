"""A fuzzy match as a model is shown it, after Bulté and Tezcan's neural fuzzy repair."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from termloom_data.memory.adapting import value_key
from termloom_data.memory.tokens import NUMBER, Token, tokenise
from termloom_data.text.spans import Span
from termloom_data.text.tokens import continues_word

GAP = "\ufffc"
"""What stands in a shown translation for a value or a name that the new sentence doesn't have."""
_NUMBERED_MASK = regex.compile(r"N\d++")
_POSITION = regex.compile(r"(?<=^%)\d+\$")


class ShownMatch(NamedTuple):
    """A match's translation with the new sentence's values in it, and the words of its source that have gone."""

    translation: str
    unshared: str


def _key(token: Token) -> str:
    return _POSITION.sub("", value_key(token))


def _mask_pattern(name: str) -> str:
    """A sample value is not found inside a longer number or name."""
    if name[0].isdigit():
        return rf"(?<![\dA-Za-z]|\d[.,/]){regex.escape(name)}(?![.,/]\d)"
    return rf"(?<![A-Za-z]){name}(?![a-z])" if name.istitle() else regex.escape(name)


def mask_spans(text: str, masks: Sequence[str]) -> list[Span]:
    """Return the places of the masks with these names."""
    # One pattern finds all that are numbered. Trying thousands of names at each place would be slow.
    names = set(masks)
    patterns = [
        *(_mask_pattern(name) for name in masks if not _NUMBERED_MASK.fullmatch(name)),
        _NUMBERED_MASK.pattern,
    ]
    found = regex.finditer(rf"(?:{'|'.join(patterns)})(?!\d)", text) if names else ()
    return [match.span() for match in found if match[0] in names]


def show_match(sentence: str, masks: Sequence[str], source: str, target: str) -> ShownMatch:
    """Fit a match to a sentence, in which `masks` are the names of its masks.

    Each value of the translation becomes the sentence's value at that place, or else a `GAP`. So a model never
    sees a match's numbers and placeholders, and can't copy them.
    """
    new, old = tokenise(sentence, mask_spans(sentence, masks)), tokenise(source)
    forms = ([token.form.casefold() for token in tokens] for tokens in (old, new))
    counterparts = {
        old[block.a + offset]: new[block.b + offset]
        for block in Indel.opcodes(*forms).as_matching_blocks()
        for offset in range(block.size)
    }
    values = defaultdict[str, deque[Token | None]](deque)
    for token in old:
        if token.is_value:
            values[_key(token)].append(counterparts.get(token))
    present = {token.form.casefold() for token in new}
    unshared = [token.text for token in old if token.is_word and token.form.casefold() not in present]
    translation, done, gone = "", 0, set(unshared)
    for token in tokenise(target):
        if token.is_value:
            counterpart = values[_key(token)].popleft() if values[_key(token)] else None
            text = counterpart.text if counterpart else GAP
            if token.form == NUMBER and counterpart and _key(counterpart) == _key(token):
                continue  # It has the target language's separators already.
        elif token.text in gone and not token.text.isalpha():
            text = GAP
        else:
            continue
        translation += target[done : token.start]
        spaces = continues_word(translation[-1:]), continues_word(target[token.end : token.end + 1])
        translation += (" " if spaces[0] else "") + text + (" " if spaces[1] else "")
        done = token.end
    words = (word for word in unshared if not any(map(str.isdigit, word)))
    return ShownMatch(" ".join((translation + target[done:]).split()), " ".join(words))
