"""printf and its kin, in which a percent sign that starts no placeholder must be doubled."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, kept
from termloom_data.text.placeholders import is_printf, protected_parts, protected_set

_MACRO = r"%(?:\d+\$)?[-+#0]?\d*<PRI\w+>"
_PERCENT = regex.compile(
    rf"{_MACRO}|%(?:\d+\$)?[-+#0]*(?:\*\d*\$?|\d+)?(?:\.\*\d+\$)?(?:\.\d+)?[a-zA-Z](?!\p{{L}}{{2}})|(%)"
)


def _with_strays(message: str, stray: str) -> str:
    """Return a message with other text in the place of each percent sign that starts no placeholder."""
    if "%" not in message:
        return message
    protected = protected_set(message)
    return _PERCENT.sub(
        lambda sign: stray if sign[1] and not protected.overlaps(sign.span()) else sign[0], message
    )


class PrintfDialect(ProgramDialect):
    syntax = _MACRO

    def fits(self, source: str, key: str) -> bool:
        has_arguments = "%" in source and ("<PRI" in source or any(map(is_printf, protected_parts(source))))
        return has_arguments and self.mended(source) == source

    def read(self, message: str) -> str:
        return _with_strays(super().read(message), kept("%"))

    def mended(self, message: str) -> str:
        return _with_strays(message, "%%")

    def write(self, text: str) -> str:
        return self.mended(super().write(text))

    def compared(self, source: str, target: str) -> tuple[str, str]:
        return super().compared(source.replace("%%", " "), target.replace("%%", " "))  # It is only a sign.
