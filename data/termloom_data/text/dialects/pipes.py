"""vue-i18n and Laravel, which part the forms of a plural with `|`. Those are read as exact branches."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, as_written, kept
from termloom_data.text.icu import parse_message

_HEAD = "{count, plural, "


class VueDialect(ProgramDialect):
    syntax = r"@(?:\.[a-z]+)?:(?:\([\w.-]+\)|\{[^{}]*+\}|[\w-]++(?:\.[\w-]++)*+)|\{'[^']*+'\}"
    has_fixed_branches = True
    _separator = " | "

    def fits(self, source: str, key: str) -> bool:
        is_plural = " | " in source and bool(regex.search(r"(?<!\{)\{(?:n|count)\}", source))
        return is_plural or bool(regex.search(r"(?<!\w)@(?:\.[a-z]+)?:\S|\{'", source))

    def _selectors(self, forms: list[str]) -> list[str]:
        """Two forms are for one and for more. Of three, the first is for none."""
        return [f"={count}" for count in range(len(forms) == 2, len(forms) - (len(forms) != 2))] + ["other"]

    def read(self, message: str) -> str:
        text = super().read(message)
        if len(forms := text.split("|")) == 1:
            return text
        escaped = [form.strip().replace("#", kept("#")).replace("'", "''") for form in forms]
        branches = (f"{name} {{{form}}}" for name, form in zip(self._selectors(forms), escaped, strict=True))
        return f"{_HEAD}{' '.join(branches)}}}"

    def write(self, text: str) -> str:
        if text.startswith(_HEAD) and (choices := parse_message(text).choices):
            forms = (text[branch.start : branch.end].replace("''", "'") for branch in choices[0].branches.values())
            text = self._separator.join(forms)
        return as_written(text)


class LaravelDialect(VueDialect):
    syntax = r"(?<![\w:]):[A-Za-z][A-Za-z0-9_]*+|(?<=^|\|) ?\[[\d*]+, ?[\d*]+\]"
    _separator = "|"

    def _selectors(self, forms: list[str]) -> list[str]:
        """With no ranges, Laravel takes the forms in the order of the language's categories."""
        has_ranges = forms[0].startswith(("{=%5B", "{0}", "{1}"))
        return ["one", "other"] if len(forms) == 2 and not has_ranges else super()._selectors(forms)

    def fits(self, source: str, key: str) -> bool:
        return bool(regex.search(r"(?<![^\s|(\"'>]):[A-Za-z]{2,}\w*+(?!:)", source))

    def compared(self, source: str, target: str) -> tuple[str, str]:
        """`:Name` and `:NAME` are `:name` with capitals."""
        source, target = (regex.sub(r"\{=:\w+\}", lambda name: name[0].lower(), text) for text in (source, target))
        return super().compared(source, target)
