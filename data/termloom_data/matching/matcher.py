"""The one term matcher: longest first, at word borders, in any case or form, and in unspaced Chinese."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from termloom_data.morphology import Morphology, morphology_of
from termloom_data.text.placeholders import protected_set
from termloom_data.text.spans import SpanSet
from termloom_data.text.tokens import Snippet, split_tokens

_FEW_TERMS = 8


@lru_cache(maxsize=200_000)
def _readings(morphology: Morphology, word: str) -> tuple[str, ...]:
    """Return the word in folded case, and then the other words that it may be listed under."""
    return word.casefold(), *sorted(morphology.headwords(word) - {word.casefold()})


def _token_at(term: str, index: int) -> tuple[str, bool] | None:
    """Return the term's token at this index, and whether a space precedes it. Returns None past the term's end."""
    words = term.lower().split(" ", index + 1)[: index + 1]
    if (plain := "".join(words)).isascii() and plain.isalnum() and all(words):  # Most terms, and far faster.
        return (words[index], index > 0) if index < len(words) else None
    return next((token[:2] for token in split_tokens(term)[index:]), None)


class _Node:
    """A node of a trie: the terms that share their first `depth` tokens.

    A child is built when a text first reaches it, so a large glossary loads quickly.
    """

    def __init__(self, terms: list[str], depth: int) -> None:
        self.ending: list[str] = []
        self._depth = depth
        self._longer: dict[tuple[str, bool], list[str]] = {}
        self._children: dict[tuple[str, bool], _Node] = {}
        for term in terms:
            token = _token_at(term, depth)
            (self._longer.setdefault(token, []) if token else self.ending).append(term)
        self.openings = {token for token, _ in self._longer}

    def child(self, token: str, spaced: bool) -> "_Node | None":
        key = token, spaced and self._depth > 0
        if key not in self._children and key in self._longer:
            # Nothing is removed, and a child is stored whole. At worst two threads build equal ones.
            self._children[key] = _Node(self._longer[key], self._depth + 1)
        return self._children.get(key)


class TermMatcher:
    """Finds listed terms in text. The time taken doesn't grow with the list, and threads may share a matcher.

    With the text's `language` it also finds inflected forms, and a hyphen in the place of a term's space.
    """

    def __init__(self, terms: Iterable[str], language: str | None = None) -> None:
        listed = list(terms)
        self._root = _Node(listed, 0) if listed else None
        self._morphology = morphology_of(language) if language else None
        # Where the terms are few and are not inflected, most texts need not even be split.
        self._openings = self._root.openings if self._root and not language and len(listed) <= _FEW_TERMS else None

    def _search(self, text: str) -> Iterator[tuple[int, int, list[str]]]:
        """Yield each span with the spellings of a term that it matches. A form precedes its lemma."""
        if not self._root:
            return
        tokens, morphology, root = split_tokens(text), self._morphology, self._root
        readings = [
            _readings(morphology, text[start:end]) if morphology else (token,) for token, _, start, end in tokens
        ]

        def walk(node: _Node, index: int, spaced: bool, start: int) -> Iterator[tuple[int, int, list[str]]]:
            for child in filter(None, (node.child(reading, spaced) for reading in readings[index])):
                if child.ending:
                    yield start, tokens[index][3], child.ending
                following = [token[:2] for token in tokens[index + 1 : index + 3]]
                if following:
                    yield from walk(child, index + 1, following[0][1], start)
                if (
                    self._morphology
                    and len(following) == 2
                    and following[0] == ("-", False)
                    and not following[1][1]
                ):
                    yield from walk(child, index + 2, True, start)

        for first, is_other in enumerate(map(root.openings.isdisjoint, readings)):
            if not is_other:
                yield from walk(root, first, False, tokens[first][2])

    def every(self, text: str) -> Iterator[Snippet]:
        """Yield every occurrence, overlapping ones too, from left to right."""
        return (Snippet(start, end, spellings[0]) for start, end, spellings in self._search(text))

    def find(
        self,
        text: str,
        beside: Sequence[Snippet] = (),
        pick: Callable[[str, list[str]], str | None] = lambda written, spellings: spellings[0],
    ) -> list[Snippet]:
        """Return the occurrences outside placeholders that overlap neither each other nor `beside`.

        The longer one wins. Of terms that differ only in case, `pick` takes the one that the text means, if any.
        """
        if not self._root or (self._openings and not any(map(text.casefold().__contains__, self._openings))):
            return []
        chosen: list[Snippet] = []
        longest_first = sorted(self._search(text), key=lambda hit: hit[0] - hit[1])
        if not longest_first:
            return []
        placeholders, taken = protected_set(text), SpanSet(match[:2] for match in beside)
        for start, end, spellings in longest_first:
            free = not taken.overlaps((start, end)) and not placeholders.cuts(start, end)
            if free and (term := pick(text[start:end], spellings)):
                chosen.append(Snippet(start, end, term))
                taken.add((start, end))
        return sorted(chosen)


@lru_cache(maxsize=10_000)
def matcher_of(*terms: str) -> TermMatcher:
    """Return a matcher of a few terms as they are listed. An audit asks for the same ones again and again."""
    return TermMatcher(terms)
