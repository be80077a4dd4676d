"""The cited form of a German phrase, which takes compounds and genders."""

from collections import Counter, defaultdict
from functools import lru_cache

import polars as pl
import regex

from termloom_data.morphology.forms import inflection, lemma
from termloom_data.morphology.frequencies import everyday
from termloom_data.morphology.stems import stem

_DECLINED = regex.compile(r"(\p{L}{3,}?)e[mnrs]?")
_ARTICLES = {
    "er": "den|einen|diesen|keinen|jeden|ihren",
    "e": "eine|einer|zur",
    "es": "das|dieses|jedes|ins",
}
"""An adjective's ending with no article, and the articles that show that gender before a base form."""
_FEMININE = ("ung", "ion", "heit", "keit", "ei", "ät", "ur", "ik", "nz", "schaft")
_AFTER_A_HEAD = ("der", "des", "eines", "einer", "für", "von", "im", "in", "zu", "zur", "zum", "mit", "gegen")
_SHORTEST_PART = 3


def _tails(word: str) -> list[str]:
    """The word, and then what may be the last part of it as a compound."""
    return [word[at:].capitalize() for at in (0, *range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1))]


@lru_cache(maxsize=100_000)
def _singular(noun: str) -> str | None:
    """None where the dictionary's lemma is another word, as `Datum` is for `Daten`."""
    from simplemma import is_known

    last = noun.rpartition("-")[2]
    if not last.istitle():
        return noun.removesuffix("s") if last[:-1].isupper() else noun
    tail = next((tail for tail in _tails(last) if len(tail) > _SHORTEST_PART and is_known(tail, "de")), last)
    base = lemma(tail, "de")
    # `Speichern` is a verb made a noun, and no plural of `Speicher`.
    if not base[0].isupper() or (tail.endswith(("ern", "eln")) and lemma(tail.lower(), "de") == tail.lower()):
        return noun
    if base.casefold() == tail.casefold():
        return noun  # The dictionary has the old spelling, such as `Prozeß`.
    if not tail.startswith(base) and stem(tail, "de") != stem(base, "de"):
        return None
    return noun[: -len(tail)] + (base if len(tail) == len(last) else base.lower())


def _undeclined(word: str) -> str:
    found, known = _DECLINED.fullmatch(word), everyday("de")
    declined = word.endswith("e") or lemma(word, "de") != word or word not in known
    return (
        found[1] if found and declined and sum(found[1] + end in known for end in ("", "en", "es")) > 1 else word
    )


class German:
    """Learns each noun's gender from the articles that the corpus puts before it."""

    def __init__(self, texts: pl.Series) -> None:
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for ending, articles in _ARTICLES.items():
            phrases = texts.str.extract_all(rf"\b(?i:{articles}) (?:\p{{Ll}}+en? )*\p{{Lu}}[\w-]+").explode()
            for noun, count in phrases.str.extract(r"(\w+)$").drop_nulls().value_counts().iter_rows():
                votes[noun][ending] += count
        self._endings = {noun: max(sorted(own), key=own.__getitem__) for noun, own in votes.items()}

    def _known(self, noun: str) -> str | None:
        last = noun.rpartition("-")[2]
        return next((self._endings[tail] for tail in (last, *_tails(last)) if tail in self._endings), None)

    def cited(self, text: str, adjective: bool) -> str | None:
        *before, head = text.split(" ")
        if adjective and (before or head.islower() or _undeclined(head.lower()) != head.lower()):
            return " ".join([*before, _undeclined(head.lower()) if head.istitle() or head.islower() else head])
        if head.islower() and not before:
            base = lemma(head, "de").lower()
            return _undeclined(head) if head.endswith("ende") or (base == head and head[-1] == "e") else base
        if head.islower():
            return text
        if before[:1] == ["nicht"] and before[1:]:
            return (rest := self.cited(text.removeprefix("nicht "), False)) and f"nicht {rest}"
        if before[1:] and before[0].istitle() and before[1] in _AFTER_A_HEAD:
            first = before[0].endswith(("s", "ern")) and _singular(before[0])
            return " ".join([first or before[0], *before[1:], head])
        stems = [_DECLINED.fullmatch(word) for word in before]
        adjectives = [own[1].lower() for own in stems if own and (own[0].islower() or self._is_adjective(own[1]))]
        if len(adjectives) < len(before):
            return None if inflection(text, "de") else text
        noun = _singular(head)
        # `Spalte` is no plural of `Spalt`, unless the corpus shows the one and not the other as a singular.
        if noun and head == f"{noun}e" and (self._known(head) or self._known(noun) in (None, "e")):
            noun = head if self._known(head) else None
        if noun is None or not before:
            return noun
        if ending := self._known(noun) or ("e" if noun.endswith((*_FEMININE, "e")) else None):
            return " ".join([*(word + ending for word in adjectives), noun])
        return " ".join([*(regex.sub("e[mn]$", "e", word) for word in before), noun]) if noun == head else None

    @staticmethod
    def _is_adjective(word: str) -> bool:
        return sum(word.lower() + ending in everyday("de") for ending in ("e", "en", "er", "es", "em")) >= 4
