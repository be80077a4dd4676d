"""`termloom mine`."""

import logging
from collections.abc import Mapping
from pathlib import Path

from termloom.arguments import Corpus, File, given, paths, section, table
from termloom_data.alignment.aligner import Aligner, AlignSettings
from termloom_data.annotation.annotator import AnnotateSettings, Annotator
from termloom_data.files import protect_inputs
from termloom_data.filters.funnel import require_survivors, summarise
from termloom_data.filters.rules import FilterSettings, apply_rules
from termloom_data.formats.corpus import read_corpus
from termloom_data.formats.glossary import Sense, glossary_writer, read_glossary
from termloom_data.formats.lists import read_words
from termloom_data.glossary import build_glossary
from termloom_data.languages import Languages
from termloom_data.presets import choose_preset
from termloom_data.stage import extend, live
from termloom_data.terms.candidates import CandidateFinder
from termloom_data.terms.lexicon import load_lexicon
from termloom_data.terms.lookup import look_up, pairs_with_terms
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.statistics import term_statistics

log = logging.getLogger("termloom")


def mine_glossary(
    corpus: Corpus,
    out: File | None = None,
    *,
    src: str,
    tgt: str,
    only: File | None = None,
    glossary: File | None = None,
    titles: File | None = None,
    idioms: File | None = None,
    min_count: int | None = None,
    preset: str | None = None,
    model: str | None = None,
    layer: int | None = None,
    pipelines: Mapping[str, str] | None = None,
) -> list[Sense]:
    """The corpus's glossary, or with `only` the translations of the source terms listed in that file.

    The rule filters apply. For language and similarity, run `filter_corpus` first.
    """
    files, languages = paths(corpus), Languages.of(src, tgt)
    terms = section(
        TermSettings,
        "terms",
        None,
        given(glossary=glossary, titles=titles, idioms=idioms, min_count=min_count),
    )
    listed = None if only is None else read_words(Path(only))
    if out:
        write = glossary_writer(Path(out))
        protect_inputs([Path(out)], [*files, *terms.lists.values(), *paths(only or [])])
    pairs = apply_rules(table(read_corpus(files, languages), files), FilterSettings())
    require_survivors(pairs)
    if rejected := summarise(pairs, [])["rejected"]:
        log.info("Pairs left out: %s", ", ".join(f"{count:,} {reason}" for reason, count in rejected.items()))

    preset = choose_preset(preset)
    settings = section(AlignSettings, "align", preset, given(model=model, layer=layer))
    aligner = Aligner.of(settings, {})
    annotator = Annotator.of(languages, section(AnnotateSettings, "annotate", preset, given(pipelines=pipelines)))
    if listed is not None:
        pairs = extend(extend(pairs_with_terms(live(pairs), listed), annotator), aligner)
        senses = look_up(pairs, listed, languages, settings.threshold)
        found = {sense.source for sense in senses}
        if missing := [term for term in listed if term not in found]:
            log.warning("%s: no translation was found for %d terms: %s", only, len(missing), "; ".join(missing))
    else:
        finder = CandidateFinder.of(languages, terms, aligner, settings.threshold)
        load_lexicon(finder.lexicon, languages)  # A bad list fails now, not after the alignment.
        pairs = extend(extend(extend(live(pairs), annotator), aligner), finder)
        termbase = read_glossary(terms.glossary, languages) if terms.glossary else []
        senses = build_glossary(pairs, term_statistics(pairs), termbase, languages, terms)
    if out:
        write(Path(out), senses)
    return senses
