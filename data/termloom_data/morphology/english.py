"""English, which inflects only the last word of a term."""

from collections.abc import Container

from termloom_data.morphology.plain import ACRONYM_PLURAL, Morphology

_SINGULAR_ENDINGS = {"ies": "y", "s": "", "es": ""}


class English(Morphology):
    def guess_lemmas(self, word: str) -> list[str]:
        # The dictionary lacks the plurals of new words.
        return super().guess_lemmas(word) + ([word[:-1].lower()] if word.endswith("s") else [])

    def _listed_forms(self, lemma: str) -> list[str]:
        return [lemma]

    def _inflected_words(self, length: int) -> int:
        return 1

    def _base_form(self, word: str, verb: bool, known: Container[str]) -> str:
        if word.endswith(("ss", "ics", "news", "https")) or (word.endswith("ing") and not verb):
            return word  # `encoding` and `setting` are nouns, and not forms of verbs.
        base = self.lemma(word).lower()
        irregular = not verb and not word.endswith(("s", "ed"))
        if base[:2] != word[:2] or (
            irregular and self.frequencies.get(word, 0) > 2 * self.frequencies.get(base, 0)
        ):
            return word  # Nobody looks for `better` under `good`, or `media` under `medium`.
        if base != word and base in known:
            return base
        if len(word) > 3 and word.endswith("s") and (base != word or not word.endswith(("us", "is"))):
            # The dictionary lacks new words, so the singulars that the corpus has decide first.
            singulars = (
                word.removesuffix(end) + new for end, new in _SINGULAR_ENDINGS.items() if word.endswith(end)
            )
            return next((singular for singular in singulars if singular in known), base)
        return word  # `unrecognized` is no form of a verb that the corpus has.

    def base_key(self, term: str, verb: bool = False, known: Container[str] = ()) -> str:
        before, _, last = ACRONYM_PLURAL.sub("", term).lower().rpartition(" ")
        head, hyphen, last = last.rpartition("-")
        if not (before or head) or last.endswith("s"):
            last = self._base_form(last, verb and not head, known)
        return f"{before} {head}{hyphen}{last}".lstrip()

    def is_participle(self, word: str) -> bool:
        return word.endswith(("ed", "ing"))

    def _cite(self, phrase: str, adjective: bool) -> str | None:
        if ACRONYM_PLURAL.search(phrase):
            return phrase[:-1]
        last = phrase.replace("-", " ").rpartition(" ")[2]
        if adjective or not last.endswith("s") or last.endswith("ics"):
            return phrase
        base = self.lemma(last).lower()
        if last.endswith("ies") and base.endswith("y"):
            return f"{phrase[:-3]}y"
        return phrase[: len(phrase) - len(last) + len(base)] if last.lower().startswith(base) else None

    def _is_name(self, word: str) -> bool:
        return self.lemma(word) == word[:-1].lower()  # A plural before another word, as in `Windows setup`.


ENGLISH = English("en", endings="s es ies d ed ied ing")
