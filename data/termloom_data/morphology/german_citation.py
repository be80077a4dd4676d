"""The cited form of a German phrase: a singular noun, after adjectives in the nominative of its gender."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

from termloom_data.morphology.plain import SHORTEST_WORD, Morphology

_DECLINED = regex.compile(r"(\p{L}{3,}?)e[mnrs]?")
_ARTICLES = {
    "er": "den|einen|diesen|keinen|jeden|ihren",
    "e": "eine|einer|zur",
    "es": "das|dieses|jedes|ins",
}
"""For each gender, an adjective's ending with no article, and the articles that show it before a base form."""
_FEMININE_ENDINGS = ("ung", "ion", "heit", "keit", "ei", "ät", "ur", "ik", "nz", "schaft", "e")
_AFTER_A_HEAD = ("der", "des", "eines", "einer", "für", "von", "im", "in", "zu", "zur", "zum", "mit", "gegen")


def _tails(word: str) -> list[str]:
    """Return the word, and then each end of it that may be the last part of a compound."""
    return [word[cut:].capitalize() for cut in (0, *range(SHORTEST_WORD, len(word) - SHORTEST_WORD + 1))]


class GermanCiter:
    """Learns each noun's gender from the articles that a corpus puts before it."""

    def __init__(self, german: Morphology, sentences: Iterable[str]) -> None:
        self._german = german
        text = "\n".join(sentences)
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for ending, articles in _ARTICLES.items():
            for noun in regex.findall(rf"\b(?i:{articles}) (?:\p{{Ll}}+en? )*(\p{{Lu}}[\w-]+)", text):
                votes[noun.rpartition("-")[2]][ending] += 1
        self._endings = {
            noun: max(sorted(counts), key=counts.__getitem__) for noun, counts in votes.items() if noun
        }

    def _adjective_ending(self, noun: str) -> str | None:
        """Return the ending of an adjective before the noun, if the corpus shows the noun's gender."""
        last = noun.rpartition("-")[2]
        return next((self._endings[tail] for tail in (last, *_tails(last)) if tail in self._endings), None)

    def _singular(self, noun: str) -> str | None:
        """Return the noun's singular, or None where its lemma is another word, as `Datum` is for `Daten`."""
        from simplemma import is_known

        german, last = self._german, noun.rpartition("-")[2]
        if not last.istitle():
            return noun.removesuffix("s") if last[:-1].isupper() else noun
        tail = next((tail for tail in _tails(last) if len(tail) > SHORTEST_WORD and is_known(tail, "de")), last)
        base = german.lemma(tail)
        # `Speichern` is a verb made a noun, and no plural of `Speicher`.
        if not base[0].isupper() or (tail.endswith(("ern", "eln")) and german.lemma(tail.lower()) == tail.lower()):
            return noun
        if base.casefold() == tail.casefold():
            return noun  # The dictionary has the old spelling, such as `Prozeß`.
        if not tail.startswith(base) and german.stem(tail) != german.stem(base):
            return None
        return noun[: -len(tail)] + (base if len(tail) == len(last) else base.lower())

    def _count_known(self, stem: str, endings: Iterable[str]) -> int:
        return sum(stem + ending in self._german.frequencies for ending in endings)

    def _undeclined(self, word: str) -> str:
        """Return an adjective without its ending, and any other word as it is."""
        parts = _DECLINED.fullmatch(word)
        declined = word.endswith("e") or self._german.lemma(word) != word or word not in self._german.frequencies
        return parts[1] if parts and declined and self._count_known(parts[1], ("", "en", "es")) > 1 else word

    def _adjective_stem(self, word: str) -> str | None:
        """Return the stem in lower case, if the word is a declined adjective."""
        parts = _DECLINED.fullmatch(word)
        if parts and (word.islower() or self._count_known(parts[1].lower(), ("e", "en", "er", "es", "em")) >= 4):
            return parts[1].lower()
        return None

    def cite(self, phrase: str, adjective: bool) -> str | None:
        """Return the phrase's cited form, or None if that is in doubt."""
        *before, head = phrase.split(" ")
        if adjective and (before or head.islower() or self._undeclined(head.lower()) != head.lower()):
            return " ".join(
                [*before, self._undeclined(head.lower()) if head.istitle() or head.islower() else head]
            )
        if head.islower() and not before:
            base = self._german.lemma(head).lower()
            return self._undeclined(head) if head.endswith("ende") or (base == head and head[-1] == "e") else base
        if head.islower():
            return phrase
        if before[:1] == ["nicht"] and before[1:]:
            rest = self.cite(phrase.removeprefix("nicht "), False)
            return rest and f"nicht {rest}"
        if before[1:] and before[0].istitle() and before[1] in _AFTER_A_HEAD:
            first = before[0].endswith(("s", "ern")) and self._singular(before[0])
            return " ".join([first or before[0], *before[1:], head])
        stems = list(filter(None, map(self._adjective_stem, before)))
        if len(stems) < len(before):
            return None if self._german.inflection(phrase) else phrase
        noun, head_ending = self._singular(head), self._adjective_ending(head)
        # `Spalte` is no plural of `Spalt`, unless the corpus shows the one and not the other as a singular.
        if noun and head == f"{noun}e" and (head_ending or self._adjective_ending(noun) in (None, "e")):
            noun = head if head_ending else None
        if noun is None or not before:
            return noun
        if ending := self._adjective_ending(noun) or ("e" if noun.endswith(_FEMININE_ENDINGS) else None):
            return " ".join([*(stem + ending for stem in stems), noun])
        return " ".join([*(regex.sub("e[mn]$", "e", word) for word in before), noun]) if noun == head else None
