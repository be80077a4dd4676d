"""What the names of a table's columns, or of a record's fields, mean."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from termloom_data.errors import AmbiguousInputError
from termloom_data.formats.sides import Sides, language_of
from termloom_data.text.languages import NAMES

SIDES = ("source", "target")
_ALIASES = {
    "source": "source, src, original, source text, source term, source string, source segment, source sentence, "
    "source phrase, src text, src term, original text, msgid, term, quelle, quelltext, ausgangstext, "
    "ausgangssprache, begriff, origen, terme, 原文, 源文本, 源语言, 术语, 원문",
    "target": "target, tgt, trg, translation, target text, target term, target string, target segment, "
    "target sentence, target phrase, tgt text, tgt term, translated text, msgstr, ziel, zieltext, zielsprache, "
    "übersetzung, cible, traduction, destino, traducción, 译文, 訳文, 目标文本, 目标语言, 翻译, 번역",
    "source_language": "source lang, source language, src lang, source locale",
    "target_language": "target lang, target language, tgt lang, trg lang, target locale",
    "status": "status, term status, usage status, administrative status",
    "pos": "pos, part of speech, word class, wortart, 词性",
    "note": "note, notes, comment, comments, remark, remarks, description, definition, explanation, usage note, "
    "context, notiz, anmerkung, bemerkung, kommentar, 备注, 注释, 说明, 定义",
    "forbidden": "forbidden, is forbidden, prohibited, do not use, verboten, 禁用",
    "dnt": "dnt, do not translate, untranslatable, non translatable, nicht übersetzen, 不翻译",
    "translatable": "translatable",
} | {
    name: name.replace("_", " ")
    for name in ("kind", "count", "score", "example_source", "example_target", "format", "correction")
}
_MEANINGS = {
    alias.replace(" ", ""): meaning for meaning, aliases in _ALIASES.items() for alias in aliases.split(", ")
}
_ROLE_WORDS = {"source", "target", "src", "tgt", "term", "terms", "text", "string", "segment", "sentence",
               "translation", "original"}  # fmt: skip
_LONGEST = 60


def _words(text: str) -> tuple[str, ...]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return tuple(re.findall(r"[^\s_\-–()\[\]（）/.,:*#>\"'\ufeff]+", parted.lower()))


@cache
def _spoken(codes: tuple[str, str]) -> tuple[dict[tuple[str, ...], str], dict[tuple[str, ...], str]]:
    """The names of languages, and of regions and scripts, in English and in the pair's languages."""
    from babel import Locale, localedata

    languages: dict[tuple[str, ...], str] = {("汉语",): "zh", ("漢語",): "zh"}
    qualifiers: dict[tuple[str, ...], str] = {("uk",): "GB", ("usa",): "US", ("prc",): "CN"}
    for code in filter(localedata.exists, ("en", *codes, *["zh_Hant"] * ("zh" in codes))):
        locale = Locale.parse(code)
        for tag, name in locale.languages.items():
            if tag.partition("_")[0] in (*NAMES, *codes):
                languages |= {_words(form): tag for form in (name, name.replace("语", "文"))}
        qualifiers |= {_words(name): tag for tag, name in (*locale.territories.items(), *locale.scripts.items())}
    return languages, qualifiers


def _as_tag(words: tuple[str, ...], codes: tuple[str, str]) -> str | None:
    from langcodes import tag_is_valid

    languages, qualifiers = _spoken(codes)
    if words in languages:
        return languages[words]
    for size in range(len(words) - 1, 0, -1):
        if name := languages.get(words[:size]):
            rest = words[size:]
            if qualifier := qualifiers.get(rest) or (rest[0] if len(rest) == 1 and len(rest[0]) == 2 else None):
                return f"{name}-{qualifier}"
            if (code := _as_tag(rest, codes)) and language_of(code) == language_of(name):  # English (en-GB)
                return code
    tag = "-".join(words)
    if re.fullmatch(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?", tag) and tag_is_valid(tag):
        known = {language_of(code) for code in (*NAMES, *codes)}
        return tag if language_of(tag) in known else None
    return None


@lru_cache(maxsize=4096)
def _label(cell: str, codes: tuple[str, str]) -> tuple[str, str]:
    """What a name means, and the language that it names. Either may be empty."""
    words = _words(cell) if len(cell) <= _LONGEST else ()
    if not words or "".join(words) in _MEANINGS:
        return _MEANINGS.get("".join(words), ""), ""
    if tag := _as_tag(tuple(word for word in words if word not in _ROLE_WORDS), codes):
        return "", tag
    for cut in range(1, len(words)):  # Note (German), DE status
        for meaning, language in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            if (known := _MEANINGS.get("".join(meaning))) and (tag := _as_tag(language, codes)):
                spoken = language_of(tag)
                # A source term's standing doesn't bear on its translation.
                allowed = codes[1:] if known in ("status", "forbidden") else codes
                return (known if spoken in map(language_of, allowed) and known not in SIDES else ""), ""
    return "", ""


def languages_named(cells: Sequence[str], sides: Sides) -> list[str]:
    """For each cell the language that it names, or nothing."""
    return [_label(cell, sides.codes)[1] for cell in cells]


def meanings(cells: Sequence[str], sides: Sides) -> list[str]:
    return [_label(cell, sides.codes)[0] for cell in cells]


def chosen_columns(cells: Sequence[str], sides: Sides) -> list[list[int]] | None:
    """The places of the two `columns`, if these cells have both names. A number is a place."""
    places = []
    for name in sides.reading.columns or ():
        named = [at for at, cell in enumerate(cells) if _words(cell) == _words(name)][:1]
        places.append([int(name) - 1] if name.isdecimal() and 0 < int(name) <= len(cells) else named)
    return places if places and all(places) and places[0] != places[1] else None


def _found_columns(cells: Sequence[str], sides: Sides, where: object) -> list[list[int]] | None:
    own, tags = meanings(cells, sides), languages_named(cells, sides)
    by_language = sides.pick(tags, where) if any(tags) else ([], [])
    by_role = [[at for at, name in enumerate(own) if name == side] for side in SIDES]
    if all(exact := [[at for at in places if _words(cells[at])[-1] in SIDES] for places in by_role]):
        by_role = exact
    # Beside two languages, a column named Source says where the term was found.
    places = list(by_language) if all(by_language) else [a or b for a, b in zip(by_role, by_language, strict=True)]
    return places if all(places) else None


def name_columns(cells: Sequence[str], sides: Sides, where: object) -> tuple[str, ...] | None:
    """Each column's meaning, if these cells are a header: one `source`, one `target`, and nothing if unknown."""
    columns = sides.reading.columns
    if columns and all(map(str.isdecimal, columns)):
        known = zip(meanings(cells, sides), languages_named(cells, sides), strict=True)
        places = chosen_columns(cells, sides) if len({own for own in known if any(own)}) > 1 else None
    else:
        places = chosen_columns(cells, sides) if columns else _found_columns(cells, sides, where)
    if not places:
        return None
    if rivals := next((own for own in places if len(own) > 1), None):
        told = " and ".join(f"{at + 1} ({cells[at].strip()})" for at in rivals)
        raise AmbiguousInputError.by("columns", f"{where}: the columns {told} name the same side.")
    names = ["" if name in SIDES else name for name in meanings(cells, sides)]
    for side, (place,) in zip(SIDES, places, strict=True):
        names[place] = side
    return tuple(names)
