"""Repairing many translations at once. Only those that owe a term are aligned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from termloom_data.audit.meaning import Judges
from termloom_data.encoders.hub import ModelFolder, encoder_layers, find_model
from termloom_data.matching.choosing import Chooses
from termloom_data.matching.compliance import audit_terms
from termloom_data.matching.demand import Demand
from termloom_data.meaning.judge import Judge, find_encoder, is_switched_off
from termloom_data.morphology import morphology_of
from termloom_data.repair.locating import LinkedPair
from termloom_data.repair.result import RepairedText
from termloom_data.repair.sentence import SentenceRepair, faults_of, needs_links
from termloom_data.text.languages import Languages

ALIGNER = "sentence-transformers/LaBSE"
LEAST_CONFIDENCE = 0.5

OwingPair = tuple[str, str, Sequence[Demand]]
"""A source, its translation, and what the source's terms demand."""


@dataclass
class Repairer:
    """Puts missing terms into translations, and takes forbidden words out."""

    languages: Languages
    aligner: str = ALIGNER
    """The encoder that links words. It is fetched and loaded only when a term is missing."""
    least_confidence: float = LEAST_CONFIDENCE
    examples: Sequence[str] = ()
    """Sentences of the team, which may show the gender that it gives a term."""
    setting: str = "--model"
    """What names the encoder, for an error's message."""
    chooser: Chooses | None = None
    _genders: dict[str, str] = field(default_factory=dict, init=False)

    @cached_property
    def _model(self) -> ModelFolder:
        return find_model(self.aligner, self.setting)

    @cached_property
    def judge(self) -> Judges | None:
        """The judge of meaning, which loads its encoder at the first repair that it is asked about."""
        return None if is_switched_off() else Judge(self.languages)

    def _gender_of(self, term: str) -> str:
        if term not in self._genders:
            self._genders[term] = morphology_of(self.languages.target).gender_shown(term, self.examples)
        return self._genders[term]

    def _linked(self, pairs: Sequence[OwingPair]) -> Iterator[LinkedPair]:
        if pairs:
            from termloom_data.alignment.links import word_encoder
            from termloom_data.meaning.evidence import labse
            from termloom_data.repair.linking import LAYER, linked_pairs

            if self.judge and self.aligner == ALIGNER:  # The judge will need all of its layers.
                encoder = labse(find_encoder()).encoder
            else:
                encoder = word_encoder(self._model, min(LAYER, encoder_layers(self._model)))
            terms = [(source, target, [d.span for d in demands if d.span]) for source, target, demands in pairs]
            yield from linked_pairs(encoder, terms, self.languages)

    def repair(self, pairs: Sequence[OwingPair]) -> list[RepairedText]:
        """Return each translation with its terms put right. One that owes nothing is returned as it is."""
        audited = audit_terms(pairs, self.languages)
        settled = [
            (source, target, demands) for (source, target, _), (demands, _) in zip(pairs, audited, strict=True)
        ]
        to_link = [
            number for number, state in enumerate(audited) if needs_links(*state) and pairs[number][1].strip()
        ]
        links = dict(zip(to_link, self._linked([settled[number] for number in to_link]), strict=True))
        return [
            SentenceRepair(pair, self.languages, self._gender_of, self.least_confidence).run(links.get(number))
            if faults_of(*audited[number])
            else RepairedText(pair[1])
            for number, pair in enumerate(settled)
        ]
