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
_READ = 300


def _leaning(languages: Languages) -> Callable[[str], int]:
    """Above 0 for a text that looks like the source language, and below for one like the target language."""
    source, target = (set(scripts(code)) for code in languages.sides.values())
    if source and target and source != target:
        # Names and code are in Latin letters in any language, so other scripts weigh more.
        signs = [
            (regex.compile(rf"\p{{{name}}}"), (1 if name in source else -1) * (1 if name == "Latin" else 10))
            for name in source ^ target
        ]
        return lambda text: sum(weight * len(pattern.findall(text)) for pattern, weight in signs)
    first, second = common_words(languages.source), common_words(languages.target)
    if not first or not second:
        return lambda text: 0
    return lambda text: sum(first.get(word, 0) - second.get(word, 0) for word in _WORD.findall(text.casefold()))


def warn_if_swapped(pairs: Iterable[tuple[str, str]], languages: Languages, name: object) -> None:
    sample = [(source[:_READ], target[:_READ]) for source, target in pairs if source != target]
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
