"""Keeping a heading's id, which a builder makes from its words, so that links from any page still lead to it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import regex


def _github(words: str) -> str:
    return regex.sub(r"[^\p{L}\p{M}\p{Nd}_ -]", "", words.lower()).replace(" ", "-")


def _mkdocs(words: str) -> str:
    plain = unicodedata.normalize("NFKD", re.sub(r":[a-z][\w+-]*+:", "", words)).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())


def _vitepress(words: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words))
    return re.sub(r"^(?=\d)", "_", re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", plain).strip("-")).lower()


def _pandoc(words: str) -> str:
    return re.sub(r"^[\W\d_]+", "", "-".join(re.sub(r"[^\w\s.-]", "", words.lower()).split())) or "section"


class SiteBuilder(NamedTuple):
    slug: Callable[[str], str]
    before_number: str = "-"
    """What stands before the number of a repeated id."""
    files: tuple[str, ...] = ()
    """One of these stands in a folder above the site's pages."""


_GITHUB, _MKDOCS = SiteBuilder(_github), SiteBuilder(_mkdocs, "_")
"""Docusaurus and Jekyll make GitHub's ids."""
_HUGO = SiteBuilder(_github, files=("hugo.toml", "hugo.yaml", "hugo.json", "config/_default", "_index.md"))
_VITEPRESS = SiteBuilder(_vitepress, files=(".vitepress",))
_PANDOC = SiteBuilder(_pandoc, files=("_quarto.yml", "_bookdown.yml"))
_WITH_ATTRIBUTES = (_HUGO, _VITEPRESS, _PANDOC)
"""The builders that always read `{#id}`. Others would show it, and get an empty `<a>`, which Hugo would drop."""
_LOOKS_LIKE_HUGO = re.compile(r"(?m)\A\ufeff?\+\+\+|^\{\{[<%] ?\w")
_LOOKS_LIKE_PANDOC = re.compile(r"(?m)^(?:::: *\{[.#]|:{4,}+ +\w)")
_ID = re.compile(r"""[{\s:]#([^\s{}*]+)|<a (?:id|name)="([^"]*)"|\{/\*(\S+)\*/""")


class HeadingIds:
    """The ids of a page's headings, which are added in their order."""

    def __init__(self, path: Path, text: str) -> None:
        found = (
            builder
            for folder in path.absolute().parents
            for builder in _WITH_ATTRIBUTES
            if any((folder / name).exists() for name in builder.files)
        )
        self._builder = next(found, _HUGO if _LOOKS_LIKE_HUGO.search(text) else None)
        self._usual = [self._builder] if self._builder else [_GITHUB, _MKDOCS]
        """The builders whose ids are kept. Those of the others are kept if the page links to them."""
        if not self._builder and _LOOKS_LIKE_PANDOC.search(text):
            self._usual.append(_PANDOC)
        self._linked = set(re.findall(r"#([\w.-]+)", text))
        self._taken = defaultdict[SiteBuilder, set[str]](set)
        self._repeats = Counter[tuple[SiteBuilder, str]]()

    def _unused(self, builder: SiteBuilder, words: str) -> str:
        name = slug = builder.slug(words)
        while name in self._taken[builder]:
            self._repeats[builder, slug] += 1
            name = f"{slug}{builder.before_number}{self._repeats[builder, slug]}"
        self._taken[builder].add(name)
        return name

    def add(self, words: str, tail: str) -> Callable[[str, bool], str]:
        """Add a heading, whose `tail` is the attributes and the anchors after its words.

        Return a function that gives the tail for other words, with all its ids or with those the page links to.
        """
        builders = self._usual if self._builder else [_GITHUB, _MKDOCS, _VITEPRESS, _PANDOC]
        given = {"".join(groups) for groups in _ID.findall(tail)}
        ids = {} if given and "{" in tail else {builder: self._unused(builder, words) for builder in builders}
        for builder in builders:
            self._taken[builder] |= given

        def new_tail(translation: str, only_linked: bool) -> str:
            lost = dict.fromkeys(
                name
                for builder, name in ids.items()
                if builder.slug(translation) != builder.slug(words) and name and name not in given
                if name in self._linked or (builder in self._usual and not only_linked)
            )
            if not self._builder or not lost:
                return "".join(f'<a id="{name}"></a>' for name in lost) + tail
            (name,) = lost
            return tail.replace("{", f"{{#{name} ", 1) if "{" in tail else f"{tail} {{#{name}}}"

        return new_tail
