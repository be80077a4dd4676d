"""Qt's arguments, `%1` and `%n`, which may touch a word or a percent sign, and Qt's own plural rules."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, kept
from termloom_data.text.placeholders import protected_parts

_JOINER = "\u2060"
"""It parts an argument from what printf would take for more of it, as in `%1ms` and Turkish `%%1`."""
_TOUCHING = regex.compile(
    r"(?:://\S++|<[^<>]*+>)(*SKIP)(*FAIL)|(?<=%L?(?:\d\d?|n))(?=[A-Za-z$@]|\.\d)|(?<=%)(?=%L?[\dn])"
)

_LANGUAGES_BY_RULE = {
    "nplurals=1; plural=0": "bo dz fa gn hu id ja jv ko ms my om su th tr tt vi yo za zh",
    "nplurals=2; plural=n>1": "br fil fr hy ti wa pt_BR",
    "nplurals=2; plural=n%10!=1 || n%100==11": "is",
    "nplurals=3; plural=n==1 ? 0 : n==2 ? 1 : 2": "dv ga gv iu mi sa se",
    "nplurals=3; plural=n==1 ? 0 : n>=2 && n<=4 ? 1 : 2": "cs sk",
    "nplurals=3; plural=n%10==1 ? 0 : n%10==2 ? 1 : 2": "mk",
    "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n!=0 ? 1 : 2": "lv",
    "nplurals=3; plural=n==1 ? 0 : n==0 || n%100>0 && n%100<20 ? 1 : 2": "ro",
    "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10!=0 && n%100/10!=1 ? 1 : 2": "lt",
    "nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 && n%100/10!=1 ? 1 : 2": "pl",
    "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && n%100/10!=1 ? 1 : 2": "be bs hr ru sr uk",
    "nplurals=4; plural=n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3": "sl",
    "nplurals=4; plural=n==1 ? 0 : n==0 || n%100>=1 && n%100<=10 ? 1 : n%100>=11 && n%100<=19 ? 2 : 3": "mt",
    "nplurals=4; plural=n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3": "gd",
    "nplurals=5; plural=n==0 ? 0 : n==1 ? 1 : n<=5 ? 2 : n==6 ? 3 : 4": "cy",
    "nplurals=6; plural=n<3 ? n : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5": "ar",
}
"""The forms that `lrelease` expects, in its order. They are not CLDR's. Any other language has English's."""


def qt_plural_forms(locale: str) -> str:
    """Return Qt's rule for a locale such as `pt-BR`, written as gettext's `Plural-Forms`."""
    locale = locale.replace("-", "_")
    names = {locale, locale.partition("_")[0]}
    rules = (rule for rule, languages in _LANGUAGES_BY_RULE.items() if not names.isdisjoint(languages.split()))
    return next(rules, "nplurals=2; plural=n!=1")


_NUMBERED = regex.compile(r"%L?\d\d?")


class QtDialect(ProgramDialect):
    syntax = "%Ln"

    def read(self, message: str) -> str:
        return super().read(_TOUCHING.sub(_JOINER, message))

    def write(self, text: str) -> str:
        return super().write(text).replace(_JOINER, "")

    def for_model(self, text: str) -> str:
        return text.replace(_JOINER, " ")

    def compared(self, source: str, target: str) -> tuple[str, str]:
        """`%L1` is `%1` in the locale's digits. Qt knows HTML by any tag."""
        target = f"<html>{target}" if "<html" in source else target
        source, target = (
            regex.sub(r"%L(?=\d)", "%", text).replace(kept("%Ln"), "%n") for text in (source, target)
        )
        return super().compared(source, target)


class QtArgumentsDialect(QtDialect):
    """Qt's arguments in another format. `%1s` alone could be printf's."""

    def fits(self, source: str, key: str) -> bool:
        return "%" in source and any(map(_NUMBERED.fullmatch, protected_parts(source)))
