"""The morphology of languages that write a compound as one word."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from termloom_data.morphology.english import ENGLISH
from termloom_data.morphology.plain import SHORTEST_WORD, Morphology
from termloom_data.text.spans import Span
from termloom_data.text.tokens import tokens_of

_LINKING_LETTERS = ("", "s", "n", "es", "en", "e")
_SURELY_A_PART = 7
"""So many letters beside a term are taken for a word, even if no dictionary has them."""
_CLAUSE_END = regex.compile(r"\s*(?:$|[^\w\s-]|(?:und|oder|en|of)\b)")


@dataclass(frozen=True, eq=False)
class Compounding(Morphology):
    particles: str = ""
    """The prefixes that a verb may leave at the end of its clause, parted by spaces."""

    def _is_part(self, text: str) -> bool:
        """Return whether the text can be the rest of a compound. `Artikel` is no compound of `Art`."""
        links = _LINKING_LETTERS
        bare = {text.removeprefix(first).removesuffix(last) for first in links for last in links}
        known = any(len(word) >= SHORTEST_WORD and self.lemmas(word) for word in bare)
        borrowed = len(text) > SHORTEST_WORD and not known and bool(ENGLISH.lemmas(text))
        return known or borrowed or len(text) >= _SURELY_A_PART or text.isdecimal()

    def find_in_word(self, word: str, listed: str, prefixed: bool, suffixed: bool) -> Span | None:
        if len(listed) < SHORTEST_WORD or len(word) < len(listed) + 2:
            return None
        folded, wanted = word.lower(), listed.lower()
        for start in range(len(word) - SHORTEST_WORD + 1 if prefixed else 1):
            if folded[start : start + 1] != wanted[0] or (start and not self._is_part(word[:start])):
                continue
            end = start + len(wanted)
            if folded.startswith(wanted, start) and suffixed and word[end:] and self._is_part(word[end:]):
                return start, end
            if start and listed.casefold() in self.headwords(listed[0] + word[start + 1 :]):
                return start, len(word)
        return None

    def find_split_verb(self, text: str, verb: str) -> Iterator[Span]:
        for particle in filter(verb.startswith, self.particles.split()):
            base = verb.removeprefix(particle)
            if self.known_lemma(base) == base:
                words = tokens_of(text)
                places = [start for start, end, word in words if word == particle and _CLAUSE_END.match(text, end)]
                for start, end, word in words:
                    if places and start < places[-1] and base.casefold() in self.headwords(word):
                        yield start, end
