"""Java's MessageFormat, in which any apostrophe quotes. Its `choice` is read as a plural with exact branches."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, as_written, kept
from termloom_data.text.icu import Choice, Message, parse_message

_ARGUMENT = regex.compile(r"\{\s*\d+\s*[,}]")
_QUOTED = regex.compile(r"''|'(?:[^']|'')*+'?")
_QUOTED_SYNTAX = r"'[{}<#|][^'\d]*+'"
_LONE_APOSTROPHE = regex.compile(rf"''|{_QUOTED_SYNTAX}|(')")
_QUOTED_WORDS = regex.compile(rf"(?:''|{_QUOTED_SYNTAX})(*SKIP)(*FAIL)|(?<!\w)'([^'{{}}]++)'(?![\w'])")
_CHOICE = regex.compile(r"\{\s*(\d+)\s*,\s*choice\s*,((?:[^{}]++|\{[^{}]*+\})*+)\}")
_BRANCH = regex.compile(r"(?s)\s*(-?\d+(?:\.\d+)?)\s*([#<≤])(.*)")


def _as_plural(choice: regex.Match[str]) -> str:
    branches = [_BRANCH.fullmatch(branch) for branch in choice[2].split("|")]
    if not all(branches):
        return choice[0]
    written = (
        f"={'over' if branch[2] == '<' else ''}{branch[1].replace('.', '_')} {{{branch[3]}}}"
        for branch in filter(None, branches)
    )
    return f"{{{choice[1]}, plural, {' '.join(written)}}}"


def _written(text: str, message: Message, apostrophe: str) -> str:
    pieces = []
    for part in message.parts:
        if not isinstance(part, Choice):
            pieces.append(text[part.start : part.end].replace("''", "'").replace("'", apostrophe))
            continue
        limits = (name[1:].replace("_", ".") for name in part.branches)
        heads = (f"{limit.removeprefix('over')}{'<' if limit.startswith('over') else '#'}" for limit in limits)
        # A branch with an argument is parsed twice, so no number of apostrophes is right in all branches.
        bodies = (_written(text, branch, "’") for branch in part.branches.values())
        pieces.append(f"{{{part.name},choice,{'|'.join(map(str.__add__, heads, bodies))}}}")
    return "".join(pieces)


class JavaDialect(ProgramDialect):
    has_fixed_branches = True

    def fits(self, source: str, key: str) -> bool:
        """A source that MessageFormat would garble is for a program that fills in the arguments by itself."""
        is_sound = self.mended(bare := _QUOTED_WORDS.sub(" ", source)) == bare
        return is_sound and bool(_ARGUMENT.search(source)) and ", plural," not in source

    def read(self, message: str) -> str:
        text = _QUOTED.sub(
            lambda part: part[0] if part[0] == "''" else kept(as_written(part[0])),
            super().read(_QUOTED_WORDS.sub(r"\1", message)),
        )
        with_plurals = _CHOICE.sub(_as_plural, text)
        return text.replace("''", "'") if with_plurals == text else with_plurals

    def mended(self, message: str) -> str:
        return _LONE_APOSTROPHE.sub(lambda part: "''" if part[1] else part[0], message)

    def write(self, text: str) -> str:
        return super().write(_written(text, parse_message(text), "''"))


class JavaLikeDialect(ProgramDialect):
    """Numbered arguments for a runtime that may be MessageFormat. An elision's apostrophe is made safe in all."""

    def fits(self, source: str, key: str) -> bool:
        return bool(_ARGUMENT.search(source))

    def write(self, text: str) -> str:
        return super().write(regex.sub(r"(?<=\p{L})'(?=[\p{L}{])", "’", text))
