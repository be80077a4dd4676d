"""Termhood: how much a phrase is a term of the corpus's domain. This score ranks the glossary."""

import logging
import math
from collections import defaultdict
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
    """Scores terms, from the term counts of a whole corpus and its number of words."""

    def __init__(self, counts: TermCounts, words: int, language: str, other_language: str) -> None:
        # With one script, an everyday word that stays as it is may be a loan, and no name.
        self._same_script = in_latin(language) == in_latin(other_language)
        self._words, self._frequencies = max(words, 1), morphology_of(language).frequencies
        if not self._frequencies:
            log.warning("No word frequencies are known for %s, so everyday words may rank high.", language)
        wanted = counts.wanted["key"].to_list()
        needed = {word for key in wanted for word in key.split(" ")}
        self._key_of = counts.word_keys("term", needed)
        keys = {self._key_of.get(word, word) for word in needed}
        self._counts = counts.shares({*wanted, *keys})
        forms = counts.word_keys("key", keys)
        bases = set(forms.values())
        self._general: dict[str, float] = defaultdict(float)
        for spelling, key in (
            {key: key for key in sorted(bases)} | counts.word_keys("term", {*forms, *bases})
        ).items():
            self._general[key] += self._frequency(spelling)
        self._seen_in_longer = counts.seen_in_longer_terms()

    def _frequency(self, word: str) -> float:
        """Return the word's share of general text. A hyphenated word is far rarer than its rarest part."""
        parts = [self._frequencies.get(part, 0.0) for part in WORDS.findall(word.casefold())]
        return min(parts, default=0.0) / (30 if len(parts) > 1 else 1)

    def _word_counts(self, word: str) -> Mapping[str, float]:
        return self._counts.get(self._key_of.get(word, word)) or {"seen": 1, "verb": 0, "adjective": 0}

    def _specificity(self, word: str) -> float:
        """Return by how many powers of ten the corpus has the word more often than general text does."""
        general = max(self._general[self._key_of.get(word, word)], _RAREST)
        return min(max(math.log10(self._word_counts(word)["seen"] / self._words / general), 0), _MOST_SPECIAL)

    def _phrase_weight(self, words: Sequence[str], seen: int) -> float:
        """Return a weight that is high if the words are specific, occur together, and have no loose modifier."""
        special = [self._specificity(word) for word in words]
        counted = [self._word_counts(word)["seen"] for word in words]
        bond = seen / min(counted) * (min(counted) / max(counted)) ** 0.25
        weight = (sum(special) / len(special) + max(special)) / 2 * 0.8 + 0.5 + min(bond, 0.4) * 2
        for word, specificity in zip(words[:-1], special, strict=False):
            counts = self._word_counts(word)
            loose = 1 - min(seen / counts["seen"] * 2, 1)
            weight *= 1 - loose * (
                0.7 * counts["verb"] + 0.7 * counts["adjective"] * max(1 - specificity / 4, 0.5)
            )
        return weight * 0.9 ** (len(words) - 2)

    def _clause_weight(self, words: Sequence[str], opening: float, translation: str) -> float:
        """Return a weight that is low if the first or last word is a verb elsewhere in the corpus.

        Taggers take `Reload page` and `encoding needs` for nouns.
        """
        first, last = self._word_counts(words[0])["verb"], self._word_counts(words[-1])["verb"]
        command = opening > 0.9 and first > 0.1
        with_object = words[0].endswith("ing") and _WORD_BY_WORD.search(translation)
        return (0.5 if command else 1 - 0.5 * first if with_object else 1) * (1 - 0.6 * last * (last > 0.6))

    def _description_weight(self, words: Sequence[str], seen: int, translation: str) -> float:
        """Return a weight that is low for a common modifier and a noun, which are translated word by word."""
        if self._same_script and " " not in translation:
            return 1.3
        weight = 0.6 if translation.count(" ") >= len(words) + (not self._same_script) else 1
        for word in words[:-1]:
            counts, frequency = self._word_counts(word), self._frequency(word)
            doubt = 0.4 if frequency > _EVERYDAY_MODIFIER else 0
            if frequency > _COMMON_MODIFIER and _WORD_BY_WORD.search(translation):
                doubt = max(doubt + 0.1, 3.5 / (seen + 5))
            weight *= 1 - (counts["verb"] + counts["adjective"]) * doubt
        return weight

    def _name_weight(self, sighting: Sighting) -> float:
        """Return a weight that is low for a phrase with a name: `gzip module` is no term. `HTTP header` may be."""
        kept = WORDS.findall(regex.sub(r"\p{Han}", " ", sighting.translation.lower()))
        names = [
            word
            for word in WORDS.findall(sighting.term)
            if word.lower() in kept
            and (
                not self._same_script
                or word[1:] != word[1:].lower()
                or self._frequency(word) < _RAREST
                or (sighting.term_cased and word.istitle())
            )
        ]
        return min((_WITH_ACRONYM if name.isupper() else _WITH_NAME for name in names), default=1)

    def score(self, key: str, tallies: Sequence[Tally], read: int) -> float:
        """Return a term's score, from the tallies of the `read` sightings that were sampled.

        It is the product of the term's frequency, how much rarer it is in general text, how complete it is, and
        how sure its best sense is.
        """
        counts, words, best = self._counts[key], key.split(" "), tallies[0]
        if len(words) > 1:
            translation = best.seen[0][0].translation
            weight = self._phrase_weight(words, counts["seen"]) * self._clause_weight(
                words, counts["opening"], translation
            )
            weight *= self._description_weight(words, counts["seen"], translation)
            weight *= min(0.3 + 1.4 * counts["free"], 1)
            weight *= sum(self._name_weight(sighting) for sighting, _ in best.seen[:20]) / len(best.seen[:20])
        else:
            special, no_noun = self._specificity(key), counts["verb"] + counts["adjective"]
            # A verb or an adjective must be more special than a noun to be a term.
            weight = (
                (0.1 + special)
                * min(0.5 + special / 3, 1)
                * (1 - no_noun * (1 - _NOT_A_NOUN * special / _MOST_SPECIAL))
            )
            weight *= 1 - 0.4 * counts["name"]  # A place's name is rare in general text, and yet no term.
        # `interpreter lock` is a fragment if it mostly stands in `global interpreter lock`.
        weight *= min(1, 0.2 + 2.5 * (1 - min(self._seen_in_longer[key] / counts["seen"], 1)))
        copies = sum(is_copy(sighting) for evidence in tallies for sighting, _ in evidence.seen) / read
        sure = sum(sighting.weight for sighting, _ in best.seen) / (read + 1)
        weight *= _COPIED if is_copy(best.seen[0][0]) else 1 - 0.5 * copies
        frequency = math.log1p(min(best.count, _FREQUENT)) ** 0.6 * best.count / (best.count + 1)
        return round(10 * frequency * weight * min(sure / _SURE, 1) ** 0.8, 3)
