"""Making a forced term and its article agree.

A search writes the article before it meets the term, and a network copies a base form more readily than it
inflects one. So the other forms are written out, and the backend scores the whole sentences.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from termloom_data.matching.compliance import Met
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_models.translation.attempt import Attempt
from termloom_models.translation.backends.backend import ScoringBackend
from termloom_models.translation.job import Job

_MARGIN = 1.0
"""By how much, in log-probability, another form must be likelier."""


def variants(source: str, text: str, met: Met, languages: Languages) -> Iterator[str]:
    """Yield the text with other forms of a term and of its neighbours.

    `source` is the term as the source sentence has it. A noun keeps its form unless that is inflected.
    """
    last_word = source.split()[-1].lower()
    inflected_source = morphology_of(languages.source).headwords(last_word) != {last_word}
    start, end, apart = met.place
    return morphology_of(languages.target).variants(text, (start, end), met.sense, not apart, inflected_source)


def _cut_shared_ending(texts: Sequence[str], words_kept: int = 2) -> list[str]:
    """Cut the texts a few words after their last difference. Scoring the rest would cost time and tell little."""
    split_texts = [text.split(" ") for text in texts]
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*map(reversed, split_texts), strict=False))
    cut = max(len(list(shared)) - words_kept, 0)
    return [" ".join(words[: len(words) - cut]) for words in split_texts]


def _take_likeliest_variants(backend: ScoringBackend, terms: dict[Job, int]) -> None:
    """Score the variants around one term of each job, given by its index, and prefer a clearly likelier one."""
    trials = []
    for job, index in terms.items():
        if met := job.best.compliance.met[index]:
            attempt = Attempt.of(backend, job.sentence)
            others = variants(job.sentence.demands[index].term.source, job.best.text, met, backend.languages)
            texts = [
                attempt.source.mask_translation(text) or "" for text in dict.fromkeys([job.best.text, *others])
            ]
            if len(texts) > 1 and all(texts):
                trials.append((job, attempt, texts))
    sources = [attempt.source.text for _, attempt, texts in trials for _ in texts]
    starts = [start for *_, texts in trials for start in _cut_shared_ending(texts)]
    all_scores = iter(backend.score(sources, starts, complete=False))
    for job, attempt, texts in trials:
        scores = [next(all_scores) - (_MARGIN if rank else 0) for rank in range(len(texts))]
        if winner := scores.index(max(scores)):
            job.prefer(attempt.read(texts[winner]))


def make_agree(backend: ScoringBackend, jobs: Sequence[Job]) -> None:
    """Give each forced term, from left to right, its likeliest form and article."""
    forced = {
        job: sorted(index for index in job.forced if not job.sentence.demands[index].verbatim) for job in jobs
    }
    for turn in range(max(map(len, forced.values()), default=0)):
        terms = {job: indices[turn] for job, indices in forced.items() if turn < len(indices)}
        _take_likeliest_variants(backend, terms)
