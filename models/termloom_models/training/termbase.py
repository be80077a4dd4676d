"""Terms as a termbase gives them: a few a sentence, in their base forms, and perhaps a part of a compound.

The model then has to inflect a term, as in Bergmanis and Pinnis's target lemma annotations.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from termloom_data.datasets.set_files import Example, read_set
from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.matching.renderings import renderings
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.spans import overlaps
from termloom_models.methods.placing import in_source, substitute
from termloom_models.training.supply import Shown, Supply

_COUNTS = (1, 1, 1, 2, 2, 3)
_MOST_WORDS = 3
_BASE_FORM_SHARE = 0.8
_HIDDEN_SHARE = 0.1
"""How often a term's translation stands in its place in the source, as it does when a line is decoded again."""
_ENDING = 3
"""Words that share this many last letters mostly share their gender and their inflection."""


def _base_form(phrase: str, opens_sentence: bool, language: str) -> str:
    *others, last = phrase.split(" ")
    if opens_sentence and not others and morphology_of(language).known_lemma(last.lower()) == last.lower():
        return last.lower()
    base = morphology_of(language).known_lemma(last) or last
    return " ".join([*others, base]) if base[0] == last[0] or last.islower() else phrase


def _shape(phrase: str) -> tuple[object, ...]:
    return phrase[0].isupper(), phrase.count(" "), phrase[-_ENDING:]


class Termbase(Supply):
    def __init__(self, sets: Path, languages: Languages, rows: range | None = None) -> None:
        super().__init__(sets)
        self.languages = languages
        proper, self.examples = (read_set(sets, "train", mode, rows) for mode in (2, 3))
        self.aligned = [
            [term for term in dict.fromkeys((*own.terms, *other.terms)) if term.source.count(" ") < _MOST_WORDS]
            for own, other in zip(proper, self.examples, strict=True)
        ]
        seen = Counter(
            (_base_form(term.source.lower(), False, languages.source), self._listed(term, example).target)
            for example, terms in zip(self.examples, self.aligned, strict=True)
            for term in terms
        )
        self.senses: dict[str, list[str]] = defaultdict(list)
        self.alike: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for (source, target), count in seen.most_common():
            self.alike[_shape(target)].append(target)
            if count > 1:
                self.senses[source].append(target)
        self.matcher = TermMatcher(self.senses, languages.source)

    def _listed(self, term: Term, example: Example) -> Term:
        opens = example.target.startswith(term.target)
        return term._replace(target=_base_form(term.target, opens, self.languages.target))

    def _looked_up(self, example: Example) -> list[Term]:
        """Pairs that other sentences show. They find the terms inside compounds, which alignment takes whole."""
        terms = []
        for start, end, source in self.matcher.find(example.source):
            shown = (own for own in self.senses[source] if renderings(example.target, own, self.languages.target))
            if target := next(shown, None):
                terms.append(Term(example.source[start:end], target, start=start))
        return terms

    def draw(self, index: int, draw: random.Random) -> list[Term]:
        example = self.examples[index]
        offered = self._looked_up(example) + [
            self._listed(term, example) if draw.random() < _BASE_FORM_SHARE else term
            for term in self.aligned[index]
        ]
        draw.shuffle(offered)
        chosen: dict[tuple[int, int], Term] = {}
        for term in offered:
            span = term.start or 0, (term.start or 0) + len(term.source)
            if not overlaps(span, list(chosen)):
                chosen[span] = term
        return [term for _, term in sorted(list(chosen.items())[: draw.choice(_COUNTS)])]

    def _swapped(self, target: str, term: Term, draw: random.Random) -> tuple[str, Term]:
        """With a word of the same ending in the term's place, inflected as the term was."""
        found, others = renderings(target, term.target, self.languages.target), self.alike[_shape(term.target)]
        if len(found) != 1 or found[0].apart or not others:
            return target, term
        start, end, _ = found[0]
        letters = zip(target[start:end].lower(), term.target.lower(), strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], letters)))
        if not shared or len(term.target) - shared > _ENDING:
            return target, term
        other = draw.choice(others)
        written = other[: len(other) - len(term.target) + shared] + target[start + shared : end]
        first = written[:1].upper() if target[start].isupper() else written[:1].lower()
        return target[:start] + first + written[1:] + target[end:], term._replace(target=other)

    def show(self, example: Example, terms: Sequence[Term], swap_share: float, draw: random.Random) -> Shown:
        target, shown = example.target, []
        for term in terms:
            if draw.random() < swap_share:
                target, term = self._swapped(target, term, draw)
            shown.append(term)
        if draw.random() < _HIDDEN_SHARE:
            source, shown = substitute(example.source, in_source(example.source, shown)[0], shown)
            return source, target, shown
        return example.source, target, shown

    def development(self, count: int) -> list[Example]:
        plain, *others = (read_set(self.sets, "dev", mode, range(count)) for mode in (1, 2, 3))
        return [
            own._replace(terms=[self._listed(term, own) for term in (proper.terms or other.terms)[: index % 3]])
            for index, (own, proper, other) in enumerate(zip(plain, *others, strict=True))
        ]
