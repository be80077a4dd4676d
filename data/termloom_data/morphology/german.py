"""German: nouns with capitals, compounds, verbs with particles, and adjectives that agree with their article."""

from collections.abc import Iterable, Iterator, Sequence

import regex

from termloom_data.morphology.compounding import Compounding
from termloom_data.morphology.german_citation import GermanCiter
from termloom_data.morphology.plain import SHORTEST_WORD, Citer, in_case_of
from termloom_data.text.spans import Span

_ADJECTIVE_ENDINGS = ("", "e", "en", "em", "er", "es")
_ARTICLE_AND_ADJECTIVE = regex.compile(r"(?r)\b(\p{L}+) (\p{Ll}+) $")
_NOUN_BEFORE = regex.compile(r"(?r)\b(?!Sie |Ihr\w* )\p{Lu}\w+ $")
_NOUN_AFTER = regex.compile(r" (?!Sie\b|Ihr)\p{Lu}|-\p{Ll}")


def _declensions(stems: str, cases: Sequence[Sequence[str]]) -> list[str]:
    """Return a group of determiners for each stem and each case's endings."""
    return [" ".join(stem + ending for ending in endings) for stem in stems.split() for endings in cases]


def _adjective_forms(article: str, adjective: str) -> list[str]:
    """Return the forms that a declined adjective may have after this article."""
    stem = regex.sub(r"e[mnrs]?$", "", adjective)
    if stem == adjective:
        return []
    if article.endswith("ein") or article in ("ihr", "unser"):
        return [f"{stem}er", f"{stem}es"]
    return [f"{stem}en"] if article.endswith(("n", "m")) else [f"{stem}e", f"{stem}en"]


def _as_compounds(text: str, start: int, end: int) -> Iterator[str]:
    """Yield the text with a noun joined to the noun beside it. A network writes a given noun apart."""
    if before := _NOUN_BEFORE.match(text, 0, start):
        yield f"{text[: start - 1]}-{text[start:]}"
        if before[0].istitle() and text[start:end].istitle():
            yield text[: start - 1] + text[start].lower() + text[start + 1 :]
    if _NOUN_AFTER.match(text, end):
        yield f"{text[:end]}-{text[end + 1].upper()}{text[end + 2 :]}"


class German(Compounding):
    def _dictionary_case(self, word: str) -> str:
        return word if word.islower() else word.capitalize()  # The capital tells a noun from a verb.

    def is_noun(self, word: str) -> bool:
        return word.istitle()

    def _split_compound(self, word: str) -> tuple[str, str] | None:
        """Split a noun that the dictionary lacks into its first parts and the longest known noun that ends it."""
        if word[:1].isupper() and not self.lemmas(word):
            for cut in range(SHORTEST_WORD, len(word) - SHORTEST_WORD):
                if word[cut:].islower() and (self.known_lemma(word[cut:].capitalize()) or "")[:1].isupper():
                    return word[:cut], word[cut:].capitalize()
        return None

    def _unknown_headwords(self, word: str) -> list[str]:
        parts = self._split_compound(word)
        compounds = [parts[0] + last for last in self.headwords(parts[1])] if parts else []
        return compounds + super()._unknown_headwords(word)

    def _word_inflection(self, word: str, last: bool) -> int:
        if not last and self.lemma(word).lower() != word.lower():
            return word.lower().endswith(("en", "em"))  # Before a noun, even a nominative adjective has an ending.
        return super()._word_inflection(word, last)

    def _verb_forms(self, verb: str) -> list[str]:
        """Return the participles, also declined, and the infinitive with `zu` after its particle."""
        stem = verb.removesuffix("n").removesuffix("e")
        bare = [verb, f"{stem}t", f"{stem}et"]
        participles = [
            *bare[1:],
            *(form[:cut] + "ge" + form[cut:] for form in bare for cut in range(len(stem) - 2)),
        ]
        guesses = [participle + ending for participle in participles for ending in _ADJECTIVE_ENDINGS]
        guesses += [verb[:cut] + "zu" + verb[cut:] for cut in range(2, len(stem) - 2)]
        return [guess for guess in guesses if self.known_lemma(guess) == verb]

    def _forms_of_lemmas(self, lemmas: Sequence[str]) -> list[str]:
        verb_forms = [form for lemma in lemmas if lemma.islower() for form in self._verb_forms(lemma)]
        return super()._forms_of_lemmas(lemmas) + verb_forms

    def forms(self, word: str) -> tuple[str, ...]:  # type: ignore[override]  # The base's is cached.
        if word.isalpha() and (parts := self._split_compound(word)):
            return tuple(parts[0] + form.lower() for form in self.forms(parts[1]))
        return super().forms(word)

    def find_in_word(self, word: str, listed: str, prefixed: bool, suffixed: bool) -> Span | None:
        # A verb with a prefix is another verb: `mitteilen` is no `teilen`.
        return super().find_in_word(word, listed, prefixed and not listed.islower(), suffixed)

    def citer(self, sentences: Iterable[str]) -> Citer:
        return GermanCiter(self, sentences).cite

    def true_case(self, phrase: str) -> str:
        first, space, rest = phrase.partition(" ")
        if not space:
            return super().true_case(phrase)
        return f"{first.lower()} {rest}" if self._has_stray_capital(first) else phrase

    def _with_other_articles(self, text: str, start: int) -> Iterator[str]:
        yield from super()._with_other_articles(text, start)
        if before := _ARTICLE_AND_ADJECTIVE.match(text, 0, start):
            for article in self._determiners_like(before[1]):
                for adjective in _adjective_forms(article, before[2]):
                    words = in_case_of(before[1], f"{article} {adjective}")
                    yield f"{text[: before.start()]}{words} {text[start:]}"

    def variants(self, text: str, span: Span, listed: str, inflect: bool, inflect_noun: bool) -> Iterator[str]:
        yield from super().variants(text, span, listed, inflect, inflect_noun)
        start, end = span
        has_article = any(self._with_other_articles(text, start))
        if text[start].isupper() and (not has_article or _NOUN_AFTER.match(text, end)):
            yield from _as_compounds(text, start, end)


GERMAN = German(
    "de",
    endings="e en em er es n s t et st te ten",
    plurals="s e n en es ern er",
    determiners=[
        *_declensions("ein kein ihr dein mein sein unser", [("", "e"), ("en", "e", ""), ("em", "er")]),
        *_declensions("dies jed welch", [("er", "e", "es"), ("en", "e", "es"), ("em", "er")]),
        *("der die das", "den die das", "dem der", "zum zur"),
    ],
    dotted_ordinals=True,
    particles="ab an auf aus bei bereit dar durch ein fest fort frei her herunter hinzu hoch mit nach um unter "
    "vor weg weiter wieder zu zurück zusammen",
)
