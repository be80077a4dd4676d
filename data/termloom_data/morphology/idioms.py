"""Chinese four-character idioms, for users who bring no list."""

import importlib.util
from functools import cache
from pathlib import Path

_HARVESTED = 5
"""jieba gives a count below this to phrases that were collected automatically, not counted in text."""
_COMMON = 500


@cache
def jieba_idioms() -> tuple[str, ...]:
    """The four-character entries that jieba tags `i`, without the plain compounds among them.

    A plain compound (`错误处理`, error handling) was never counted, or is two common words side by side.
    """
    spec = importlib.util.find_spec("jieba")
    assert spec and spec.origin
    lines = (Path(spec.origin).parent / "dict.txt").read_text(encoding="utf-8").splitlines()
    entries = [line.split() for line in lines]
    counts = {word: int(count) for word, count, _ in entries}
    return tuple(
        word
        for word, _, tag in entries
        if tag == "i"
        and len(word) == 4
        and counts[word] >= _HARVESTED
        and min(counts.get(word[:2], 0), counts.get(word[2:], 0)) < _COMMON
    )
