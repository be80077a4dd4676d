"""Two files with one language each as a corpus. Strings are paired by key, and a page's units by their order."""

from collections.abc import Iterator
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.formats.documents.unit import Unit
from termloom_data.formats.kinds import open_document
from termloom_data.formats.reading import Reading
from termloom_data.formats.row import ONE_COUNT, Details, Row
from termloom_data.text.languages import Languages
from termloom_data.text.plurals import plural_counts, plural_rule


def _forms(source: Unit, target: Unit, path: Path, languages: Languages) -> Iterator[Row]:
    """Yield a row for each form of the target, with the source's form for the first count that it serves."""
    counts, rule = plural_counts(languages.target), plural_rule(languages.source)
    other = source.forms.get("other", next(iter(source.forms.values())))
    for category, text in target.forms.items():
        served = counts.get(category, []) if len(target.forms) > 1 and category != "other" else []
        original = source.forms.get(rule(served[0]) if served else category, other)
        is_plural = len(source.forms) > 1
        details = Details(other_source=other, flags=ONE_COUNT * (0 < len(served) <= 2)) if is_plural else Details()
        yield Row(path, target.line, original, text, None if text.strip() else "untranslated", details)


def keyed_rows(files: tuple[Path, ...], languages: Languages, reading: Reading) -> Iterator[Row]:
    """Yield a row for each unit of either file."""
    sources, targets = (open_document(path, languages, reading)[1].units for path in files)
    if not any(unit.key for unit in (*sources, *targets)) and len(sources) != len(targets):
        raise InputError(
            f"{files[0]} has {len(sources):,} paragraphs and {files[1]} has {len(targets):,}. They are paired in "
            "their order, so give both the same structure, or align them with a tool that writes TMX."
        )
    by_key = {unit.key or number: unit for number, unit in enumerate(targets)}
    for number, source in enumerate(sources):
        target, text = by_key.pop(source.key or number, None), next(reversed([*source.forms.values()]))
        if source.state == "locked" or not target:
            yield Row(
                files[0], source.line, text, "", "not_translatable" if source.state == "locked" else "untranslated"
            )
        else:
            yield from _forms(source, target, files[1], languages)
    yield from (
        Row(files[1], unit.line, "", next(iter(unit.forms.values())), "obsolete") for unit in by_key.values()
    )
