"""Making a forced term and its article agree.

A search writes the article before it meets the term, and a network copies a base form more readily than it
inflects one. So the other forms are written out, and the network scores the whole sentences.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from termloom_data.matching.compliance import Met
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_models.decoding.decoder import Decoding
from termloom_models.model import Model
from termloom_models.translation.attempt import Attempt
from termloom_models.translation.job import Job

_MARGIN = 1.0
"""By how much, in log-probability, another form must be likelier."""
_WORDS_AFTER = 2


def variants(source: str, text: str, met: Met, languages: Languages) -> Iterator[str]:
    """Yield other ways to write a term and its neighbours. A noun keeps its form unless its source is inflected."""
    last = source.split()[-1].lower()
    inflected_source = morphology_of(languages.source).headwords(last) != {last}
    start, end, apart = met.place
    return morphology_of(languages.target).variants(text, (start, end), met.sense, not apart, inflected_source)


def _heads(texts: Sequence[str]) -> list[str]:
    """The texts as far as they differ, and two words more. The rest would cost time and tell little."""
    words = [text.split(" ") for text in texts]
    alike = takewhile(lambda column: len(set(column)) == 1, zip(*map(reversed, words), strict=False))
    spare = max(len(list(alike)) - _WORDS_AFTER, 0)
    return [" ".join(own[: len(own) - spare]) for own in words]


def _improve(model: Model, decoding: Decoding, work: Sequence[tuple[Job, int]]) -> None:
    trials = []
    for job, index in work:
        source = job.sentence.demands[index].term.source
        best, plain = job.best, Attempt.of(model, job.sentence, ())
        if met := best.compliance.met[index]:
            texts = list(dict.fromkeys([best.text, *variants(source, best.text, met, model.card.languages)]))
            covered = [plain.shield.cover(text) for text in texts]
            if len(texts) > 1 and all(covered):
                trials.append((job, plain, list(filter(None, covered))))
    sources = [plain.shield.text for _, plain, texts in trials for _ in texts]
    found = decoding.likelihoods(sources, [head for *_, texts in trials for head in _heads(texts)])
    scores = (sum(own[:-1]) for own in found)
    for job, plain, texts in trials:
        own = [next(scores) - _MARGIN * bool(at) for at in range(len(texts))]
        if at := own.index(max(own)):
            job.prefer(plain.read(texts[at]))


def make_agree(model: Model, decoding: Decoding, jobs: Sequence[Job]) -> None:
    forced = [(job, sorted(at for at in job.forced if not job.sentence.demands[at].verbatim)) for job in jobs]
    for turn in range(max((len(indices) for _, indices in forced), default=0)):
        _improve(model, decoding, [(job, own[turn]) for job, own in forced if turn < len(own)])
