"""Translating the branches of an ICU message, and a form of a plural for a given number."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import regex

from termloom_data.errors import InputError
from termloom_data.text.damage import placeholder_damage
from termloom_data.text.icu import Choice, Message, TextPart, has_choice_head, parse_message
from termloom_data.text.languages import Languages
from termloom_data.text.plurals import CountedText, count_placeholder, plural_counts, plural_rule, source_for
from termloom_models.translation.messages.pieces import Passage, Pieces, joined
from termloom_models.translation.result import Translation

MAX_BRANCHES = 10_000
"""Of one translation. Each plural inside another multiplies them by the target's forms."""
_COUNT_SIGN = "{#}"
"""ICU's `#`, written so that it is a placeholder outside its message too."""
_MOST_REPEATED = 20_000
"""How many characters it may cost to put the text around a choice into each of its branches."""
_STAND_IN = regex.compile(r'<x id="\d+"/>')
_QUOTING = regex.compile(r"(?P<quoted>(?<!\w)'[{}#][^']*')|'(?=['{}#]|$)")

MessageParts = Sequence[TextPart | Choice]
Writer = Callable[[Iterator[str]], str]
"""Takes the translations of sentences, in the order in which they were asked for, and returns a message."""


def _escaped(translation: str) -> str:
    """Double each apostrophe that ICU would take as quoting the syntax after it, as in `l'{name}`."""
    return _QUOTING.sub(lambda match: match["quoted"] or "''", translation)


class _MessageSplitter:
    """The sentences of a message, which are its branches in the forms of the target language."""

    def __init__(self, text: str, languages: Languages) -> None:
        self._text, self._languages = text, languages
        self.sentences: list[CountedText] = []
        taken = set(_STAND_IN.findall(text))
        self._stand_ins = (name for number in count(1) if (name := f'<x id="{number}"/>') not in taken)

    def _shown(self, part: TextPart | Choice) -> str:
        is_count = isinstance(part, TextPart) and part.count_of
        return _COUNT_SIGN if is_count else self._text[part.start : part.end]

    def _branches(self, choice: Choice) -> Iterator[tuple[str, Message, int | None]]:
        """Yield each selector that the target needs, with the branch that it is translated from and its number."""
        for selector, branch in choice.branches.items():
            if choice.kind == "select" or selector.startswith("="):
                yield selector, branch, None
        if choice.kind != "select":
            texts = {name: "".join(map(self._shown, branch.parts)) for name, branch in choice.branches.items()}
            ordinal, by_text = (
                choice.kind == "selectordinal",
                dict(zip(texts.values(), choice.branches.values(), strict=True)),
            )
            forms, rule = (
                plural_counts(self._languages.target, ordinal),
                plural_rule(self._languages.source, ordinal),
            )
            for category, counts in forms.items():
                text, number = source_for(texts, counts, len(forms), rule)
                yield category, by_text[text], number

    def _choice(self, choice: Choice, before: MessageParts, after: MessageParts, number: int | None) -> Writer:
        writers = [
            (selector, self.split([*before, *branch.parts, *after], number if own is None else own))
            for selector, branch, own in self._branches(choice)
        ]

        def write(translations: Iterator[str]) -> str:
            written = " ".join(f"{selector} {{{branch(translations)}}}" for selector, branch in writers)
            return f"{choice.head}{written if choice.kind == 'select' else written.replace(_COUNT_SIGN, '#')}}}"

        return write

    def _fits_inside(self, choice: Choice, frame: Sequence[TextPart | Choice]) -> bool:
        """Return whether the text around a choice can move into it. In a plural, a `#` would become its count."""
        text = "".join(map(self._shown, frame))
        return (choice.kind == "select" or "#" not in text) and len(text) * len(choice.branches) <= _MOST_REPEATED

    def split(self, parts: MessageParts, number: int | None) -> Writer:
        """Add the sentences of a message.

        The text around a lone choice goes into each branch, since it may have to agree with it. Otherwise that
        text is translated with a placeholder for each choice.
        """
        choices = {index: part for index, part in enumerate(parts) if isinstance(part, Choice)}
        if len(choices) == 1:
            ((index, choice),) = choices.items()
            if self._fits_inside(choice, [*parts[:index], *parts[index + 1 :]]):
                return self._choice(choice, parts[:index], parts[index + 1 :], number)
        names = {index: next(self._stand_ins) for index in choices}
        frame = "".join(
            names.get(index) or self._shown(part).replace("''", "'") for index, part in enumerate(parts)
        )
        self.sentences.append(CountedText(frame, number))
        if len(self.sentences) > MAX_BRANCHES:
            raise InputError(
                f"The message that starts {self._text[:40]!r} would get over {MAX_BRANCHES:,} branches, which is "
                "the limit. Split it."
            )
        writers = {names[index]: self._choice(choice, (), (), number) for index, choice in choices.items()}

        def write(translations: Iterator[str]) -> str:
            text = _escaped(next(translations))
            written = {name: choice(translations) for name, choice in writers.items()}
            return _STAND_IN.sub(lambda name: written.get(name[0], name[0]), text)

        return write


def split_choices(passage: Passage, languages: Languages) -> Pieces | None:
    """Split a message into the branches of its choices."""
    if not has_choice_head(passage.text) or not (message := parse_message(passage.text)).choices:
        return None
    splitter, details = _MessageSplitter(passage.text, languages), passage.details._replace(has_accelerator=False)
    write = splitter.split(message.parts, passage.number)
    # Where the branches are whole sentences, each owes a given term that has no place. Otherwise the frame does.
    owing = len(splitter.sentences) if len(message.choices) == 1 else 1
    pieces = [
        passage.piece(text, index < owing)._replace(number=number, details=details)
        for index, (text, number) in enumerate(splitter.sentences)
    ]
    return Pieces(pieces, lambda parts: joined(passage.text, write(part.translation for part in parts), parts))


def split_by_number(message: Passage) -> Pieces | None:
    """Translate a form of a plural with its number written out, so that the words agree with it.

    It is also translated as it is, for when the number can't be found again.
    """
    placeholder, number = count_placeholder(message.text) if message.number is not None else None, message.number
    pattern = regex.compile(rf"(?<![\w%$.,{{<]){number}(?![\d$]|[.,]\d)")
    if not placeholder or pattern.search(message.text):
        return None

    def join(parts: Sequence[Translation]) -> Translation:
        best = parts[0] if len(pattern.findall(parts[0].translation)) == 1 and not parts[0].unmet else parts[1]
        text = pattern.sub(lambda _: placeholder, best.translation) if best is parts[0] else best.translation
        damaged = any(placeholder_damage(message.text, text))
        return parts[1] if damaged else joined(message.text, text, [best])

    return Pieces([message._replace(text=message.text.replace(placeholder, str(number))), message], join)
