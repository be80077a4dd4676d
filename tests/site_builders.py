"""The programs that build documentation sites, and the structure that they give a page."""

import json
import os
import re
import subprocess

import html5lib
import markdown
from markdown_it import MarkdownIt

_LETTERS = {
    "de": "äcdföghjüklmnpörstvwüxäzyb",
    "fr": "écdfèghjîklmnpôrstvwùxçzyb",
    "ru": "абцдефгхийклмнопщрстувшжыз",
    "ar": "ابجدهوزحطيكلمنسعفصقرشتثخذض",
    "ja": "あかさたなはまやらわいきしちにひみりうくすつぬふむゆ",
}
LANGUAGES = list(_LETTERS)
_EXTENSIONS = ["admonition", "attr_list", "def_list", "footnotes", "md_in_html", "meta", "tables", "toc"] + [
    f"pymdownx.{name}"
    for name in ("arithmatex", "blocks.admonition", "details", "keys", "mark", "superfences", "tabbed", "tasklist")
]
_TEXTS = {"alt", "title", "label", "summary", "caption", "placeholder", "aria-label", "content", "value"}
_MDX = """
import {createProcessor} from '@mdx-js/mdx'; import {json} from 'node:stream/consumers'
import directive from 'remark-directive'; import front from 'remark-frontmatter'
import gfm from 'remark-gfm'; import math from 'remark-math'
const mdx = createProcessor({remarkPlugins: [front, directive, gfm, math]})
const inline = ['paragraph', 'heading', 'tableCell', 'strong', 'emphasis', 'link', 'mdxJsxTextElement']
const shown = node => !['text', 'textDirective'].includes(node.type) && node.attributes?.[0]?.name !== 'id'
function shape(node) {
  const children = (node.children ?? []).filter(shown).map(shape)
  if (inline.includes(node.type)) children.sort()
  const value = node.type === 'yaml' ? '' : node.value?.replace(/\\s+/g, ' ')
  return [node.type.replace('Reference', ''), node.name, node.url, value, '(', ...children, ')\\n'].join(' ')
}
console.log(JSON.stringify((await json(process.stdin)).map(page => {
  try { mdx.processSync(page); return shape(mdx.parse(page)) } catch (error) { return 'error: ' + error }
})))
"""


def rewriting(language):
    """Return a backend's answer that changes every letter but a mask's. In Japanese, words touch marks."""
    letters = _LETTERS[language]
    table = str.maketrans("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", letters + letters.upper())

    def answer(text):
        text = re.sub(
            r"[A-Z]+\d+|[A-Za-z]", lambda word: word[0] if word[0][1:] else word[0].translate(table), text
        )
        return re.sub(r"(?<=[あ-ん]) (?![あ-ん])|(?<![あ-ん]) (?=[あ-ん])", "", text) if language == "ja" else text

    return answer


def structure(page):
    """Return a page's elements, with their code and their attributes but for texts and ids, and then its ids."""
    root = html5lib.parse(page, namespaceHTMLElements=False)

    def lines(element, depth):
        is_anchor = element.tag == "a" and [*element.attrib] == ["id"]
        if (
            isinstance(element.tag, str) and not is_anchor and element.tag != "colgroup"
        ):  # Pandoc's are by line length.
            kept = {k: v for k, v in element.items() if k not in (*_TEXTS, "id", "lang", "dir", "xml:lang")}
            is_code = element.tag in ("code", "script", "style") or "arithmatex" in kept.get("class", "")
            code = " ".join("".join(element.itertext()).split()) if is_code else ""
            yield f"{' ' * depth}{element.tag} {kept} {code}"
            yield from (line for child in element for line in lines(child, depth + 1))

    return list(lines(root, 0)), {element.get("id") for element in root.iter()}


def mkdocs(pages, folder=None):
    settings = {"pymdownx.arithmatex": {"generic": True}, "pymdownx.tabbed": {"alternate_style": True}}
    builder = markdown.Markdown(extensions=_EXTENSIONS, extension_configs=settings)
    return [builder.reset().convert(re.sub(r"(?s)\A---\n.*?\n---\n", "", page)) for page in pages]


def commonmark(pages, folder=None):
    builder = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return [builder.render(re.sub(r"(?s)\A---\n.*?\n---\n", "", page)) for page in pages]


def pandoc(pages, folder=None):
    command = ["pandoc", "--mathjax", "--wrap=none"]
    return [
        subprocess.run(command, input=page, capture_output=True, text=True, check=True).stdout for page in pages
    ]


def hugo(pages, folder):
    """Build the pages in a site whose shortcodes show what they hold. Hugo itself has `highlight`."""
    files = {f"content/p{number}.md": page for number, page in enumerate(pages)}
    files["hugo.toml"] = "disableKinds = ['home', 'taxonomy', 'term', 'section', 'rss', 'sitemap']\n"
    files["layouts/_default/single.html"] = "{{ .Content }}"
    every = "".join(pages)
    for name in set(re.findall(r"\{\{[<%]\s*(\w[\w/-]*)", every)) - {"highlight"}:
        is_paired = re.search(rf"\{{\{{[<%]\s*/\s*{name}\s*[>%]", every)
        files[f"layouts/shortcodes/{name}.html"] = "\n\n---\n\n{{ .Inner }}\n\n---\n\n" if is_paired else name
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run(["hugo", "--quiet", "--buildDrafts"], cwd=folder, check=True)
    return [(folder / f"public/p{number}/index.html").read_text() for number in range(len(pages))]


def mdx(pages):
    """Return each page's tree, as text. `MDX_MODULES` names the folder in which npm has installed the compiler."""
    command = ["node", "--input-type=module", "--eval", _MDX]
    folder = os.environ["MDX_MODULES"]
    return json.loads(subprocess.check_output(command, input=json.dumps(pages), text=True, cwd=folder))
