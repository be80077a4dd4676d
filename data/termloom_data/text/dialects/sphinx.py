"""Sphinx's reStructuredText: roles, links and substitutions. The title inside one is translated."""

import regex

from termloom_data.text.dialects.dialect import ProgramDialect, as_written, kept

_ROLE = r"(?::[a-z][\w+.-]*+){1,3}:"
_TITLED = regex.compile(
    rf"(?P<open>{_ROLE}`|(?<![\w`:])`)(?P<title>[^`<]*[^`<\s])(?P<close>\s+<[^`<>]++>`(?:__?)?)"
    r"|(?P<open>:(?:guilabel|menuselection|dfn|abbr):`)(?P<title>[^`]++)(?P<close>`)"
    r"|(?P<open>(?<![\w`:])`)(?P<title>[^`<]++)(?P<close>`__)"
)
_PAIR = regex.compile(r'(?s)<rst open="([^"]*+)" close="([^"]*+)">(.*?)</rst>')
_TOUCHING = regex.compile(r"(?<=[\p{L}\p{N}])(?=\0)|(?<=\x01)(?=[\p{L}\p{N}])")
_LITERAL = regex.compile(r"\{=``[^{}]*+\}")
_REFERENCE = regex.compile(rf"(?s)({_ROLE})?`(?:[^`]*<([^`<>]*)>|([^`]*))`(?:__?)?")


class SphinxDialect(ProgramDialect):
    has_emphasis = True
    syntax = (
        rf"``.+?``|{_ROLE}`[^`]++`|`[^`]++`__?|\|[A-Za-z](?:[\w .-]{{0,50}}\w)?\|(?:__?)?|\[(?:#\w*|\d+|\*)\]_"
    )

    def read(self, message: str) -> str:
        def pair(role: regex.Match[str]) -> str:
            return f'<rst open="{kept(role["open"])}" close="{kept(role["close"])}">{role["title"]}</rst>'

        return super().read(_TITLED.sub(pair, message))

    def write(self, text: str) -> str:
        """Markup that touches a letter isn't markup, so an escaped space is put between them."""
        marked = _PAIR.sub(lambda pair: f"\0{pair[1]}{pair[3].strip()}{pair[2]}\x01", text)
        marked = regex.sub(
            r"\0[^\x01]*+\x01|(\{=[^{}-][^{}]*+\})", lambda m: f"\0{m[1]}\x01" if m[1] else m[0], marked
        )
        return as_written(_TOUCHING.sub(r"\\ ", marked).replace("\0", "").replace("\x01", ""))

    def compared(self, source: str, target: str) -> tuple[str, str]:
        """A reference is the same with a title and without one, if it leads to the same place."""

        def destination(markup: str) -> str:
            if markup.startswith("``") or not (found := _REFERENCE.fullmatch(markup)):
                return kept(markup)
            if found[1] == ":term:":  # The glossary's terms are translated.
                return kept(found[1])
            return kept(f"{found[1] or ''}`{(found[2] or found[3]).lstrip('~!.').casefold()}`")

        def normalised(text: str) -> str:
            text = regex.sub(r"(?<!=\")\{=[^{}]*+\}", lambda part: destination(as_written(part[0])), text)
            return _PAIR.sub(lambda pair: f"{pair[3]} {destination(as_written(pair[1] + pair[2]))}", text)

        source, target = normalised(source), normalised(target)
        # A translator may mark more words as code.
        return source, _LITERAL.sub(lambda part: part[0] if part[0] in source else " ", target)


class SphinxMarkupDialect(SphinxDialect):
    """Sphinx, in a file that shows it only by the markup."""

    _markup = regex.compile(rf"{_ROLE}`|>`_|``[^`]+``|(?<!\S)\|[A-Za-z][\w.-]*\|(?!\w)")

    def fits(self, source: str, key: str) -> bool:
        return ("`" in source or "|" in source) and bool(self._markup.search(source))
