"""One way of putting a sentence to the network, and how good each answer is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import regex

from termloom_data.glossary.term import Term
from termloom_data.matching.compliance import Compliance, check_compliance, respell
from termloom_data.matching.index import Demand
from termloom_data.morphology import morphology_of
from termloom_data.text.placeholders import is_unnumbered, placeholder_damage, protected_spans
from termloom_data.text.spans import overlaps
from termloom_data.text.tokens import words_of
from termloom_models.methods.method import Prompt
from termloom_models.methods.placing import Place, substitute
from termloom_models.model import Model
from termloom_models.translation.mending import restore_typography
from termloom_models.vocab.masking import MaskedText, unspellable
from termloom_models.vocab.vocabulary import UNKNOWN

_LONGEST_RAW = 30
"""Characters of a placeholder that our own networks are first left to copy themselves."""
_A_SENTENCE, _COPIED_SHARE = 4, 0.7
_AFTER_DIGITS = ("", ")", ").", "),", ".", ",", ":", "-")
"""A vocabulary may have one subword for a digit and such a mark."""
_STUTTER = regex.compile(r"(?i)\b(\p{L}{4,})[ -]\1")


class Sentence(NamedTuple):
    text: str
    demands: Sequence[Demand]

    def terms(self, indices: Collection[int]) -> list[Term]:
        return [own.term for at, own in enumerate(self.demands) if at in indices and own.term.target]


class Candidate(NamedTuple):
    text: str
    compliance: Compliance
    damaged: int
    """Placeholders that are lost or added."""
    reordered: bool
    """Whether placeholders that must keep their order have lost it."""
    blemishes: int
    """Unknown characters, and long words written twice over."""
    garbled: bool
    """Whether it is mostly the source's own words, or has run into a loop."""


def _is_copy(output: str, source: str) -> bool:
    """Names and numbers have capitals or digits, and are rightly copied."""
    words = [word for word in regex.findall(r"\w+", source) if word.islower() and word.isalpha()]
    kept = set(words_of(output))
    return len(words) >= _A_SENTENCE and sum(word in kept for word in words) > _COPIED_SHARE * len(words)


def _lowered(text: str, language: str) -> str | None:
    """A sentence that is all in capitals, in lower case. None for any other, and for a row of acronyms."""
    kept = {at for span in protected_spans(text) for at in range(*span)}
    words = "".join(" " if at in kept else own for at, own in enumerate(text))
    common = (
        [own for own in words_of(words) if morphology_of(language).is_everyday(own)] if words.isupper() else []
    )
    if len(common) < max(len(words_of(words)) / 2, 2):
        return None
    lowered = "".join(own if at in kept or not at else own.lower() for at, own in enumerate(text))
    return lowered if len(lowered) == len(text) else None


def _capitalised(text: str, source: str, demands: Sequence[Demand]) -> str:
    """A term in lower case may have come to open the sentence."""
    first = text.partition(" ")[0]
    fixed = tuple(own.term.target for own in demands if own.verbatim)
    if source[0].isupper() and first.isalpha() and first.islower() and not text.startswith(fixed):
        return text[0].upper() + text[1:]
    return text


@dataclass(frozen=True)
class Attempt:
    model: Model
    sentence: Sentence
    shield: MaskedText
    in_capitals: bool = False
    """The network reads such a sentence in lower case, and its answer is put into capitals."""

    @classmethod
    def of(
        cls,
        model: Model,
        sentence: Sentence,
        given: Collection[int],
        written: Collection[int] = (),
        covered: Collection[int] = (),
        all_stand_ins: bool = False,
    ) -> Self:
        """Of the demands, by index, the network is told of those `given`.

        Those `written` have their translation in their place in the source, and those `covered` a stand-in for it.
        """
        text, demands, lacks = sentence.text, sentence.demands, model.cannot_copy
        if lowered := _lowered(text, model.card.languages.source):
            text, all_stand_ins = lowered, True
            demands = [
                own._replace(term=own.term._replace(source=text[slice(*own.span)])) if own.span else own
                for own in demands
            ]

        def at_risk(text: str) -> list[tuple[int, int]]:
            least = 0 if all_stand_ins or model.needs_masking else _LONGEST_RAW
            spans = [(start, end) for start, end in protected_spans(text) if end - start > least]
            return [*spans, *unspellable(text, lacks)]

        risky = at_risk(text)
        placed = {at: Place(*own.span, own.term) for at, own in enumerate(demands) if own.span and own.term.target}
        covered = {at for at, own in placed.items() if at in covered or (at in given and overlaps(own[:2], risky))}
        hidden = [own for at, own in placed.items() if at in covered or at in written]
        shown = sorted({*given, *covered, *(placed.keys() & written)})
        text, terms = substitute(text, hidden, [demands[at].term for at in shown])
        spans = {
            at: (own.start or 0, (own.start or 0) + len(own.source)) for at, own in zip(shown, terms, strict=True)
        }
        # An untuned model may well copy a word with an unknown letter, and inflect it too.
        open_ = [spans[at] for at in placed if at in written and at not in covered]
        cover = [own for own in at_risk(text) if not overlaps(own, open_)] + [spans[at] for at in covered]
        told = [own for at, own in zip(shown, terms, strict=True) if at not in covered and own.target]
        return cls(model, sentence, MaskedText.over(text, cover, lacks, told), bool(lowered))

    def prompt(self, vdba: bool = False) -> Prompt:
        shield, terms = self.shield, list(self.shield.terms)
        if not self.model.needs_masking:  # Our own networks have never seen one, but they can copy a term.
            terms += [Term(own.name, own.name, start=shield.text.index(own.name)) for own in shield.stand_ins]
        return self.model.prompt(shield.text, sorted(terms, key=lambda term: term.start or 0), vdba)

    def constrained(self, required: Sequence[Term], banned: Sequence[str]) -> Prompt:
        """The search must write these terms in some form, and every stand-in."""
        prompt, language = self.prompt(), self.model.card.languages.target
        forms = [morphology_of(language).phrase_forms(term.target) for term in required]
        forms += [tuple(own.name + mark for mark in _AFTER_DIGITS) for own in self.shield.stand_ins]
        for slot in prompt.slots:  # A template has written these already.
            if found := [own for own in forms if own[0] == slot]:
                forms.remove(found[0])
        return prompt._replace(
            required=tuple(own[0] for own in forms),
            forms=tuple(forms),
            banned=tuple(form for word in banned for form in morphology_of(language).phrase_forms(word)),
        )

    def _reordered(self, names: Sequence[str]) -> bool:
        """Two `%s` that have changed places can only be told by their stand-ins."""
        places = [names.index(own.name) for own in self.shield.stand_ins if is_unnumbered(own.text)]
        return places != sorted(places)

    def read(self, output: str) -> Candidate:
        (source, demands), language = self.sentence, self.model.card.languages.target
        output = self.model.mend_letters(output, source, (own.term for own in demands))
        output = output.upper() if self.in_capitals else output
        text = restore_typography(source, self.shield.restore(output.replace(UNKNOWN, "").strip()))
        text = _capitalised(text, source, demands) if demands else text
        loose = check_compliance(text, [own._replace(verbatim=False) for own in demands], language)
        spelled = respell(text, [met for met, own in zip(loose.met, demands, strict=True) if own.binding])
        compliance = (
            check_compliance(spelled, demands, language) if any(own.verbatim for own in demands) else loose
        )
        lost, added, misplaced = placeholder_damage(self.shield.restore(self.shield.text), spelled)
        names = self.shield.names_in(output)
        astray = sum(names.count(own.name) != 1 for own in self.shield.stand_ins)
        reordered = not astray and (bool(misplaced) or self._reordered(names))
        stutters = max(len(_STUTTER.findall(text)) - len(_STUTTER.findall(source)), 0)
        damaged = max(len(lost) + len(added), astray) + (not spelled)
        garbled = stutters > 1 or _is_copy(output, self.shield.text)
        return Candidate(spelled, compliance, damaged, reordered, output.count(UNKNOWN) + stutters, garbled)
