"""The subwords that a translation may use.

Most of a multilingual vocabulary belongs to other languages, and scoring all of it takes much of a small model's
time.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import regex

from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages, scripts
from termloom_models.vocab.pretrained import PretrainedVocabulary
from termloom_models.vocab.vocabulary import SPACE

_WORDS = 50_000
_ATTACHED_WORDS = 10_000
"""So many of them are also spelled with no space before them, as after a hyphen or an apostrophe."""
_WORTHWHILE = 20_000
"""The smallest vocabulary that gets a shortlist."""
_FOREIGN_RATIO = 3
"""A word that is this many times as common in the source language belongs to that."""


def _target_words(languages: Languages) -> list[str]:
    """Return the target language's commonest words, without the source language's words that any list has."""
    source, target = morphology_of(languages.source).frequencies, morphology_of(languages.target).frequencies
    return [word for word in islice(target, _WORDS) if source.get(word, 0) < _FOREIGN_RATIO * target[word]]


def _in_other_scripts(language: str) -> regex.Pattern[str]:
    """Return the pattern of a letter that is Latin, or of no script that the language is written in.

    The language's other subwords are all kept. They are a small part of a vocabulary, and a list of words can't
    show them where no space parts the words, or where the list is in another script.
    """
    classes = "".join(rf"\p{{scx={script}}}" for script in scripts(language) if script != "Latin")
    return regex.compile(rf"[^\P{{L}}{classes}]")


def shortlist(vocabulary: PretrainedVocabulary, languages: Languages) -> Iterator[str]:
    """Yield the lines of a CTranslate2 vocabulary map, or none if the target language has no list of words.

    Always allowed are the subwords of the language's commonest words, those in its script unless that is Latin,
    single letters, numbers and marks. Any other is allowed in a batch whose sources have it, in whichever case, so
    that names and terms can be copied.
    """
    if vocabulary.size < _WORTHWHILE or not (words := _target_words(languages)):
        return
    text = " ".join([*words, *(f"'{word}" for word in words[:_ATTACHED_WORDS])])
    always_allowed = {vocabulary.end, vocabulary.unknown, *vocabulary.encode(f"{text} {text.title()}", "target")}
    foreign_letter = _in_other_scripts(languages.target)
    ids_by_spelling = defaultdict(list)
    for piece, id_ in vocabulary.ids.items():
        bare = piece.lstrip(SPACE)
        is_short = sum(map(str.isalpha, bare)) <= 1
        # The list of words has `ss` for `ß`.
        if is_short or bare.casefold() != bare.lower() or not foreign_letter.search(bare):
            always_allowed.add(id_)
        elif id_ not in always_allowed:
            ids_by_spelling[bare.casefold()].append(id_)
    for piece, id_ in vocabulary.source_ids.items():
        if copies := ids_by_spelling.get(piece.lstrip(SPACE).casefold()):
            yield f"{id_}\t{' '.join(map(str, copies))}"
    yield "\t" + " ".join(map(str, sorted(always_allowed)))
