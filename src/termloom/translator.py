"""`termloom translate`."""

import gc
import logging
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from termloom.arguments import File
from termloom_data.errors import InputError
from termloom_data.formats.io.lines import require_equal_lines
from termloom_data.formats.reading import DEFAULT_READING
from termloom_data.formats.termbases.lists import read_line_terms
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.glossary.term import Term
from termloom_data.matching.index import GlossaryIndex, given_demands
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import one_line, tidy
from termloom_models.base_model import BaseModelSpec
from termloom_models.model import CARD, Model
from termloom_models.translation.attempt import Sentence
from termloom_models.translation.lines import Lines
from termloom_models.translation.result import Translation

log = logging.getLogger("termloom")
SentenceTerms = Mapping[str, str | Sequence[str]] | Sequence[Term]
ENGINES = ("auto", "torch")


def _term(source: str, target: str | Sequence[str]) -> Term:
    senses = [own for own in map(tidy, [target] if isinstance(target, str) else target) if own]
    if not source.strip():
        raise InputError(f"The term for {target!r} is empty. Give its source, or remove it.")
    if not senses:
        raise InputError(f"The term {source!r} has an empty list of senses. Give it a translation.")
    return Term(tidy(source), senses[0], tuple(senses[1:]))


@contextmanager
def _no_collections() -> Iterator[None]:
    """Each few thousand entries would set the collector going through all of torch's objects, for nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _open(model: File, src: str | None, tgt: str | None, prompt: str | None) -> Model:
    folder = Path(model)
    if (folder / CARD).is_file() or (folder.exists() and not (folder / "config.json").is_file()):
        own = Model.load(folder)
        trained = own.card.languages
        if Languages.of(src or trained.source, tgt or trained.target) != trained or prompt is not None:
            raise InputError(
                f"{folder}: this model translates {trained.source} to {trained.target}, with its own prompt. "
                "Leave out --src, --tgt and --prompt."
            )
        return own
    if not src or not tgt:
        raise InputError(
            f"{model}: this is not a Termloom model, as it has no {CARD}. Name a run's `model`, "
            "or add --src and --tgt to use a pretrained model as it is."
        )
    languages = Languages.of(src, tgt)
    return Model.untuned(BaseModelSpec.find(str(model), "MODEL", languages, prompt), languages)


class Translator:
    """A model, and a glossary to look each line's terms up in."""

    def __init__(
        self,
        model: File,
        glossary: File | None = None,
        *,
        beam: int = 4,
        vdba: bool = False,
        gated_decoding: bool = True,
        src: str | None = None,
        tgt: str | None = None,
        prompt: str | None = None,
        force: bool = True,
        force_mined: bool = False,
        first_sense: bool = False,
        engine: str = "auto",
    ) -> None:
        """`model` is a run's folder, or with `src` and `tgt` a pretrained model's name or folder.

        The other arguments are the flags of `termloom translate`.
        """
        if beam < 1:
            raise InputError(f"--beam: it is {beam}. Use 1 or more.")
        if engine not in ENGINES:
            raise InputError(f"--engine: it is {engine!r}. Use {' or '.join(ENGINES)}.")
        if force_mined and not force:
            raise InputError("--force-mined and --no-force are both given. Keep one.")
        own = _open(model, src, tgt, prompt)
        self._languages, self._force_mined = own.card.languages, force_mined
        self._reading = DEFAULT_READING.in_locales(src or self._languages.source, tgt or self._languages.target)
        self.use_glossary(glossary)
        decoding = own.decoding(beam, fast=engine == "auto", gated_decoding=gated_decoding)
        self._lines = Lines(own, decoding, force, vdba, first_sense)
        self._warned: set[str] = set()

    @property
    def languages(self) -> tuple[str, str]:
        """The codes of the source language and of the target language."""
        return self._languages.source, self._languages.target

    def use_glossary(self, glossary: File | None) -> None:
        """Take this glossary in the place of the last. The model stays loaded."""
        with _no_collections():
            senses = read_glossary(Path(glossary), self._languages, self._reading) if glossary else []
            self._glossary = GlossaryIndex(senses, self._languages, self._force_mined)

    def _line(self, text: str, terms: SentenceTerms | None = None) -> Sentence:
        text = unicodedata.normalize("NFC", one_line(text))
        if terms is None:
            return Sentence(text, self._glossary.look_up(text))
        listed = [_term(*pair) for pair in terms.items()] if isinstance(terms, Mapping) else terms
        return Sentence(text, given_demands(text, listed, self._languages.source))

    def find_terms(self, sentence: str) -> list[Term]:
        """The glossary's terms in the sentence, each with its chosen sense. An approved one beats a mined one."""
        return [own.term for own in self._lines.find(self._line(sentence)) if own.term.target]

    def read_terms(self, path: File) -> list[list[Term]]:
        """A `--terms` file: a JSON line for each sentence, in WMT23's form or WMT25's."""
        return read_line_terms(Path(path), self._languages)

    def _warn_of_ignored(self, lines: Sequence[Sentence]) -> None:
        own, demands = self._lines, [demand for line in lines for demand in line.demands]
        if own.model.method.uses_terms or own.vdba or all(own.force and each.binding for each in demands):
            return
        told = "mined terms. Approve them, or use --force-mined" if own.force else "terms unless they are forced"
        if told not in self._warned:
            self._warned.add(told)
            log.warning("This model was not trained with terms, so it ignores %s.", told)

    def explain(self, sentences: Sequence[str], terms: Sequence[SentenceTerms] | None = None) -> list[Translation]:
        """As `translate`, with what became of each line's terms."""
        if isinstance(sentences, str):
            raise InputError("translate takes a list of sentences. Put the one sentence in a list.")
        if terms is not None:
            require_equal_lines({"the input": len(sentences), "the list of terms": len(terms)})
        lines = list(map(self._line, sentences) if terms is None else map(self._line, sentences, terms))
        self._warn_of_ignored(lines)
        return self._lines.translate(lines)

    def warn_of_unmet(self, translations: Iterable[Translation], first_line: int = 1) -> None:
        """Log what the guarantee could not meet. With forcing off, terms aren't owed."""
        for number, own in enumerate(translations, first_line):
            for unmet in own.unmet:
                if self._lines.force or unmet.kind == "placeholder":
                    log.warning("line %d: %s.", number, unmet.message)

    def translate(self, sentences: Sequence[str], terms: Sequence[SentenceTerms] | None = None) -> list[str]:
        """A translation for each line. `terms` gives each its own terms, in the glossary's place."""
        translations = self.explain(sentences, terms)
        self.warn_of_unmet(translations)
        return [own.translation for own in translations]

    def stream(self, sentences: Iterable[str], at_once: int = 256) -> Iterator[str]:
        """Translations in order, without reading more than `at_once` lines ahead."""
        remaining, done = iter(sentences), 0
        while translations := self.explain(list(islice(remaining, at_once))):
            self.warn_of_unmet(translations, done + 1)
            done += len(translations)
            yield from (own.translation for own in translations)
