"""Making a forced term and its article agree.

A search writes the article before it meets the term, and a network copies a base form more readily than it
inflects one. So the other forms are written out, and the network scores the whole sentences.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import regex

from termloom_data.terms.compliance import Met
from termloom_data.terms.inflections import determiners_like, forms_of, phrase_forms
from termloom_models.decoding import Decoding
from termloom_models.model import Model
from termloom_models.translation.attempt import Attempt
from termloom_models.translation.job import Job

_MARGIN = 1.0
"""By how much, in log-probability, another form must be likelier."""
_MOST_VARIANTS = 24
_BEFORE = regex.compile(r"(?r)\b(\p{L}+) ()$")
_TWO_BEFORE = regex.compile(r"(?r)\b(\p{L}+) (\p{Ll}+) $")
Variants = Callable[[str, Met, str], Iterator[str]]


def _other_articles(text: str, met: Met, language: str) -> Iterator[str]:
    """With an adjective between the article and the term, that varies too."""
    for pattern in (_BEFORE, _TWO_BEFORE):
        if (found := pattern.match(text, 0, met.place.start)) and (
            articles := determiners_like(found[1], language)
        ):
            adjectives = [own for own in forms_of(found[2], language) if own[:-2] in found[2]] if found[2] else []
            for words in product(articles, *filter(None, [adjectives])):
                yield f"{text[: found.start()]}{' '.join(words)} {text[met.place.start :]}"
            return


def _other_forms(text: str, met: Met, language: str) -> Iterator[str]:
    start, end, apart = met.place
    if not apart and not regex.search(r"[\w-]", text[:start][-1:] + text[end : end + 1]):
        for form in phrase_forms(met.sense, language):
            if form[0].isupper() == text[start].isupper():
                yield text[:start] + form + text[end:]


def _improve(model: Model, decoding: Decoding, work: Sequence[tuple[Job, int]], variants: Variants) -> None:
    language, trials = model.card.languages.target, []
    for job, index in work:
        best, plain = job.best, Attempt.of(model, job.sentence, ())
        if met := best.compliance.met[index]:
            texts = list(dict.fromkeys([best.text, *variants(best.text, met, language)]))[:_MOST_VARIANTS]
            covered = [plain.shield.cover(text) if plain.shield.stand_ins else text for text in texts]
            if len(texts) > 1 and all(covered):
                trials.append((job, plain, list(filter(None, covered))))
    sources = [plain.shield.text for _, plain, texts in trials for _ in texts]
    scores = map(sum, decoding.likelihoods(sources, [text for *_, texts in trials for text in texts]))
    for job, plain, texts in trials:
        own = [next(scores) - _MARGIN * bool(at) for at in range(len(texts))]
        if at := own.index(max(own)):
            job.prefer(plain.read(texts[at]))


def make_agree(model: Model, decoding: Decoding, jobs: Sequence[Job]) -> None:
    forced = [(job, sorted(at for at in job.forced if not job.sentence.demands[at].verbatim)) for job in jobs]
    for turn in range(max((len(indices) for _, indices in forced), default=0)):
        for variants in (_other_articles, _other_forms):
            _improve(model, decoding, [(job, own[turn]) for job, own in forced if turn < len(own)], variants)
