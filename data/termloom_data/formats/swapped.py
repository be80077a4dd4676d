"""Noticing that a file's two sides are the other way round."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable

import regex

from termloom_data.morphology.word_lists import common_words
from termloom_data.text.languages import Languages, scripts

log = logging.getLogger("termloom")
SAMPLED = 200
_WORD = regex.compile(r"\p{L}+")
_CHARACTERS_READ = 300


def _leaning(languages: Languages) -> Callable[[str], int]:
    """Return a score for texts: above 0 if one looks like the source language, and below 0 like the target."""
    source, target = (set(scripts(code)) for code in languages.sides.values())
    if source and target and source != target:
        # Names and code are in Latin letters in any language, so other scripts weigh more.
        weights = [
            (regex.compile(rf"\p{{{name}}}"), (1 if name in source else -1) * (1 if name == "Latin" else 10))
            for name in source ^ target
        ]
        return lambda text: sum(weight * len(pattern.findall(text)) for pattern, weight in weights)
    source_words, target_words = common_words(languages.source), common_words(languages.target)
    if not source_words or not target_words:
        return lambda text: 0
    return lambda text: sum(
        source_words.get(word, 0) - target_words.get(word, 0) for word in _WORD.findall(text.casefold())
    )


def warn_if_swapped(pairs: Iterable[tuple[str, str]], languages: Languages, name: object) -> None:
    sample = [
        (source[:_CHARACTERS_READ], target[:_CHARACTERS_READ]) for source, target in pairs if source != target
    ]
    if len(sample) < 2 or languages.source == languages.target:
        return
    leaning = _leaning(languages)
    votes = Counter((leaning(source) < 0, leaning(target) > 0) for source, target in sample)
    if votes[True, True] >= max(2, len(sample) / 3) and votes[True, True] > 3 * votes[False, False]:
        log.warning(
            "%s: the source looks like %s and the target like %s, so the languages look swapped. "
            "Exchange --src and --tgt (in a project, `languages`), or the two files or columns.",
            name,
            languages.target,
            languages.source,
        )
