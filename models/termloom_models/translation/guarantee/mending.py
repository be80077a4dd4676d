"""Small repairs to a backend's output."""

from collections import Counter
from collections.abc import Sequence

import regex

from termloom_data.matching.demand import Demand
from termloom_data.text.damage import placeholder_damage
from termloom_data.text.markup import is_tag
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import Span, replaced

_HARD_SPACE = regex.compile(r"(?=[\xa0\u202f\u2009])(?<=(\w+))(.)(?=(\w+))")


def restore_typography(source: str, output: str) -> str:
    """Put back the source's ellipses and hard spaces, which a tokenizer turns into dots and plain spaces."""
    if "…" in source and "..." not in source:
        output = output.replace("...", "…")
    for before, space, after in () if source.isascii() else dict.fromkeys(_HARD_SPACE.findall(source)):
        output = output.replace(f"{before} {after}", before + space + after)
    return output


def restore_capital(source: str, output: str, demands: Sequence[Demand]) -> str:
    """Start the output with a capital if the source does, since a term in lower case may have come to open it."""
    first_word = output.partition(" ")[0]
    opens_verbatim = any(demand.verbatim and output.startswith(demand.term.target) for demand in demands)
    if demands and source[0].isupper() and first_word.isalpha() and first_word.islower() and not opens_verbatim:
        return output[0].upper() + output[1:]
    return output


def _replace(text: str, spans: Sequence[Span], parts: Sequence[str]) -> str:
    """Put each part in its span's place. An empty part leaves no double space behind."""
    edits: list[tuple[Span, str]] = []
    for (start, end), part in zip(spans, parts, strict=True):
        # Parts that touch, and are all removed, leave one gap.
        if edits and not part and edits[-1] == ((first := edits[-1][0][0], start), ""):
            start = first
            edits.pop()
        spare_space = not part and text[start - 1 : start] in " " and text[end : end + 1] == " "
        edits.append(((start, end + spare_space), part))
    return replaced(text, edits)


def mend_placeholders(source: str, output: str) -> str:
    """Remove added placeholders, append lost ones, and put their order right. This is the last resort."""
    lost, added, _ = placeholder_damage(source, output)
    surplus, removed = Counter(added), list[Span]()
    for span in reversed(protected_spans(output)):
        if surplus[part := output[slice(*span)]]:
            surplus[part] -= 1
            removed.append(span)
    output = _replace(output, removed[::-1], [""] * len(removed))
    output = " ".join([output.strip(), *lost]).strip()
    misplaced = placeholder_damage(source, output)[2]
    for tags in (True, False):
        parts = [part for part in misplaced if is_tag(part) == tags]
        moved = set(parts)
        spans = [span for span in protected_spans(output) if output[slice(*span)] in moved]
        output = _replace(output, spans, parts)
    return output
