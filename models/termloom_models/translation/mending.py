"""Small repairs to a network's output."""

from collections.abc import Sequence

import regex

from termloom_data.text.placeholders import is_tag, placeholder_damage, protected_spans

_HARD_SPACE = regex.compile(r"(?<=(\w+))([\xa0\u202f\u2009])(?=(\w+))")


def restore_typography(source: str, output: str) -> str:
    """A tokenizer makes three dots of an ellipsis, and a plain space of a hard one."""
    if "…" in source and "..." not in source:
        output = output.replace("...", "…")
    for before, space, after in _HARD_SPACE.findall(source):
        output = output.replace(f"{before} {after}", before + space + after)
    return output


def _replace(text: str, spans: Sequence[tuple[int, int]], parts: Sequence[str]) -> str:
    for (start, end), part in reversed(list(zip(spans, parts, strict=True))):
        gap = not part and text[:start][-1:] in " " and text[end : end + 1] == " "
        text = text[:start] + part + text[end + gap :]
    return text


def mend_placeholders(source: str, output: str) -> str:
    """The last resort: those that the source lacks go, a lost one is appended, and a wrong order is put right."""
    lost, added, _ = placeholder_damage(source, output)
    extra: list[tuple[int, int]] = []
    for span in reversed(protected_spans(output)):
        if (part := output[slice(*span)]) in added:
            added.remove(part)
            extra.insert(0, span)
    output = " ".join([_replace(output, extra, [""] * len(extra)).strip(), *lost]).strip()
    misplaced = placeholder_damage(source, output)[2]
    for kind in (True, False):
        parts = [part for part in misplaced if is_tag(part) == kind]
        output = _replace(output, [own for own in protected_spans(output) if output[slice(*own)] in parts], parts)
    return output
