"""Asking a spaCy pipeline about words: how likely each tag is, and how a sentence hangs together."""

import gc
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from termloom_data.downloads import TAGGERS, gone_without
from termloom_data.progress import Pace
from termloom_data.tagging.pipelines import PipelineFolder, default_pipeline

_UNUSED = ["ner", "senter", "lemmatizer", "trainable_lemmatizer"]
_LEAST_CHANCE = 0.005
_PACE = Pace(500)
"""In words."""

Features = Mapping[str, str]
"""Universal Dependencies' features, such as `Gender`, with the universal tag under `POS`."""


class ParsedWord(NamedTuple):
    """A word's place in the grammar of its sentence."""

    features: Features
    relation: str
    head: int
    """The index of the word that it depends on."""


def _features(label: str) -> Features:
    return {name: value for name, _, value in (part.partition("=") for part in label.split("|"))}


class Tagger:
    """One language's pipeline. It takes sentences as lists of words."""

    def __init__(self, pipeline: PipelineFolder) -> None:
        self._spacy = import_module("spacy")
        # The words are given, so no tokenizer is needed, and some of those need further packages. The stored
        # strings would take most of the loading time, and a word's vector is found by its hash.
        plain = {"nlp.tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}
        self._nlp = self._spacy.load(pipeline.path, exclude=[*_UNUSED, "tokenizer", "strings"], config=plain)
        self._pipe = self._nlp.get_pipe("morphologizer" if self._nlp.has_pipe("morphologizer") else "tagger")
        self._labels = [_features(self._universal(label)) for label in self._pipe.labels]

    def _universal(self, label: str) -> str:
        """Return a label as a morphologizer writes it. A pipeline that has none knows what its tags mean."""
        if self._pipe.name == "morphologizer":
            return label
        doc = self._spacy.tokens.Doc(self._nlp.vocab, ["word"], tags=[label])
        (token,) = self._nlp.get_pipe("attribute_ruler")(doc)
        return f"{token.morph}|POS={token.pos_ or 'X'}".lstrip("|")

    def _encoded(self, sentences: Sequence[Sequence[str]]) -> list[Any]:
        docs = (self._spacy.tokens.Doc(self._nlp.vocab, list(words)) for words in sentences)
        return list(self._nlp.get_pipe("tok2vec").pipe(docs))

    def _chances(self, scores: np.ndarray) -> list[tuple[Features, float]]:
        odds = np.exp(scores - scores.max())
        chances = odds / odds.sum()
        likely = np.flatnonzero(chances >= min(_LEAST_CHANCE, chances.max()))
        return sorted(((self._labels[index], float(chances[index])) for index in likely), key=lambda tag: -tag[1])

    def chances(self, sentences: Sequence[Sequence[str]]) -> list[list[list[tuple[Features, float]]]]:
        """Return for each word of each sentence its likely features and their chances, the best first."""
        return [
            list(map(self._chances, scores))
            for part in _PACE.slices(sentences, len)
            for scores in self._pipe.model.predict(self._encoded(part))
        ]

    def parse(self, words: Sequence[str]) -> list[ParsedWord]:
        """Return each word's likeliest features, and what it depends on."""
        (doc,) = self._encoded([words])
        (scores,) = self._pipe.model.predict([doc])
        doc[0].is_sent_start = True
        doc = self._nlp.get_pipe("parser")(doc)
        best = scores.argmax(axis=1)
        return [ParsedWord(self._labels[best[token.i]], token.dep_, token.head.i) for token in doc]


@cache
def _usual_tagger(language: str) -> Tagger | None:
    pipeline = default_pipeline(language)
    tagger = Tagger(pipeline) if pipeline else None
    gc.freeze()  # Or else each full collection would go through all of spaCy's and torch's objects.
    return tagger


def tagger_of(language: str) -> Tagger | None:
    """Return the language's tagger, or None if it has none or the user goes without taggers."""
    return None if TAGGERS in gone_without() else _usual_tagger(language)
