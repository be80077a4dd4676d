"""Making a forced term and its article agree.

A search writes the article before it meets the term, and a network copies a base form more readily than it
inflects one. So the other forms are written out, and the network scores the whole sentences.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import regex

from termloom_data.matching.compliance import Met
from termloom_data.morphology.frequencies import everyday
from termloom_data.morphology.inflections import determiners_like, listed_as, phrase_forms
from termloom_data.text.languages import Languages
from termloom_models.decoding.decoder import Decoding
from termloom_models.model import Model
from termloom_models.translation.attempt import Attempt
from termloom_models.translation.job import Job

_MARGIN = 1.0
"""By how much, in log-probability, another form must be likelier."""
_MOST_FORMS = 4
_WORDS_AFTER = 2
_BEFORE = regex.compile(r"(?r)\b(\p{L}+) ()$")
_TWO_BEFORE = regex.compile(r"(?r)\b(\p{L}+) (\p{Ll}+) $")
_NOUN_BEFORE = regex.compile(r"(?r)\b(?!Sie |Ihr\w* )\p{Lu}\w+ $")
_NOUN_AFTER = regex.compile(r" (?!Sie\b|Ihr)\p{Lu}|-\p{Ll}")


def _other_articles(text: str, met: Met, language: str) -> Iterator[str]:
    """With an adjective between the article and the term, that agrees too."""
    for pattern in (_BEFORE, _TWO_BEFORE):
        if found := pattern.match(text, 0, met.place.start):
            for words in determiners_like(found[1], found[2], language):
                yield f"{text[: found.start()]}{words} {text[met.place.start :]}"


def _other_forms(text: str, met: Met, language: str) -> Iterator[str]:
    """The commonest first, where the network has left the term as it is listed."""
    start, end, apart = met.place
    if (
        not apart
        and text[start:end].lower() == met.sense.lower()
        and not regex.search(r"[\w-]", text[:start][-1:] + text[end : end + 1])
    ):
        forms = [own for own in phrase_forms(met.sense, language) if own[0].isupper() == text[start].isupper()]
        forms.sort(key=lambda form: -everyday(language).get(form.casefold(), 0))
        yield from (text[:start] + form + text[end:] for form in forms if form != text[start:end])


def _as_compound(text: str, met: Met, language: str) -> Iterator[str]:
    """German writes two nouns as one word, and the network writes a given one apart."""
    start, end, _ = met.place
    if language != "de" or not text[start].isupper():
        return
    if found := _NOUN_BEFORE.match(text, 0, start):
        yield f"{text[: start - 1]}-{text[start:]}"
        if found[0].istitle() and text[start:end].istitle():
            yield text[: start - 1] + text[start].lower() + text[start + 1 :]
    if _NOUN_AFTER.match(text, end):
        yield f"{text[:end]}-{text[end + 1].upper()}{text[end + 2 :]}"


def variants(source: str, text: str, met: Met, languages: Languages) -> Iterator[str]:
    """Other ways to write the term and what stands around it. A noun keeps its form, unless its
    `source` is inflected.
    """
    language, last = languages.target, source.split()[-1].lower()
    yield from (articles := list(_other_articles(text, met, language)))
    noun = bool(articles) or met.sense[0].isupper()
    if not noun or listed_as(last, languages.source) != {last}:
        yield from islice(_other_forms(text, met, language), _MOST_FORMS - 2 * noun)
    if not articles or _NOUN_AFTER.match(text, met.place.end):
        yield from _as_compound(text, met, language)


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
