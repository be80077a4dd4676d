"""The subwords that a translation may use.

Most of a multilingual vocabulary belongs to other languages, and scoring all of it takes much of a small model's
time.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_models.vocab.pretrained import PretrainedVocabulary

_WORDS = 50_000
_WORTHWHILE = 20_000
"""The smallest vocabulary that gets a shortlist."""
_FOREIGN_RATIO = 3
"""A word that is this many times as common in the source language belongs to that."""


def _target_words(languages: Languages) -> str:
    """Return the target language's commonest words, without the source language's words that any list has."""
    source, target = morphology_of(languages.source).frequencies, morphology_of(languages.target).frequencies
    return " ".join(word for word in islice(target, _WORDS) if source.get(word, 0) < _FOREIGN_RATIO * target[word])


def shortlist(vocabulary: PretrainedVocabulary, languages: Languages) -> Iterator[str]:
    """Yield the lines of a CTranslate2 vocabulary map, or none if the target language has no list of words.

    Always allowed are the subwords of the language's commonest words, single letters, numbers and marks. Any other
    is allowed in a batch whose sources have it, in whichever case, so that names and terms can be copied.
    """
    if vocabulary.size < _WORTHWHILE or not (words := _target_words(languages)):
        return
    always_allowed = {vocabulary.end, vocabulary.unknown, *vocabulary.encode(f"{words} {words.title()}", "target")}
    ids_by_spelling = defaultdict(list)
    for piece, id_ in vocabulary.ids.items():
        bare = piece.lstrip("▁")
        ids_by_spelling[bare.casefold()].append(id_)
        if sum(map(str.isalpha, bare)) <= 1 or bare.casefold() != bare.lower():  # The list has `ss` for `ß`.
            always_allowed.add(id_)
    for ids in ids_by_spelling.values():
        if others := " ".join(str(id_) for id_ in ids if id_ not in always_allowed):
            yield from (f"{id_}\t{others}" for id_ in ids)
    yield "\t" + " ".join(map(str, sorted(always_allowed)))
