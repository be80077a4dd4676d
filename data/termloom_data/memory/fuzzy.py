"""A fuzzy match as a model is shown it, after Bulté and Tezcan's neural fuzzy repair."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from termloom_data.memory.adapting import value_key
from termloom_data.memory.tokens import NUMBER, Token, tokenise
from termloom_data.text.tokens import continues_word

GAP = "\ufffc"
"""What stands in a shown translation for a value or a name that the new sentence doesn't have."""
_POSITION = regex.compile(r"(?<=^%)\d+\$")


class ShownMatch(NamedTuple):
    """A match's translation with the new sentence's values in it, and the words of its source that have gone."""

    translation: str
    unshared: str


def _key(token: Token) -> str:
    return _POSITION.sub("", value_key(token))


def show_match(sentence: str, masks: Sequence[str], source: str, target: str) -> ShownMatch:
    """Fit a match to a sentence, in which `masks` are the names of its masks.

    Each value of the translation becomes the sentence's value at that place, or else a `GAP`. So a model never
    sees a match's numbers and placeholders, and can't copy them.
    """
    names = regex.finditer(r"\L<masks>(?!\d)", sentence, masks=masks) if masks else ()
    new, old = tokenise(sentence, [name.span() for name in names]), tokenise(source)
    forms = ([token.form.casefold() for token in tokens] for tokens in (old, new))
    counterparts = {
        old[block.a + offset]: new[block.b + offset]
        for block in Indel.opcodes(*forms).as_matching_blocks()
        for offset in range(block.size)
    }
    values = defaultdict(list)
    for token in old:
        if token.is_value:
            values[_key(token)].append(counterparts.get(token))
    present = {token.form.casefold() for token in new}
    unshared = [token.text for token in old if token.is_word and token.form.casefold() not in present]
    translation, done = "", 0
    for token in tokenise(target):
        if token.is_value:
            counterpart = values[_key(token)].pop(0) if values[_key(token)] else None
            text = counterpart.text if counterpart else GAP
            if token.form == NUMBER and counterpart and _key(counterpart) == _key(token):
                continue  # It has the target language's separators already.
        elif token.text in unshared and not token.text.isalpha():
            text = GAP
        else:
            continue
        translation += target[done : token.start]
        spaces = continues_word(translation[-1:]), continues_word(target[token.end : token.end + 1])
        translation, done = translation + " " * spaces[0] + text + " " * spaces[1], token.end
    words = (word for word in unshared if not any(map(str.isdigit, word)))
    return ShownMatch(" ".join((translation + target[done:]).split()), " ".join(words))
