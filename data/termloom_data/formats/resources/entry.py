"""The unit of a file that has one text for each key."""

from collections.abc import Callable, Mapping

from termloom_data.formats.documents.unit import Edit, Unit
from termloom_data.text.languages import Languages
from termloom_data.text.plurals import CountedText, plural_counts, plural_rule, source_for
from termloom_data.text.spans import Span


def entry_unit(
    line: int, key: str, text: str, span: Span, encode: Callable[[str], str], locked: bool = False
) -> Unit:
    """Return the unit of a string that stands at `span`. `encode` writes a translation as the file needs it."""
    return Unit(
        line,
        [CountedText(text)],
        lambda filled: [Edit(*span, encode(filled.texts[0]))],
        "locked" if locked or not text.strip() else "empty",
        key,
        {"other": text},
        span,
    )


def plural_sources(forms: Mapping[str, str], languages: Languages) -> dict[str, CountedText]:
    """Return the text to translate for each of the target's plural categories."""
    categories, rule = plural_counts(languages.target), plural_rule(languages.source)
    return {name: source_for(forms, counts, len(categories), rule) for name, counts in categories.items()}
