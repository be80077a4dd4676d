"""One language's texts of a string in Xcode's catalog, which may vary by device and by count."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from termloom_data.formats.documents.unit import Edit
from termloom_data.formats.resources.entry import PluralUnit, Value, plural_form
from termloom_data.formats.segment import Segment
from termloom_data.formats.sides import Sides
from termloom_data.text.languages import Languages
from termloom_data.text.plurals import plural_counts

_SUBSTITUTION = re.compile(r"%(?:\d+\$)?#@(\w+)@")
Way = tuple[Any, ...]
"""The keys that lead to a text, such as `variations`, `plural`, `one`."""


def _at(content: Any, way: Way) -> Any:
    return reduce(getitem, way, content)


def _is_form(way: Way) -> bool:
    return way[-3:-1] == ("variations", "plural")


class Localization:
    """`texts` has a substitution's `%arg` as its format, such as `%lld`."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        self.content, self.texts = content, dict[Way, str]()
        self._states, self._arguments = dict[Way, str](), dict[Way, str]()
        self._read(content, (), "%arg")

    def _read(self, node: Mapping[str, Any], way: Way, argument: str) -> None:
        argument = f"%{node['formatSpecifier']}" if "formatSpecifier" in node else argument
        for name, child in sorted(node.items(), key=lambda item: item[0] != "stringUnit"):
            if name == "stringUnit":
                text = child.get("value", "")
                self._arguments[way] = argument if "%arg" in text and argument not in text else "%arg"
                self.texts[way], self._states[way] = text.replace("%arg", self._arguments[way]), child.get("state")
            elif name == "stringSet":  # The phrases of a shortcut.
                for index, text in enumerate(child.get("values", ())):
                    self.texts[*way, name, index], self._states[*way, name, index] = text, child.get("state")
            elif isinstance(child, dict):
                self._read(child, (*way, name), argument)

    @property
    def is_approved(self) -> bool:
        """Whether someone has approved a text, which may be empty on purpose."""
        return "translated" in self._states.values()

    def _forms(self, plural: Way) -> dict[str, str]:
        return {way[-1]: text for way, text in self.texts.items() if _is_form(way) and way[:-1] == plural}

    def _encoded(self, way: Way, text: str) -> str:
        return text.replace(self._arguments.get(way, "%arg"), "%arg")

    def _spelled_out(self, text: str) -> str:
        """Return a text with the general form of each of its substitutions."""
        return _SUBSTITUTION.sub(
            lambda name: self.texts.get(("substitutions", name[1], "variations", "plural", "other"), name[0]), text
        )

    def _counterpart(self, way: Way) -> tuple[str, dict[str, str]] | None:
        """Return the text and any forms that another language's text is for. That may vary in other ways."""
        stem = way[:-3] if _is_form(way) else way
        general = () if "substitutions" not in way else stem
        for place in (stem, general, (*general, "variations", "device", "other")):
            if forms := self._forms((*place, "variations", "plural")):
                forms.setdefault("other", [*forms.values()][-1])
                return forms.get(way[-1] if _is_form(way) else "", forms["other"]), forms
            if place in self.texts:
                return self.texts[place], {"other": self.texts[place]}
        return None

    def _faults(self, way: Way, language: str) -> list[str]:
        """Return, for the first form of a plural, the forms that it lacks. A language with two may need one."""
        forms = [name for name, text in self._forms(way[:-1]).items() if text.strip()]
        needed = [name for name, counts in plural_counts(language).items() if counts]
        if forms[:1] != [way[-1]] or len(needed) <= 2:
            return []
        return [f'the plural lacks the form "{name}"' for name in needed if name not in forms]

    def segments(
        self, source: "Localization", first: Segment, languages: Languages
    ) -> Iterator[tuple[Way, Segment]]:
        """Yield each of these texts beside its source."""
        names, others = (side.content.get("substitutions", {}).keys() for side in (self, source))
        is_alike = not names or names == others
        # A text that is one substitution and no more is just a plural.
        is_wrapped = not is_alike and _SUBSTITUTION.fullmatch(self.texts.get((), ""))
        for way in [way for way in self.texts if way or not is_wrapped] or [()]:
            found, target = source._counterpart(way[2:] if is_wrapped else way), self.texts.get(way, "")
            text, forms = found or (next(iter(source.texts.values()), ""), {})
            if not names or is_wrapped:
                text, forms = (
                    source._spelled_out(text),
                    {name: source._spelled_out(t) for name, t in forms.items()},
                )
            reason = None if self._states.get(way) == "translated" else "fuzzy"
            if not target.strip() or (self._states[way] == "new" and target == text):
                reason = "untranslated"
            elif not found or not (is_alike or is_wrapped):
                reason = "other_structure"
            details = first.details
            if forms and _is_form(way):
                form = plural_form(way[-1], forms, languages.target)
                details = details._replace(form=form, faults=self._faults(way, languages.target))
            yield way, first._replace(source=text, target=target, reason=reason, details=details)
            if details.faults:  # So that `translate` sees that the plural has only some of its forms.
                yield way, first._replace(source=text, details=details._replace(faults=()))

    def revised(self, texts: Mapping[Way, str], state: str = "needs_review") -> Any:
        """Return the content with these texts in place of its own."""
        content = copy.deepcopy(self.content)
        for way, text in texts.items():
            if way[-2:-1] == ("stringSet",):
                _at(content, way[:-1])["state"], _at(content, way[:-1])["values"][way[-1]] = state, text
            else:
                _at(content, way)["stringUnit"] |= {"state": state, "value": self._encoded(way, text)}
        return content

    def blank(self, first: Segment, sides: Sides) -> tuple[list[Segment], Callable[[Sequence[str], str], Any]]:
        """Return what to translate, and what makes a localisation of the translations and their state."""
        plain = [way for way in self.texts if not _is_form(way)]
        segments, forms = [first._replace(source=self.texts[way]) for way in plain], list[Way]()
        plurals = dict.fromkeys(way[:-1] for way in self.texts if _is_form(way))
        for plural in plurals:
            values = {name: Value(text, (0, 0), str) for name, text in self._forms(plural).items()}
            unit = PluralUnit(sides, first.line, first.details, values, lambda _: Edit(0, 0, ""), True)
            for segment in blank.segments if (blank := unit.blank()) else ():
                assert segment.details.form
                segments.append(segment)
                forms.append((*plural, segment.details.form.category))

        def build(texts: Sequence[str], state: str) -> Any:
            content = self.revised(dict(zip(plain, texts, strict=False)), state)
            for plural in plurals:
                _at(content, plural).clear()
            for way, text in zip(forms, texts[len(plain) :], strict=True):
                value = self._encoded((*way[:-1], "other"), text)
                _at(content, way[:-1])[way[-1]] = {"stringUnit": {"state": state, "value": value}}
            return content

        return segments, build
