"""`termloom score`."""

from pathlib import Path
from typing import Any

from termloom.arguments import File
from termloom_data.errors import InputError
from termloom_data.formats.lines import read_lines, require_equal_lines
from termloom_data.formats.lists import read_line_terms
from termloom_data.languages import Languages
from termloom_models.metrics import score_translations


def score_files(
    source: File, hyp: File, ref: File, terms: File | None = None, *, src: str, tgt: str
) -> dict[str, Any]:
    """`bleu`, `chrf`, `chrf++` and `term_success` (None with no terms), the count of `terms`, and `signatures`."""
    languages = Languages.of(src, tgt)
    sources, hypotheses, references = (list(read_lines(Path(file))) for file in (source, hyp, ref))
    counts = {str(source): len(sources), str(hyp): len(hypotheses), str(ref): len(references)}
    wanted = read_line_terms(Path(terms), languages) if terms else [[] for _ in sources]
    require_equal_lines(counts | ({str(terms): len(wanted)} if terms else {}))
    if not sources:
        raise InputError(f"{hyp}: it is empty, so there is nothing to score. Check the path.")
    return score_translations(sources, hypotheses, references, wanted, languages.target)
