"""Our own language detector, for text too short for langid.

A few words don't show which language they are in, but they can show which they aren't in: by their
script, or by function words and letters that belong to another language. With no such sign, there is
no doubt.
"""

from functools import cache

import regex

from termloom_data.languages import scripts
from termloom_data.text import LETTER

_FUNCTION_WORDS = {
    "cs": "a ale bude byl do je jako jsou k která které který na nebo nelze není o od po pro při s se to v z že",
    "de": "als am an auf aus bei das dem den der des die diese dieser du ein eine einen er es für hat ich im "
    "in ist kann kein keine mit nach nicht oder sich sie sind so um und von war was werden wie will wir wird "
    "wurde zu zum zur",
    "en": "a all an and are as at be been by can do for from has have he i if in is it its me my no not of on "
    "or she so that the their there they this to was we were what when which will with would you your",
    "es": "a al como con de del el en es esta este está ha la las lo los me más no para pero por puede que se "
    "son su sus un una y",
    "fr": "a au aux avec ce cette dans de des du elle en est et il je la le les me ne nous on ou par pas pour "
    "que qui se sont sur un une vous votre à été être",
    "it": "a al che con da del della di e gli i il in la le lo ma nel non per più questo se si sono un una è",
    "nl": "aan als bij dat de deze die dit een en er geen het ik in is je met naar niet of om op te uw van "
    "voor was we wordt zijn",
    "pl": "a ale czy dla do i jak jest na nie o od oraz po przez się są to w z za że",
    "pt": "a ao as com da das de do dos e em está foi mais na no não o os para por que se seu sua um uma é",
}
_LETTERS = {
    "cs": "áčďéěíňóřšťúůýž",
    "de": "äöüßé",
    "en": "é",
    "es": "áéíñóúü",
    "fr": "àâçèéêëîïôùûœ",
    "it": "àèéìòù",
    "nl": "éëï",
    "pl": "ąćęłńóśźż",
    "pt": "àáâãçéêíóôõú",
}
_SIGNS = {code: frozenset([*words.split(), *_LETTERS[code]]) for code, words in _FUNCTION_WORDS.items()}
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_KANA_OR_HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")


@cache
def own_letters(language: str) -> regex.Pattern[str]:
    """Matches a letter of the language's scripts; any letter if we don't know them."""
    names = scripts(language)
    return regex.compile("|".join(rf"\p{{{name}}}" for name in names)) if names else LETTER


def script_doubt(text: str, language: str) -> float:
    """Doubt from the script alone. A few Latin letters are a name or an acronym in any language."""
    letters = len(LETTER.findall(text))
    if language == "zh" and len(_KANA_OR_HANGUL.findall(text)) * 4 > letters:
        return 1.0
    if not letters or own_letters(language).search(text):
        return 0.0
    words = _WORD.findall(text)
    return 0.5 if len(words) <= 2 and "".join(words).isascii() else 1.0


def word_doubt(text: str, language: str) -> float:
    """Doubt that grows with each sign of another language, where there is no sign of this one."""
    if language not in _SIGNS:
        return 0.0
    seen = set(_WORD.findall(text.lower())) | {letter for letter in text.lower() if not letter.isascii()}
    own = seen & _SIGNS[language]
    lead = max(len((seen & signs) - own) for signs in _SIGNS.values()) - len(own)
    return 1 - 0.2 ** max(lead, 0)
