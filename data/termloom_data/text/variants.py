"""The sentences that a translated message can show, each beside the source's sentence for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from termloom_data.text.dialects import GUESSED
from termloom_data.text.dialects.dialect import EXACT_CATEGORIES, Dialect, Forms
from termloom_data.text.icu import (
    Choice,
    Message,
    TextPart,
    choice_names,
    exact_count,
    has_choice_head,
    parse_message,
)
from termloom_data.text.languages import Languages
from termloom_data.text.plurals import count_placeholder, plural_rule

_MOST_GROWTH, _FREE_CHARACTERS = 8, 20_000
"""How much longer than a message its sentences may be in all. Past that, a branch is taken without its frame."""


class Variant(NamedTuple):
    """One branch of a translation in its whole sentence. Each other choice there takes `other`."""

    source: str
    target: str
    general: str
    """The source with `other` for each plural. Any form may have been translated from that."""
    pieces: Sequence[TextPart]
    """The places of the target's parts in its message."""
    counts: Mapping[str, str | None] = {}
    """For each plural's name, the target's selector. It is None if that serves one count, and may spell it."""


def shown(text: str, piece: TextPart) -> str:
    """Return a piece's text. A `#` is written as the argument that it shows."""
    return f"{{{piece.count_of}}}" if piece.count_of else text[piece.start : piece.end]


def _flattened(
    message: Message, select: Callable[[Choice], str], met: list[tuple[Choice, str]]
) -> Iterator[TextPart]:
    """Yield the pieces of the branches that `select` takes, and add each choice with its selector to `met`."""
    for part in message.parts:
        if isinstance(part, Choice):
            met.append((part, selector := select(part)))
            yield from _flattened(part.branches[selector], select, met)
        else:
            yield part


def _paths(message: Message) -> Iterator[dict[int, str]]:
    """Yield the way to each branch that `other` alone doesn't lead to: selectors by their choices' places."""
    for choice in message.choices:
        for selector, branch in choice.branches.items():
            if selector != choice.default:
                yield {choice.start: selector}
            yield from ({choice.start: selector} | path for path in _paths(branch))


class _BranchAligner:
    def __init__(self, source: str, target: str, languages: Languages, dialect: Dialect) -> None:
        self._dialect = dialect
        self._source, self._target, self._languages = source, target, languages
        self._compared: set[tuple[int, int]] = set()
        self._headed = choice_names(target)
        self.faults: dict[str, None] = {}

    def _source_selector(self, wanted: Choice, written: Choice, selector: str) -> str:
        """Return the source's branch that a branch of the target translates."""
        if selector not in wanted.branches and wanted.kind != "select":
            if (count := exact_count(selector)) is not None:
                selector = plural_rule(self._languages.source, wanted.kind == "selectordinal")(
                    count - written.offset
                )
            elif selector == "one" and "=1" not in written.branches:
                selector = "=1"
        return selector if selector in wanted.branches else wanted.default

    def _source_for(self, wanted: Choice, written: Choice, selector: str) -> str:
        """A branch that also serves 21 translates no singular that spells its count out."""
        own = self._source_selector(wanted, written, selector)
        if wanted.kind == "select" or own == wanted.default or len(self._served(written, selector)) <= 2:
            return own
        texts = {
            form: "".join(shown(self._source, part) for part in branch.parts if isinstance(part, TextPart))
            for form, branch in (("one", wanted.branches[own]), ("other", wanted.branches[wanted.default]))
        }
        count = count_placeholder(texts, wanted.name)
        return wanted.default if count and count not in texts["one"] else own

    def _served(self, choice: Choice, selector: str) -> set[int]:
        """Return some of the counts that a branch of the target serves."""
        if self._dialect.exact_is_category:
            selector = EXACT_CATEGORIES.get(selector, selector)
        return set(self._counts(choice).get(selector, ())) - choice.exact_counts

    def _counts(self, choice: Choice) -> Forms:
        if self._dialect.has_fixed_branches:
            return {}
        return self._dialect.forms(self._languages.target, choice.kind == "selectordinal")

    def _compare(self, wanted: Choice, written: Choice | None) -> bool:
        """Note what is wrong with the target's form of a choice, and return whether its text can be judged."""
        named = f'the {wanted.kind} of "{wanted.name}"'
        if not written:
            is_needed = wanted.kind == "select" or len(self._counts(wanted)) > 1
            is_broken = wanted.name in self._headed
            if is_needed or is_broken:
                self.faults[f"{named} is {'not well formed' if is_broken else 'missing'}"] = None
            return not (is_needed or is_broken)
        if (wanted.start, written.start) not in self._compared:
            self._compared.add((wanted.start, written.start))
            exact, present = written.exact_counts, set(written.branches)
            if self._dialect.exact_is_category:
                present |= {EXACT_CATEGORIES.get(name, name) for name in present}
            if wanted.offset != written.offset:
                self.faults[f"{named} must have the offset {wanted.offset}"] = None
            needed = (
                list(wanted.branches)
                if wanted.kind == "select"
                else [
                    name
                    for name, counts in self._counts(wanted).items()
                    if name == "other" or not exact.issuperset(filter(None, counts))
                ]
            )
            self.faults |= {f'{named} lacks the branch "{name}"': None for name in needed if name not in present}
        return True

    def _variant(self, source: Message, target: Message, path: Mapping[int, str]) -> Variant | None:
        written, wanted = list[tuple[Choice, str]](), list[tuple[Choice, str]]()
        pieces = list(_flattened(target, lambda choice: path.get(choice.start, choice.default), written))
        taken = {choice.name: (choice, name) for choice, name in sorted(written, key=lambda c: c[0].start in path)}

        def select(choice: Choice) -> str:
            return self._source_for(choice, *taken[choice.name]) if choice.name in taken else choice.default

        def select_general(choice: Choice) -> str:
            return select(choice) if choice.kind == "select" else choice.default

        text, general = (
            "".join(shown(self._source, piece) for piece in _flattened(source, way, met))
            for way, met in ((select, wanted), (select_general, []))
        )
        partners = {name: choice for name, (choice, _) in taken.items()}
        if False in [self._compare(choice, partners.get(choice.name)) for choice, _ in wanted]:
            return None
        counts: dict[str, str | None] = {choice.name: "other" for choice, _ in wanted if choice.kind != "select"}
        counts |= {c.name: self._shown_by(c, name) for c, name in taken.values() if c.kind != "select"}
        return Variant(text, "".join(shown(self._target, piece) for piece in pieces), general, pieces, counts)

    def variants(self, source: Message, target: Message) -> Iterator[Variant]:
        """Yield each branch once, so that the work grows in step with the message."""
        if not (base := self._variant(source, target, {})):
            return
        yield base
        budget = _MOST_GROWTH * (source.end - source.start + target.end - target.start) + _FREE_CHARACTERS
        found = []
        for path in _paths(target):
            found.append(variant := self._variant(source, target, path) or base)
            budget -= len(variant.source) + len(variant.target) + len(variant.pieces)
            if budget < 0:
                yield from self._branches_alone(source, target)
                return
        yield from (variant for variant in found if variant is not base)

    def _branches_alone(self, source: Message, target: Message) -> Iterator[Variant]:
        by_name: dict[str, list[Choice]] = {}
        for choice in reversed(source.choices):
            by_name.setdefault(choice.name, []).append(choice)
        for choice in target.choices:
            if not (same := by_name.get(choice.name)):
                self.faults[f'the {choice.kind} of "{choice.name}" is not at this place in the source'] = None
                continue
            wanted = same.pop() if same[1:] else same[0]
            for name, branch in choice.branches.items():
                own = {} if choice.kind == "select" else {choice.name: self._shown_by(choice, name)}
                for variant in self.variants(wanted.branches[self._source_for(wanted, choice, name)], branch):
                    yield variant._replace(counts={**own, **variant.counts})

    def _shown_by(self, choice: Choice, selector: str) -> str | None:
        """Return the selector of a branch that must show its count, and None for any other."""
        return selector if selector == "other" or len(self._served(choice, selector)) > 1 else None


def aligned_variants(
    source: str, target: str, languages: Languages, dialect: Dialect = GUESSED
) -> tuple[list[Variant], list[str]]:
    """Return the translation's variants, and what is wrong with its choices."""
    if not has_choice_head(source) and not has_choice_head(target):
        return [Variant(source, target, source, [TextPart(0, len(target))])], []
    alignment = _BranchAligner(source, target, languages, dialect)
    return list(alignment.variants(parse_message(source), parse_message(target))), list(alignment.faults)
