"""What Termloom knows of each language's words. Code outside this folder never tests for a language's code.

A new language is a module here and an entry in `MORPHOLOGIES`. One with no entry gets the plain `Morphology`.
"""

from functools import cache

from termloom_data.morphology import (
    chinese,
    czech,
    dutch,
    english,
    french,
    german,
    italian,
    korean,
    polish,
    portuguese,
    russian,
    spanish,
    ukrainian,
)
from termloom_data.morphology.compounding import Compounding
from termloom_data.morphology.plain import Morphology

MORPHOLOGIES: dict[str, Morphology] = {
    "cs": czech.CZECH,
    "de": german.GERMAN,
    "en": english.ENGLISH,
    "es": spanish.SPANISH,
    "fr": french.FRENCH,
    "it": italian.ITALIAN,
    "ko": korean.KOREAN,
    "nl": dutch.DUTCH,
    "pl": polish.POLISH,
    "pt": portuguese.PORTUGUESE,
    "ru": russian.RUSSIAN,
    "uk": ukrainian.UKRAINIAN,
    "zh": chinese.CHINESE,
    # Of these languages we know a trait or two, which need no module.
    **{code: Compounding(code) for code in ("af", "et", "is", "nn", "sv")},
    **{code: Compounding(code, dotted_ordinals=True) for code in ("da", "fi", "hu", "nb", "no")},
    **{code: Morphology(code, dotted_ordinals=True) for code in ("sk", "sl", "tr")},
    **{code: Morphology(code, head_first=True) for code in ("ca", "ro")},
    "ja": Morphology("ja", spaced=False, full_width_marks=".!?()"),
    "th": Morphology("th", spaced=False),
}
_plain = cache(Morphology)


def morphology_of(code: str) -> Morphology:
    """Return the morphology of the language with this code."""
    return MORPHOLOGIES.get(code) or _plain(code)
