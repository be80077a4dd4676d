"""`termloom translate`."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from termloom.arguments import File
from termloom_data.errors import InputError
from termloom_data.formats.glossary import Sense, read_glossary
from termloom_data.formats.lines import require_equal_lines
from termloom_data.formats.lists import read_line_terms
from termloom_data.terms.matcher import TermMatcher, term_key
from termloom_data.terms.term import Term
from termloom_data.text import tidy
from termloom_models.model import Model

log = logging.getLogger("termloom")
_MOST_MINED = 10
"""Training shows a sentence at most this many mined terms."""
SentenceTerms = Mapping[str, str] | Sequence[Term]


class Translator:
    """A model folder, and a glossary to look each sentence's terms up in."""

    def __init__(self, model: File, glossary: File | None = None, *, beam: int = 4) -> None:
        if beam < 1:
            raise InputError(f"--beam: it is {beam}. Use 1 or more.")
        self._model, self._beam = Model.load(Path(model)), beam
        self._senses: dict[str, Sense] = {}
        senses = read_glossary(Path(glossary), self._model.card.languages) if glossary else []
        for sense in sorted(senses, key=lambda sense: sense.status != "approved"):
            if sense.status != "rejected":
                self._senses.setdefault(term_key(sense.source), sense)
        self._approved, self._mined = (
            TermMatcher(key for key, sense in self._senses.items() if sense.status == status)
            for status in ("approved", "mined")
        )
        self._warned: set[str] = set()

    def find_terms(self, sentence: str) -> list[Term]:
        """The glossary's terms in the sentence, each with its best sense. An approved one beats a mined one."""
        sentence = tidy(sentence)
        approved = self._approved.find(sentence)
        mined = self._mined.find(sentence, beside=approved)
        mined.sort(key=lambda match: -self._senses[match.term].score)
        found = sorted([*approved, *mined[:_MOST_MINED]])
        return [Term(sentence[start:end], self._senses[key].target, start=start) for start, end, key in found]

    def read_terms(self, path: File) -> list[list[Term]]:
        """A `--terms` file: a JSON line for each sentence, in WMT23's form or WMT25's."""
        return read_line_terms(Path(path), self._model.card.languages)

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)

    def translate(self, sentences: Sequence[str], terms: Sequence[SentenceTerms] | None = None) -> list[str]:
        """A translation for each sentence. `terms` gives each its own terms, in the glossary's place."""
        if isinstance(sentences, str):
            raise InputError("translate takes a list of sentences. Put the one sentence in a list.")
        sentences = [tidy(sentence) for sentence in sentences]
        if terms is None:
            wanted = [self.find_terms(sentence) for sentence in sentences]
        else:
            require_equal_lines({"the input": len(sentences), "the list of terms": len(terms)})
            wanted = [
                [Term(*pair) for pair in own.items()] if isinstance(own, Mapping) else list(own) for own in terms
            ]
        if any(wanted) and not self._model.method.uses_terms:
            self._warn(f"This is a {self._model.card.method} model, which ignores terms.")
        texts = [*sentences, *(term.target for own in wanted for term in own)]
        for character in sorted(self._model.vocabulary.lacks(" ".join(texts))):
            self._warn(f"The model's vocabulary lacks {character!r}, so it will be missing from the output.")
        return self._model.translate(sentences, wanted, self._beam)

    def stream(self, sentences: Iterable[str], at_once: int = 256) -> Iterator[str]:
        """Translations in order, without reading more than `at_once` sentences ahead."""
        remaining = iter(sentences)
        while chunk := list(islice(remaining, at_once)):
            yield from self.translate(chunk)
