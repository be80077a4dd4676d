"""Writing a request's messages from a template. The user's text is only ever a value, and never a template."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from babel import Locale as NamedLocale
from babel import UnknownLocaleError
from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from termloom_data.errors import InputError
from termloom_data.memory.index import Match
from termloom_data.text.languages import Locale
from termloom_models.translation.llm.briefing import BriefedTerm, Briefing, NotedSense
from termloom_models.translation.llm.settings import TEMPLATES

Messages = list[dict[str, str]]
CONTROL_TOKEN = re.compile(r"<(?=[|｜])|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_[A-Z]+)\])")
"""The start of a chat model's token such as `<|im_end|>`, which some servers obey wherever it stands."""
_MARKUP = re.compile(rf"<(?=[/\w])|{CONTROL_TOKEN.pattern}")
_LONGEST_CONTEXT = 600
_SAMPLE_SOURCE = "Open the file N1."
_SAMPLE = Briefing(
    [BriefedTerm("file", [NotedSense("Datei", "On a disk")], True, False, ["Akte"])],
    [Match("Close the file.", "Schließe die Datei.", 0.5)],
    ["Before."],
    ["After."],
    ["Write Datei."],
    key="menu.open",
    note="A button",
    limit=30,
)
_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def read_template(name: str, setting: str) -> str:
    """Return the text of one of our templates, or of a file."""
    if name in TEMPLATES:
        return (files(__package__) / "templates" / f"{name}.jinja").read_text(encoding="utf-8")
    try:
        return Path(name).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8"
        raise InputError(f"{setting}: {name}: {cause}. Name {', '.join(TEMPLATES)} or a Jinja file.") from None


def language_name(code: str) -> str:
    """Return a language's English name, with the script or the region that the code has."""
    locale = Locale.of(code)
    try:
        english = NamedLocale("en")
        details = [english.scripts[locale.script]] if locale.script else []
        details += [english.territories[locale.region]] if locale.region else []
        return english.languages[locale.language] + f" ({', '.join(details)})" * bool(details)
    except (KeyError, UnknownLocaleError):
        return f"the language with the code {locale}"


def _as_data(text: str) -> str:
    """Return a text as one line, in which nothing can close a tag of a template or end a turn of the chat."""
    line = " ".join(_MARKUP.sub("‹", text).split())
    return line if len(line) <= _LONGEST_CONTEXT else f"{line[:_LONGEST_CONTEXT]}…"


def _term_as_data(term: BriefedTerm) -> BriefedTerm:
    return term._replace(
        source=_as_data(term.source),
        senses=[NotedSense(*map(_as_data, sense)) for sense in term.senses],
        forbidden=list(map(_as_data, term.forbidden)),
    )


class PromptTemplate:
    """A template whose output is the user's message. Its variable `system`, if it sets one, is the system's."""

    def __init__(self, text: str, name: str, locales: Sequence[str], style: str) -> None:
        """Compile the template and try it, so that a mistake costs no request. Errors give it this `name`."""
        source_language, self.target_language = map(language_name, locales)
        self._name = name
        self._constants = {
            "source_language": source_language,
            "target_language": self.target_language,
            "style": style,
        }
        try:
            self._used = meta.find_undeclared_variables(_JINJA.parse(text))
            self._template = _JINJA.from_string(text)
        except TemplateSyntaxError as error:
            raise InputError(f"{name}, line {error.lineno}: {str(error.message).rstrip('.')}. Mend it.") from None
        known = self._variables(_SAMPLE_SOURCE, [], _SAMPLE)
        for unknown in sorted(self._used - known.keys() - {"system"}):
            raise InputError(f"{name}: there is no variable `{unknown}`. Use {', '.join(known)}.")
        if style and "style" not in self._used:
            raise InputError(f"{name}: it doesn't show the style note. Add {{{{ style }}}}, or remove the note.")
        for briefing in (_SAMPLE, Briefing()):
            if _SAMPLE_SOURCE not in self.messages(_SAMPLE_SOURCE, ["N1"], briefing)[-1]["content"]:
                raise InputError(f"{name}: it doesn't show the sentence. Add {{{{ source }}}}.")

    def _variables(self, source: str, masks: Sequence[str], briefing: Briefing) -> Mapping[str, object]:
        return {
            "source": source,
            **self._constants,
            "terms": list(map(_term_as_data, briefing.terms)),
            "masks": masks,
            "matches": [
                Match(_as_data(match.source), _as_data(match.target), match.score) for match in briefing.matches
            ],
            "before": list(map(_as_data, briefing.before)),
            "after": list(map(_as_data, briefing.after)),
            "key": _as_data(briefing.key),
            "note": _as_data(briefing.note),
            "limit": briefing.limit,
            "owed": list(map(_as_data, briefing.owed)),
        }

    def messages(self, source: str, masks: Sequence[str], briefing: Briefing) -> Messages:
        """Return the messages for a masked sentence. A template with no `owed` gets that put before it."""
        try:
            rendered = self._template.make_module(dict(self._variables(source, masks, briefing)))
        except (TemplateError, TypeError, ValueError, LookupError, ArithmeticError) as error:
            raise InputError(f"{self._name}: {str(error).rstrip('.')}. Mend the template.") from None
        system, user = str(getattr(rendered, "system", "")).strip(), str(rendered).strip()
        if briefing.owed and "owed" not in self._used:
            user = "\n".join([*map(_as_data, briefing.owed), "", user])
        return [*([{"role": "system", "content": system}] if system else []), {"role": "user", "content": user}]
