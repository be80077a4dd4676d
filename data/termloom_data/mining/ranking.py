"""How much a phrase is a term of the corpus's domain: the score that ranks the glossary."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import regex

from termloom_data.mining.counts import TermCounts
from termloom_data.mining.senses import Sighting, Tally, is_copy
from termloom_data.morphology import morphology_of
from termloom_data.morphology.plain import WORDS
from termloom_data.text.languages import in_latin

log = logging.getLogger("termloom")
_RAREST = 1e-6
"""A word that everyday text has less often, or not at all, counts as having this frequency."""
_MOST_SPECIAL = 2.2
_FREQUENT, _SURE = 200, 0.7
"""More pairs than this, or a greater share of them for the best sense, add nothing."""
_COMMON_MODIFIER, _EVERYDAY_MODIFIER = 3e-6, 5e-5
_WORD_BY_WORD = regex.compile("[ 的]")
_NOT_A_NOUN = 0.6
_WITH_NAME, _WITH_ACRONYM = 0.4, 0.7
_COPIED = 0.35
"""The weight of a term that is left untranslated: it is right, but tells a translator little."""


class Termhood:
    """From the census of a whole corpus, which has so many words."""

    def __init__(self, census: TermCounts, words: int, language: str, other_language: str) -> None:
        # With one script, an everyday word that stays as it is may be a loan, and no name.
        self._borrows = in_latin(language) == in_latin(other_language)
        self._words, self._everyday = max(words, 1), morphology_of(language).frequencies
        if not self._everyday:
            log.warning("No word frequencies are known for %s, so everyday words may rank high.", language)
        wanted = census.wanted["key"].to_list()
        needed = {word for key in wanted for word in key.split(" ")}
        self._key_of = census.words("term", needed)
        keys = {self._key_of.get(word, word) for word in needed}
        self._counts = census.counts({*wanted, *keys})
        forms = census.words("key", keys)
        bases = set(forms.values())
        self._general: dict[str, float] = defaultdict(float)
        for spelling, key in (
            {key: key for key in sorted(bases)} | census.words("term", {*forms, *bases})
        ).items():
            self._general[key] += self._frequency(spelling)
        self._inside = Counter(census.inside())

    def _frequency(self, word: str) -> float:
        """A hyphenated word is far rarer than its rarest part."""
        parts = [self._everyday.get(part, 0.0) for part in WORDS.findall(word.casefold())]
        return min(parts, default=0.0) / (30 if len(parts) > 1 else 1)

    def _word(self, word: str) -> Mapping[str, float]:
        return self._counts.get(self._key_of.get(word, word)) or {"seen": 1, "verb": 0, "adjective": 0}

    def _special(self, word: str) -> float:
        """By how many powers of ten the corpus has the word more often than general text does."""
        general = max(self._general[self._key_of.get(word, word)], _RAREST)
        return min(max(math.log10(self._word(word)["seen"] / self._words / general), 0), _MOST_SPECIAL)

    def _phrase(self, words: Sequence[str], seen: int) -> float:
        """A phrase's words are special, keep to each other, and are more than a loose modifier and a noun."""
        special = [self._special(word) for word in words]
        counted = [self._word(word)["seen"] for word in words]
        bond = seen / min(counted) * (min(counted) / max(counted)) ** 0.25
        weight = (sum(special) / len(special) + max(special)) / 2 * 0.8 + 0.5 + min(bond, 0.4) * 2
        for word, own in zip(words[:-1], special, strict=False):
            counts = self._word(word)
            loose = 1 - min(seen / counts["seen"] * 2, 1)
            weight *= 1 - loose * (0.7 * counts["verb"] + 0.7 * counts["adjective"] * max(1 - own / 4, 0.5))
        return weight * 0.9 ** (len(words) - 2)

    def _not_a_clause(self, words: Sequence[str], opening: float, translation: str) -> float:
        """Taggers take `Reload page` and `encoding needs` for nouns. The words' other places tell otherwise."""
        first, last = self._word(words[0])["verb"], self._word(words[-1])["verb"]
        command = opening > 0.9 and first > 0.1
        with_object = words[0].endswith("ing") and _WORD_BY_WORD.search(translation)
        return (0.5 if command else 1 - 0.5 * first if with_object else 1) * (1 - 0.6 * last * (last > 0.6))

    def _not_a_description(self, words: Sequence[str], seen: int, translation: str) -> float:
        """The other language has one word for many a term, and several for a common modifier and a noun."""
        if self._borrows and " " not in translation:
            return 1.3
        weight = 0.6 if translation.count(" ") >= len(words) + (not self._borrows) else 1
        for word in words[:-1]:
            counts, frequency = self._word(word), self._frequency(word)
            doubt = 0.4 if frequency > _EVERYDAY_MODIFIER else 0
            if frequency > _COMMON_MODIFIER and _WORD_BY_WORD.search(translation):
                doubt = max(doubt + 0.1, 3.5 / (seen + 5))
            weight *= 1 - (counts["verb"] + counts["adjective"]) * doubt
        return weight

    def _named(self, sighting: Sighting) -> float:
        """The weight for a name in a phrase: `gzip module` is no term, though `HTTP header` may be."""
        kept = WORDS.findall(regex.sub(r"\p{Han}", " ", sighting.translation.lower()))
        names = [
            word
            for word in WORDS.findall(sighting.term)
            if word.lower() in kept
            and (
                not self._borrows
                or word[1:] != word[1:].lower()
                or self._frequency(word) < _RAREST
                or (sighting.term_cased and word.istitle())
            )
        ]
        return min((_WITH_ACRONYM if name.isupper() else _WITH_NAME for name in names), default=1)

    def score(self, key: str, tallies: Sequence[Tally], read: int) -> float:
        """TF-IDF with general text for the documents, times how whole the term is and how sure its best sense.

        The tallies are of `read` sightings.
        """
        counts, words, best = self._counts[key], key.split(" "), tallies[0]
        if len(words) > 1:
            translation = best.seen[0][0].translation
            weight = self._phrase(words, counts["seen"]) * self._not_a_clause(
                words, counts["opening"], translation
            )
            weight *= self._not_a_description(words, counts["seen"], translation)
            weight *= min(0.3 + 1.4 * counts["free"], 1)
            weight *= sum(self._named(sighting) for sighting, _ in best.seen[:20]) / len(best.seen[:20])
        else:
            special, no_noun = self._special(key), counts["verb"] + counts["adjective"]
            # A verb or an adjective must be more special than a noun to be a term.
            weight = (
                (0.1 + special)
                * min(0.5 + special / 3, 1)
                * (1 - no_noun * (1 - _NOT_A_NOUN * special / _MOST_SPECIAL))
            )
            weight *= 1 - 0.4 * counts["name"]  # A place's name is rare in general text, and yet no term.
        # `interpreter lock` is a fragment if it mostly stands in `global interpreter lock`.
        weight *= min(1, 0.2 + 2.5 * (1 - min(self._inside[key] / counts["seen"], 1)))
        copies = sum(is_copy(sighting) for own in tallies for sighting, _ in own.seen) / read
        sure = sum(sighting.weight for sighting, _ in best.seen) / (read + 1)
        weight *= _COPIED if is_copy(best.seen[0][0]) else 1 - 0.5 * copies
        frequency = math.log1p(min(best.count, _FREQUENT)) ** 0.6 * best.count / (best.count + 1)
        return round(10 * frequency * weight * min(sure / _SURE, 1) ** 0.8, 3)
