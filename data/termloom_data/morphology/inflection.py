"""Parts of speech, genders, and putting a term into a sentence, for a language that we know no rules of."""

# ruff: noqa: B019  A language's object lives as long as the process, so its methods may be cached.
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from os.path import commonprefix

import regex

from termloom_data.morphology.dictionary import DictionaryMorphology
from termloom_data.morphology.features import (
    ADJECTIVE,
    ADVERB,
    GENDER_OF_FEATURE,
    NOUN,
    PART_OF_SPEECH_OF_TAG,
    VERB,
)
from termloom_data.morphology.rewriting import LIKELY, MISFIT, UNSURE, Draft, ListedTerm, Rewrite
from termloom_data.tagging.tagger import Features, tagger_of
from termloom_data.text.spans import Span, occurrences

_MOST_TAGGED_FORMS = 60
_WORD_BEFORE, _GOES_ON = regex.compile(r"(?r)\b(\p{L}+) $"), regex.compile(r"[\w-]")
_SURE_GENDER, _LIKELY_GENDER = 0.7, 0.55
_AGREEING_TAGS = ("ADJ", "DET")
_REFLEXIVE_VERB = regex.compile(r"(?i)^(?:se |s['’]|[sz]ich )|^\w\w+[aeií]r(?:s[ei]|-se)\b")


@dataclass(frozen=True, eq=False)
class Inflection(DictionaryMorphology):
    """The part of `Morphology` that tells what a term is, and gives it the form that a sentence needs."""

    infinitives: str = ""
    """The endings of infinitives, parted by spaces."""
    verb_last: bool = False
    """Whether a listed phrase ends with its verb."""
    head_first: bool = False
    """Whether a noun stands before its modifiers."""
    asks_tagger: bool = True
    """Whether a sentence is tagged before a term is put into it. A rich dictionary needs no help."""
    negations: str = ""
    """The words that negate the one after them."""
    has_gender: bool = True
    shows_number: bool = False
    """Whether `is_plural` can tell a plural."""
    gender_signs: Mapping[str, str] = field(default_factory=dict)
    """For each gender, the determiners that only a singular noun of that gender has."""

    # What a word is

    def tags(self, words: Sequence[str]) -> list[str]:
        """Return the words' universal tags as the dictionary gives them, for text that no pipeline tags."""
        return [""] * len(words)

    def is_infinitive(self, word: str) -> bool:
        return word.endswith(tuple(self.infinitives.split())) and self.known_lemma(word) == word

    def parts_of_speech(self, word: str) -> frozenset[str]:
        """Return what the word can be in some sentence. It is empty where the dictionary can't tell."""
        if not self.infinitives or not (lemma := self.known_lemma(word.lower())):
            return frozenset()
        return frozenset([VERB] if self.is_infinitive(lemma) else [NOUN, ADJECTIVE])

    def _listed_parts_of_speech(self, word: str) -> frozenset[str]:
        """Return what a word can be that stands alone in a glossary, where a verb is mostly an infinitive."""
        possible = self.parts_of_speech(word)
        return possible if self.is_infinitive(word.lower()) else possible - {VERB} or possible

    @lru_cache(maxsize=100_000)
    def term_parts_of_speech(self, term: str) -> frozenset[str]:
        """Return what a listed word or phrase can be. It is empty if that is not known."""
        words = term.split()
        if len(words) < 2:
            return self._listed_parts_of_speech(term)
        if self._listed_parts_of_speech(words[-1 if self.verb_last else 0]) == {VERB}:
            return frozenset([VERB])
        return frozenset([NOUN]) & self._listed_parts_of_speech(self.head_of(term))

    def is_adjective(self, term: str) -> bool:
        """Return whether a listed term is an adjective, and no noun."""
        possible = self.term_parts_of_speech(term)
        return ADJECTIVE in possible and NOUN not in possible

    def head_of(self, phrase: str) -> str:
        """Return the noun that gives a phrase its gender and number."""
        return phrase.split()[0 if self.head_first else -1]

    def is_plural(self, phrase: str) -> bool:
        """Return whether a noun phrase can only be a plural."""
        return False

    def gender(self, phrase: str) -> str:
        """Return the gender of a listed noun phrase. It is empty if none is known."""
        return self._tagged_gender(self.head_of(phrase)) if self.has_gender else ""

    def gender_shown(self, phrase: str, sentences: Iterable[str]) -> str:
        """Return the gender that a team's sentences give a listed noun phrase. It is empty if they show none."""
        before = Counter(
            word[1].lower()
            for text in (sentences if self.gender_signs else ())
            for start, end in occurrences(text, phrase)
            if not _GOES_ON.match(text, end) and (word := _WORD_BEFORE.match(text, 0, start))
        )
        votes = Counter(
            {name: sum(before[word] for word in signs.split()) for name, signs in self.gender_signs.items()}
        )
        clear = [name for name, count in votes.items() if count >= max(2, _SURE_GENDER * votes.total())]
        return clear[0] if clear else ""

    @lru_cache(maxsize=100_000)
    def _tagged_gender(self, noun: str) -> str:
        tagger, chances = tagger_of(self.code), Counter[str]()
        # The tagger goes much by the article, so it is asked with each gender's.
        phrases = [[signs.split()[0], noun] for signs in self.gender_signs.values()] or [[noun]]
        tagged = tagger.chances(phrases) if tagger and not noun.isupper() else []
        for features, chance in (tag for words in tagged for tag in words[-1]):
            if gender := GENDER_OF_FEATURE.get(features.get("Gender", "")):
                chances[gender] += round(chance * (1000 if features["POS"] == "NOUN" else 100))
        return next((name for name, count in chances.items() if count > _LIKELY_GENDER * chances.total()), "")

    # Putting a term into a sentence

    def put_term(self, text: str, span: Span, term: ListedTerm) -> Rewrite:
        """Return the sentence with the term in the place of the span, in the right form, and with all that agrees.

        The span holds another word for the same thing, or the term itself in a form that may be wrong.
        """
        draft = Draft(text, span, term, self.code if self.asks_tagger else "", self.tags)
        if all(map(str.isupper, written := draft.words[draft.first : draft.last + 1])):
            draft.in_capitals |= len("".join(written)) > 4 and bool(self.known_lemma(draft.old.split()[0].lower()))
        old = "" if draft.is_forced else self._part_of_speech_in(draft)
        listed = self.term_parts_of_speech(term.text)
        # An entry's `pos` may be its source's alone, as in `read`, a verb, for the noun `lecture`.
        is_no_verb = term.pos == VERB and listed and VERB not in listed and " " not in term.text
        possible = {term.pos} if term.pos and not is_no_verb else listed or {old or NOUN}
        if NOUN in possible and ADJECTIVE in possible:
            tagged = old or PART_OF_SPEECH_OF_TAG.get(draft.tag(draft.first))
            adjective = self.is_adjective(term.text) or (tagged == ADJECTIVE and self.may_be_adjective(term.text))
            possible = {*possible} - {NOUN if adjective else ADJECTIVE}
        pos = old if old in possible else min(possible, key=[NOUN, ADJECTIVE, VERB, ADVERB].index)
        if pos != NOUN and draft.is_in_a_compound and not draft.is_forced:
            draft.doubt(MISFIT)
        if old and old != pos and NOUN in (old, pos):
            if (converted := self._converted(draft, old, pos)) is not None:
                return converted
            governed = old == NOUN and draft.tag(draft.first - 1) in ("DET", "ADP")
            draft.doubt(MISFIT if VERB in (old, pos) or governed else UNSURE)
        if not draft.is_forced:
            if draft.replaces_grammar or (pos == ADJECTIVE and not draft.has_room_for_an_adjective(old)):
                draft.doubt(MISFIT)
            if self._negates_twice(draft) or (pos == VERB and self._involves_a_reflexive(draft)):
                draft.doubt(UNSURE)
        return self._put_noun(draft) if pos == NOUN else self._put_word(draft, pos)

    def clashes(self, text: str, span: Span, term: ListedTerm) -> bool:
        """Return whether the words around a noun surely don't agree with it. The span has a form of the term."""
        return False

    def _involves_a_reflexive(self, draft: Draft) -> bool:
        """Return whether the term or the verb that it replaces is reflexive. Its pronoun would have to change."""
        return bool(_REFLEXIVE_VERB.search(draft.term.text))

    def _negates_twice(self, draft: Draft) -> bool:
        """Return whether the term brings a negation that the sentence has already, as in `pas non valable`."""
        negations = self.negations.split()
        before = (draft.word(draft.first - step) for step in (1, 2))
        is_negated = draft.word(draft.first) not in negations and any(word in negations for word in before)
        return is_negated and draft.term.text.lower().split()[0] in negations

    def _part_of_speech_in(self, draft: Draft) -> str:
        """Return what the span's word is in its sentence, by the dictionary and then by the tagger."""
        index = draft.last if self.verb_last else draft.first
        if draft.old != draft.text[draft.places[draft.first].start : draft.places[draft.last].end]:
            return (
                NOUN
                if draft.text[draft.span[1] : draft.span[1] + 1].isalpha() or draft.words[index][0].isupper()
                else ""
            )
        possible, tagged = (
            self.parts_of_speech(draft.words[index]),
            PART_OF_SPEECH_OF_TAG.get(draft.tag(index), ""),
        )
        if draft.first != draft.last and possible != {VERB}:
            return NOUN * (tagged == NOUN)
        may_be_plural = self.is_plural(draft.words[index]) or self.is_infinitive(draft.word(index))
        if draft.term.plural and NOUN in possible and may_be_plural:
            return NOUN  # The source has a plural, and `Typen` only looks like a verb.
        if self.is_infinitive(draft.word(index)) and self._listed_parts_of_speech(draft.word(index)) == {VERB}:
            return VERB if not self.verb_last or tagged != NOUN or not draft.first else NOUN
        if len(possible) == 1 and (NOUN in possible or tagged != NOUN):
            return next(iter(possible))
        if not tagged and possible == {VERB, ADJECTIVE} and draft.term.pos == NOUN:
            return ADJECTIVE  # A participle.
        return tagged if tagged in possible or (possible and tagged != ADVERB) else ""

    def may_be_adjective(self, term: str) -> bool:
        return ADJECTIVE in self.term_parts_of_speech(term)

    def _converted(self, draft: Draft, old: str, new: str) -> Rewrite | None:
        """Return the sentence rebuilt around a term of another part of speech, if the language has a safe way."""
        return None

    def _put_noun(self, draft: Draft) -> Rewrite:
        words = draft.term.text.split(" ")
        index, head = (0, draft.first) if self.head_first else (-1, draft.last)
        words[index] = self._closest_form(draft, head, words[index])
        beside = (draft.before(draft.first), draft.after(draft.last))
        if self.has_gender and any(
            draft.tag(word) in (*_AGREEING_TAGS, "") for word in beside if draft.word(word)
        ):
            gender = draft.term.gender or self.gender(draft.term.text)
            same = gender and gender == GENDER_OF_FEATURE.get(draft.features(head).get("Gender", ""))
            draft.doubt(LIKELY if same else UNSURE)
        return draft.finish(" ".join(words))

    def _put_word(self, draft: Draft, pos: str) -> Rewrite:
        """Put in a verb, an adjective or an adverb, in the form of the word that it replaces."""
        words = draft.term.text.split(" ")
        index = 0 if pos == VERB and not self.verb_last else -1
        words[index] = self._closest_form(draft, draft.last if index else draft.first, words[index])
        return draft.finish(" ".join(words))

    def _ending(self, word: str) -> str:
        """Return the end of a word, spelled so that endings which mean the same are equal."""
        return word

    @lru_cache(maxsize=10_000)
    def _tagged_forms(self, before: str, lemma: str) -> dict[str, Features]:
        """Return the lemma's commonest forms, each with the features that it gets after a word."""
        forms, tagger = self.paradigm(lemma), tagger_of(self.code)
        tagged = tagger.chances([[*before.split(), form] for form in forms[:_MOST_TAGGED_FORMS]]) if tagger else []
        untagged: dict[str, Features] = {form: {} for form in forms}
        return untagged | {form: words[-1][0][0] for form, words in zip(forms, tagged, strict=False)}

    def _closest_form(self, draft: Draft, index: int, listed: str) -> str:
        """Return the form of the listed word that is most like a word of the draft, in its ending and its tags."""
        old = draft.word(index)
        lemma = self.lemma(old).lower()
        if old in (lemma, listed.lower()):
            return listed
        if not listed.islower() or len(self.paradigm(listed)) == 1:
            draft.doubt(UNSURE)
            return listed
        ending = self._ending(old)[::-1]
        size = len(old) - len(commonprefix([old, lemma]))  # noqa: RUF071  These are no paths.
        wanted = {name: value for name, value in draft.features(index).items() if name != "Mood"}.items()

        def likeness(form: str, features: Features) -> float:
            shared = min(len(commonprefix([ending, self._ending(form)[::-1]])), size + 1)  # noqa: RUF071
            growth = abs((len(form) - len(listed)) - (len(old) - len(lemma)))
            commonness = math.log10(self.frequency(form) + 1e-9)
            same = dict(wanted & features.items())
            return 1.5 * shared + len(same) + 2 * ("Case" in same) - 0.3 * growth + commonness

        forms = self._tagged_forms(draft.word(index - 1), listed)
        best = max(forms, key=lambda form: likeness(form, forms[form]))
        fits = self._ending(best)[::-1].startswith(ending[: max(size - 1, 1)]) or (
            wanted and wanted <= forms[best].items()
        )
        draft.doubt(LIKELY if fits else UNSURE)
        return best
