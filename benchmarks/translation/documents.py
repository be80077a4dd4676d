"""Time and memory of `translate --in --out` as a file grows, with a backend that only copies its text.

    python -m benchmarks.translation.documents DATA [--units 10000 100000]

The Translate Toolkit reads each file, sets every target and writes it. It translates and checks nothing.
"""

import argparse
import json
import logging
import multiprocessing
import os
import re
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from html import escape
from itertools import cycle, islice
from pathlib import Path

from termloom import Translator
from termloom_data.formats.kinds import open_document
from termloom_data.formats.reading import DEFAULT_READING
from termloom_data.text.languages import Languages
from termloom_models.translation.backends import BACKENDS
from termloom_models.translation.backends.backend import Backend, Request

_FORMAT = "NSStringLocalizedFormatKey"
FILES: dict[str, tuple[str, Callable[[int, str], str], str]] = {
    "po": ("", lambda n, text: f'msgctxt "{n}"\nmsgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n\n', ""),
    "xlf": (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en"><body>\n',
        lambda n, text: f'<trans-unit id="{n}"><source>{escape(text)}</source></trans-unit>\n',
        "</body></file></xliff>",
    ),
    "json": ("{", lambda n, text: f'"k{n}": {json.dumps(text)},\n', '"last": ""}'),
    "yml": ("en:\n", lambda n, text: f"  k{n}: {json.dumps(text, ensure_ascii=False)}\n", ""),
    "ftl": ("", lambda n, text: f"k{n} = {re.sub('[{}]', '', text).strip() or 'Text'}\n", ""),
    "resx": ("<root>\n", lambda n, text: f'<data name="k{n}"><value>{escape(text)}</value></data>\n', "</root>"),
    "xcstrings": (
        '{"sourceLanguage": "en", "strings": {',
        lambda n, text: f'"k{n}": {json.dumps({"localizations": {"en": {"stringUnit": {"value": text}}}})},\n',
        '"": {}}}',
    ),
    "stringsdict": (
        "<plist><dict>\n",
        lambda n, text: f"<key>k{n}</key><dict><key>{_FORMAT}</key><string>{escape(text)}</string></dict>\n",
        "</dict></plist>",
    ),
    "md": ("", lambda n, text: f"{escape(text)}\n\n", ""),
    "html": ("<html><body>", lambda n, text: f"<p>{escape(text)}</p>\n", "</body></html>"),
}


class Echo(Backend):
    languages = Languages.of("en", "de")

    def translate(self, requests: Sequence[Request]) -> list[list[str]]:
        return [[request.text] for request in requests]


def with_termloom(path: Path) -> None:
    os.environ["TERMLOOM_JUDGE"] = "off"  # The judge is a model.
    logging.disable(logging.WARNING)  # Every copy is reported.
    BACKENDS["echo:"] = lambda name, options: Echo()
    Translator("echo:").translate_files(path, path.with_stem("out"))


def rewritten(path: Path) -> None:
    """Read a file, and write it with each source as its own translation."""
    opened = open_document(path, Echo.languages, DEFAULT_READING)
    blanks = filter(None, (unit.blank() for unit in opened.document.units))
    edits = [edit for blank in blanks for edit in blank.write([s.texts[0] for s in blank.segments], "model")]
    path.with_stem("out").write_bytes(opened.edited(edits))


def with_toolkit(path: Path) -> None:
    from translate.storage import factory

    store = factory.getobject(str(path))
    for unit in store.units:
        unit.target = unit.source
    store.savefile(str(path.with_stem("peer")))


def measured(run: Callable[[Path], None], path: Path) -> str:
    start = time.process_time()
    run(path)
    return f"{time.process_time() - start:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"


def in_new_process(run: Callable[[Path], None], path: Path) -> str:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measured, run, path).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mozilla")
    parser.add_argument("--units", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=FILES, default=list(FILES))
    parser.add_argument("--rewrite", action="store_true", help="only read and write, and translate nothing")
    arguments = parser.parse_args()
    run = rewritten if arguments.rewrite else with_termloom
    texts = (arguments.data / "mozilla/mozilla.en-de.en").read_text().splitlines()
    print("| Format | Units | Termloom | Translate Toolkit |\n|---|---:|---:|---:|")
    for ending in arguments.formats:
        head, unit, tail = FILES[ending]
        for count in arguments.units:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"in.{ending}")
                path.write_text(head + "".join(map(unit, range(count), islice(cycle(texts), count))) + tail)
                peer = in_new_process(with_toolkit, path) if ending in ("po", "xlf") else ""
                print(f"| {ending} | {count:,} | {in_new_process(run, path)} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
