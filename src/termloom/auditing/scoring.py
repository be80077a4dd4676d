"""`termloom score`: scoring translations and their terms against references."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from termloom.arguments import File
from termloom_data.alignment.aligner import AlignSettings
from termloom_data.alignment.on_demand import LazyAligner
from termloom_data.errors import InputError
from termloom_data.formats.corpora.wmt import has_terms, read_side, read_terms
from termloom_data.formats.io.lines import require_equal_lines
from termloom_data.presets import align_quality
from termloom_data.text.languages import Languages
from termloom_models.metrics.bootstrap import intervals
from termloom_models.metrics.comet import check_comet, comet_scores
from termloom_models.metrics.scorecard import Scorecard


def score_files(
    source: File,
    hyp: File,
    ref: File,
    terms: File | None = None,
    *,
    src: str,
    tgt: str,
    against: File | None = None,
    comet: Sequence[str] = (),
) -> dict[str, Any]:
    """Score the translations in `hyp`, and return every metric by its name.

    A metric of terms is None where there are no terms for it. The result also has `signatures`, `by_length` and
    `ambiguous`. With another system's output to compare `against`, `bootstrap` has the paired intervals. `comet`
    is COMET's command, with any arguments.
    """
    languages, source_file = Languages.of(src, tgt), Path(source)
    check_comet(comet, "--comet")
    sources = read_side(source_file, languages.source, source_file)
    targets = {file: read_side(Path(file), languages.target, source_file) for file in (hyp, ref, against) if file}
    terms = terms or (ref if has_terms(Path(ref)) else None)
    wanted = read_terms(Path(terms), languages, source_file) if terms else [[] for _ in sources]
    counts = {str(source): len(sources)} | {str(file): len(lines) for file, lines in targets.items()}
    require_equal_lines(counts | ({str(terms): len(wanted)} if terms else {}))
    if not sources:
        raise InputError(f"{hyp}: it is empty, so there is nothing to score. Check the path.")

    def score(file: File, align: LazyAligner | None) -> Scorecard:
        card = Scorecard.of(sources, targets[file], targets[ref], wanted, languages.target, align)
        if comet:
            card.add("comet", comet_scores(comet, sources, targets[file], targets[ref]))
        return card

    card = score(hyp, LazyAligner(AlignSettings(**align_quality("fast"))))
    paired = {"bootstrap": intervals(card, score(against, None), np.ones(len(sources)))} if against else {}
    return card.summary() | paired
