"""A browser extension's messages, whose `$NAME$` has no letter case, and in which `$$` is a dollar sign."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, kept


class ExtensionDialect(ProgramDialect):
    syntax = r"(?<!\$\w+)\$\$++"

    def compared(self, source: str, target: str) -> tuple[str, str]:
        source, target = (
            regex.sub(r"\$\w+\$", lambda name: name[0].upper(), text).replace(kept("$$"), " ")
            for text in (source, target)
        )
        return super().compared(source, target)
