"""The human glossaries, and which of their terms a corpus can show."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import regex

from benchmarks.corpus.noise import CORPORA
from termloom_data.formats.io.lines import read_lines
from termloom_data.matching.matcher import TermMatcher
from termloom_data.text.normalisation import tidy
from termloom_data.text.tokens import term_key

GLOSSARIES = {
    "python-docs": "python-docs/glossary.en-zh.tsv",
    "mozilla de": "mozilla/glossary.en-de.tsv",
    "mozilla zh": "mozilla/glossary.en-zh.tsv",
    "wmt23 zh-en": "wmt23/zhen.term.proper",
    "wmt23 de-en": "wmt23/deen.term.proper",
    "wmt23 en-cs": "wmt23/encs.term.proper",
}
_ARTICLE = regex.compile(r"^(?:the|an?|der|die|das|eine?) ")


def plain(text: str) -> str:
    """Case and a leading article are ignored."""
    return _ARTICLE.sub("", tidy(text).lower())


def listed(data: Path, name: str) -> dict[str, set[str]]:
    """Each source term with its translations."""
    corpus, terms = CORPORA[name], defaultdict(set)
    for line in read_lines(data / GLOSSARIES[name]):
        if name.startswith("wmt"):
            entries = [(entry[corpus.src], entry[corpus.tgt]) for entry in json.loads(line)]
        else:
            entries = [tuple(line.split("\t")[:2])]
        for source, target in entries:
            if tidy(source) and tidy(target):
                terms[tidy(source)].add(plain(target))
    return dict(sorted(terms.items()))


def occurring(data: Path, name: str, translated: bool) -> dict[str, set[str]]:
    """The terms that the corpus has; if `translated`, with their translation 3 times (once for WMT23)."""
    terms, counts = listed(data, name), Counter[str]()
    by_key = defaultdict(list)
    for term in terms:
        by_key[term_key(term)].append(term)
    matcher = TermMatcher(by_key)
    for source, target in CORPORA[name].pairs(data):
        for term in {term for match in matcher.every(source) for term in by_key[match.term]}:
            counts[term] += not translated or any(sense in target.lower() for sense in terms[term])
    least = 3 if translated and not name.startswith("wmt") else 1
    return {term: senses for term, senses in terms.items() if counts[term] >= least}
