"""The plain sentences inside a message and its translation: each branch of ICU, with no accelerator."""

from collections.abc import Iterator

from termloom_data.morphology import morphology_of
from termloom_data.text import icu
from termloom_data.text.accelerators import Accelerator, find_accelerator
from termloom_data.text.plurals import plural_counts

COUNT_SIGN = "{#}"
"""ICU's `#`, written so that it is a placeholder outside its message too."""
_MOST_PAIRS = 64


def accelerator_of(text: str, language: str) -> Accelerator | None:
    return find_accelerator(text, morphology_of(language).lemmas)


def branch_text(message: str, choice: icu.Choice, selector: str) -> str:
    """Return the text of a choice's branch, or of `other` if it has none for the selector."""
    text = message[slice(*(choice.branches.get(selector) or choice.branches.get("other") or (0, 0)))]
    for place in reversed(icu.count_signs(text) if choice.kind != "select" else []):
        text = text[:place] + COUNT_SIGN + text[place + 1 :]
    return text


def _taking(message: str, choice: icu.Choice, selector: str) -> str:
    text = branch_text(message, choice, selector).replace(f"{{{choice.name}}}", COUNT_SIGN)
    return message[: choice.start] + text + message[choice.end :]


def _missing_branches(wanted: icu.Choice, written: icu.Choice, language: str) -> list[str]:
    if wanted.kind == "select":
        return [selector for selector in wanted.branches if selector not in written.branches]
    counts = plural_counts(language, wanted.kind == "selectordinal")
    exact = {int(selector[1:]) for selector in written.branches if selector[0] == "=" and selector[1:].isdecimal()}
    needed = [name for name, numbers in counts.items() if name == "other" or not exact.issuperset(numbers)]
    return [name for name in needed if name not in written.branches]


def branch_pairs(source: str, target: str, language: str, faults: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each branch of the target with the source's branch that it translates, in their whole sentences.

    What is wrong with the target's choices is added to `faults`. `language` is the target's.
    """
    pending, done = [(source, target)], 0
    while pending and done < _MOST_PAIRS:
        source, target = pending.pop(0)
        wanted, written = next(icu.choices(source), None), list(icu.choices(target))
        partner = next((choice for choice in written if not wanted or choice.name == wanted.name), None)
        if wanted and partner:
            missing = _missing_branches(wanted, partner, language)
            faults += [f'the {wanted.kind} of "{wanted.name}" lacks the branch "{name}"' for name in missing]
            pending += [
                (_taking(source, wanted, name), _taking(target, partner, name)) for name in partner.branches
            ]
        elif partner:  # The target's language needs a plural where the source has one text.
            plain = source.replace(f"{{{partner.name}}}", COUNT_SIGN)
            pending += [(plain, _taking(target, partner, name)) for name in partner.branches]
        elif icu.has_choice_head(target) and wanted:
            faults.append(f'the {wanted.kind} of "{wanted.name}" is not well formed')
        elif wanted and wanted.kind != "select" and len(plural_counts(language)) == 1:
            pending.append((_taking(source, wanted, "other"), target.replace(f"{{{wanted.name}}}", COUNT_SIGN)))
        elif wanted:
            faults.append(f'the {wanted.kind} of "{wanted.name}" is missing')
        else:
            done += 1
            yield source, target
