"""`termloom translate`."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from termloom.arguments import File
from termloom_data.errors import InputError
from termloom_data.formats.glossary import read_glossary
from termloom_data.formats.lines import require_equal_lines
from termloom_data.formats.lists import read_line_terms
from termloom_data.terms.index import GlossaryIndex, shows
from termloom_data.terms.term import Term
from termloom_data.text import tidy
from termloom_models.model import Model

log = logging.getLogger("termloom")
SentenceTerms = Mapping[str, str | Sequence[str]] | Sequence[Term]


def _in_order(*groups: Sequence[Term]) -> list[Term]:
    return sorted((term for group in groups for term in group), key=lambda term: term.start or 0)


def _term(source: str, target: str | Sequence[str]) -> Term:
    if not isinstance(target, str) and not target:
        raise InputError(f"The term {source!r} has an empty list of senses. Give it a translation.")
    first, *others = [target] if isinstance(target, str) else target
    return Term(source, first, tuple(others))


class Translator:
    """A model folder, and a glossary to look each sentence's terms up in."""

    def __init__(
        self,
        model: File,
        glossary: File | None = None,
        *,
        beam: int = 4,
        vdba: bool = False,
        gated_decoding: bool = True,
    ) -> None:
        """`vdba` forces every given term into the output, with any model. `gated_decoding` is VecConstNMT's."""
        if beam < 1:
            raise InputError(f"--beam: it is {beam}. Use 1 or more.")
        self._model, self._beam = Model.load(Path(model)), beam
        self._vdba, self._gated = vdba, gated_decoding
        self._languages = self._model.card.languages
        self._glossary = GlossaryIndex(read_glossary(Path(glossary), self._languages) if glossary else [])
        self._warned: set[str] = set()

    def find_terms(self, sentence: str) -> list[Term]:
        """The glossary's terms in the sentence, each with its chosen sense. An approved one beats a mined one."""
        found = _in_order(*self._glossary.look_up(tidy(sentence)))
        return list(self._model.choose([tidy(sentence)], [found])[0])

    def read_terms(self, path: File) -> list[list[Term]]:
        """A `--terms` file: a JSON line for each sentence, in WMT23's form or WMT25's."""
        return read_line_terms(Path(path), self._languages)

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)

    def _decode(self, sentences: Sequence[str], terms: Sequence[Sequence[Term]]) -> list[str]:
        if any(terms) and not self._model.method.uses_terms and not self._vdba:
            self._warn(f"This is a {self._model.card.method} model, which ignores terms. --vdba forces them in.")
        texts = [*sentences, *(term.target for own in terms for term in own)]
        for character in sorted(self._model.vocabulary.lacks(" ".join(texts))):
            self._warn(f"The model's vocabulary lacks {character!r}, so it will be missing from the output.")
        return self._model.translate(sentences, terms, self._beam, vdba=self._vdba, gated_decoding=self._gated)

    def _terms_shown(self, translation: str, groups: Sequence[Sequence[Term]]) -> list[int]:
        return [sum(shows(translation, term, self._languages.target) for term in group) for group in groups]

    def _with_glossary(self, sentences: Sequence[str]) -> list[str]:
        """A model copies a term as it is given, so a mined one is given only where a draft lacks it."""
        found = [self._glossary.look_up(sentence) for sentence in sentences]
        drafts = self._decode(sentences, [approved for approved, _ in found])
        again = {
            at: _in_order(approved, missing)
            for at, (approved, mined) in enumerate(found)
            if (missing := [term for term in mined if not shows(drafts[at], term, self._languages.target)])
        }
        retried = self._decode([sentences[at] for at in again], list(again.values()))
        for at, retry in zip(again, retried, strict=True):
            if self._terms_shown(retry, found[at]) > self._terms_shown(drafts[at], found[at]):
                drafts[at] = retry
        return drafts

    def translate(self, sentences: Sequence[str], terms: Sequence[SentenceTerms] | None = None) -> list[str]:
        """A translation for each sentence. `terms` gives each its own terms, in the glossary's place."""
        if isinstance(sentences, str):
            raise InputError("translate takes a list of sentences. Put the one sentence in a list.")
        sentences = [tidy(sentence) for sentence in sentences]
        if terms is None:
            return self._with_glossary(sentences)
        require_equal_lines({"the input": len(sentences), "the list of terms": len(terms)})
        wanted = [[_term(*pair) for pair in own.items()] if isinstance(own, Mapping) else own for own in terms]
        return self._decode(sentences, wanted)

    def stream(self, sentences: Iterable[str], at_once: int = 256) -> Iterator[str]:
        """Translations in order, without reading more than `at_once` sentences ahead."""
        remaining = iter(sentences)
        while chunk := list(islice(remaining, at_once)):
            yield from self.translate(chunk)
