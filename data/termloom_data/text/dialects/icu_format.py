"""ICU's MessageFormat, and the forms of it in Flutter and Angular, which have no quoting."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, kept
from termloom_data.text.icu import has_choice_head

_QUOTED = regex.compile(r"''|'[{}<](?:[^']|'')*+'?")
_QUOTED_IN_CHOICES = regex.compile(r"''|'[{}<#](?:[^']|'')*+'?")
_ELISION = regex.compile(r"(?<=\p{L})'(?=[{<#])")
_BEFORE_SYNTAX = regex.compile(r"(?<!')((?:'')*+')(?=[{}<#])")


class IcuDialect(ProgramDialect):
    """An apostrophe before a brace, a tag or a `#` starts quoted text, and two of them are one."""

    def read(self, message: str) -> str:
        message, has_choices = super().read(message), has_choice_head(message)

        def unquoted(part: regex.Match[str]) -> str:
            if part[0].startswith("'{="):  # It stands before an option, where it quotes nothing.
                return part[0]
            return kept(part[0]) if part[0] != "''" else part[0] if has_choices else "'"

        return (_QUOTED_IN_CHOICES if has_choices else _QUOTED).sub(unquoted, message)

    def mended(self, message: str) -> str:
        return _ELISION.sub("’", message)

    def write(self, text: str) -> str:
        # The typographic apostrophe is right even where a file that looks like ICU is read by something else.
        return super().write(_BEFORE_SYNTAX.sub(r"\1'", self.mended(text)))


class IcuChoicesDialect(IcuDialect):
    """ICU, in a format that shows it only by a plural or a select."""

    def fits(self, source: str, key: str) -> bool:
        return has_choice_head(source)


class AngularDialect(ProgramDialect):
    def fits(self, source: str, key: str) -> bool:
        return "{VAR_PLURAL" in source or "{VAR_SELECT" in source

    def read(self, message: str) -> str:
        return super().read(message.replace("'", "''") if has_choice_head(message) else message)

    def write(self, text: str) -> str:
        return super().write(text.replace("''", "'") if has_choice_head(text) else text)


class FlutterDialect(AngularDialect):
    exact_is_category = True

    def fits(self, source: str, key: str) -> bool:
        return True

    def mended(self, message: str) -> str:
        return _ELISION.sub("’", message)  # A project may have turned ICU's quoting on.

    def write(self, text: str) -> str:
        return self.mended(super().write(text))
