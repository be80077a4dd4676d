"""gettext catalogs, as text (.po) or compiled (.mo)."""

import struct
from collections.abc import Iterator
from pathlib import Path

import polib

from termloom_data.errors import InputError
from termloom_data.formats.row import Row
from termloom_data.languages import Languages, parse_language


def _load(path: Path) -> polib.POFile | polib.MOFile:
    try:
        if path.suffix.lower() == ".mo":
            return polib.mofile(str(path))
        # polib trips over a byte-order mark, so it gets decoded text. The newline stops it from
        # taking that text for a file name.
        encoding = polib.detect_encoding(str(path))
        text = path.read_bytes().decode(encoding).removeprefix("\ufeff")
        return polib.pofile(text.translate(_SHIELD) + "\n")
    except (OSError, ValueError, struct.error) as error:
        raise InputError(
            f"{path}: this is not a readable gettext catalog ({error}). `msgfmt --check` shows what to mend."
        ) from None


# polib breaks lines wherever str.splitlines does. Inside a message these are only white space.
_SHIELD = dict.fromkeys(map(ord, "\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def read_catalog(path: Path, languages: Languages) -> Iterator[Row]:
    """Every entry, a plural as two rows. A catalog in the source language is read backwards."""
    catalog = _load(path)
    declared = parse_language(catalog.metadata.get("Language"))
    if declared not in (None, languages.source, languages.target):
        raise InputError(
            f"{path}: its header says Language: {catalog.metadata['Language']}, but the languages are "
            f"{languages.source} and {languages.target}. Correct the one or the other."
        )
    for number, entry in enumerate(catalog, 1):
        forms = [text for _, text in sorted(entry.msgstr_plural.items())]
        if not forms:
            texts = [(entry.msgid, entry.msgstr)]
        elif len(forms) == 1:  # One form serves every count, so it translates the plural.
            texts = [(entry.msgid_plural, forms[0])]
        else:
            texts = [(entry.msgid, forms[0]), *((entry.msgid_plural, form) for form in forms[1:])]
        for original, translation in texts:
            reason = None
            if entry.obsolete:
                reason = "obsolete"
            elif not translation:
                reason = "untranslated"
            elif "fuzzy" in getattr(entry, "flags", ()):
                reason = "fuzzy"
            sides = (translation, original) if declared == languages.source else (original, translation)
            yield Row(path, getattr(entry, "linenum", None) or number, *sides, reason)
