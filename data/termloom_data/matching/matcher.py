"""The one term matcher: longest first, at word borders, in any case or form, and in unspaced Chinese."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from termloom_data.morphology import morphology_of
from termloom_data.text.normalisation import PLACEHOLDER
from termloom_data.text.spans import cuts
from termloom_data.text.tokens import Match, split_tokens


def _atom_at(term: str, index: int) -> tuple[str, bool] | None:
    """The atom, and whether a space that matters precedes it. None past the term's end."""
    words = term.lower().split(" ", index + 1)[: index + 1]
    if (plain := "".join(words)).isascii() and plain.isalnum() and all(words):  # Most terms, and far faster.
        return (words[index], index > 0) if index < len(words) else None
    return next((own[:2] for own in split_tokens(term)[index:]), None)


class _Node:
    """The terms that go on from some first atoms. Only a node that a text reaches is ever sorted out."""

    def __init__(self, terms: list[str], depth: int) -> None:
        self.ending: list[str] = []
        self._depth = depth
        self._further: dict[tuple[str, bool], list[str]] = defaultdict(list)
        self._children: dict[tuple[str, bool], _Node] = {}
        for term in terms:
            if atom := _atom_at(term, depth):
                self._further[atom].append(term)
            else:
                self.ending.append(term)

    def child(self, atom: str, spaced: bool) -> "_Node | None":
        key = atom, spaced and self._depth > 0
        if key in self._further:
            self._children[key] = _Node(self._further.pop(key), self._depth + 1)
        return self._children.get(key)


class TermMatcher:
    """Finds listed terms in text. The time taken doesn't grow with the list.

    With the text's `language` it also finds inflected forms, and a hyphen in the place of a term's space.
    """

    def __init__(self, terms: Iterable[str], language: str | None = None) -> None:
        listed = list(terms)
        self._root, self._empty, self._language = _Node(listed, 0), not listed, language

    def _reached(self, text: str) -> Iterator[tuple[int, int, list[str]]]:
        """Each span, with the spellings of a term that it matches. The nearer to the text comes first."""
        atoms = [] if self._empty else split_tokens(text)
        readings = [[atom] for atom, *_ in atoms]
        if self._language:
            for own, (atom, _, start, end) in zip(readings, atoms, strict=True):
                own += sorted(morphology_of(self._language).headwords(text[start:end]) - {atom})

        def walk(node: _Node, index: int, spaced: bool, start: int) -> Iterator[tuple[int, int, list[str]]]:
            for child in filter(None, (node.child(reading, spaced) for reading in readings[index])):
                if child.ending:
                    yield start, atoms[index][3], child.ending
                following = [own[:2] for own in atoms[index + 1 : index + 3]]
                if following:
                    yield from walk(child, index + 1, following[0][1], start)
                if self._language and len(following) == 2 and following[0] == ("-", False) and not following[1][1]:
                    yield from walk(child, index + 2, True, start)

        for first, (_, _, start, _) in enumerate(atoms):
            yield from walk(self._root, first, False, start)

    def every(self, text: str) -> Iterator[Match]:
        """Every occurrence, overlapping ones too, from left to right."""
        return (Match(start, end, listed[0]) for start, end, listed in self._reached(text))

    def find(
        self,
        text: str,
        beside: Sequence[Match] = (),
        pick: Callable[[str, list[str]], str | None] = lambda seen, listed: listed[0],
    ) -> list[Match]:
        """Occurrences outside placeholders that overlap neither each other nor `beside`. The longer one wins.

        Of terms that differ only in case, `pick` takes the one that some text stands for, if any.
        """
        chosen: list[Match] = []
        reached = sorted(self._reached(text), key=lambda own: own[0] - own[1])
        placeholders = [found.span() for found in PLACEHOLDER.finditer(text)] if reached else []
        for start, end, listed in reached:
            free = all(end <= other.start or other.end <= start for other in (*beside, *chosen))
            whole = not cuts(start, end, placeholders)
            if free and whole and (term := pick(text[start:end], listed)):
                chosen.append(Match(start, end, term))
        return sorted(chosen)
