"""Time and memory of `translate --in --out` as a file grows, with a backend that only copies its text.

    python -m benchmarks.translation.documents DATA [--units 10000 100000]

The Translate Toolkit reads each file, sets every target and writes it. It translates and checks nothing.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from html import escape
from itertools import cycle, islice
from pathlib import Path

from termloom import Translator
from termloom_data.text.languages import Languages
from termloom_models.translation.backends import BACKENDS
from termloom_models.translation.backends.backend import Backend, Request

FILES: dict[str, tuple[str, Callable[[int, str], str], str]] = {
    "po": ("", lambda n, text: f'msgctxt "{n}"\nmsgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n\n', ""),
    "xlf": (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en"><body>\n',
        lambda n, text: f'<trans-unit id="{n}"><source>{escape(text)}</source></trans-unit>\n',
        "</body></file></xliff>",
    ),
    "json": ("{", lambda n, text: f'"k{n}": {json.dumps(text)},\n', '"last": ""}'),
    "md": ("", lambda n, text: f"{escape(text)}\n\n", ""),
    "html": ("<html><body>", lambda n, text: f"<p>{escape(text)}</p>\n", "</body></html>"),
}


class Echo(Backend):
    languages = Languages.of("en", "de")

    def translate(self, requests: Sequence[Request]) -> list[list[str]]:
        return [[request.text] for request in requests]


def with_termloom(path: Path) -> None:
    BACKENDS["echo:"] = lambda name, options: Echo()
    Translator("echo:").translate_files(path, path.with_stem("out"))


def with_toolkit(path: Path) -> None:
    from translate.storage import factory

    store = factory.getobject(str(path))
    for unit in store.units:
        unit.target = unit.source
    store.savefile(str(path.with_stem("out")))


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
    arguments = parser.parse_args()
    texts = (arguments.data / "mozilla/mozilla.en-de.en").read_text().splitlines()
    print("| Format | Units | Termloom | Translate Toolkit |\n|---|---:|---:|---:|")
    for ending in arguments.formats:
        head, unit, tail = FILES[ending]
        for count in arguments.units:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"in.{ending}")
                path.write_text(head + "".join(map(unit, range(count), islice(cycle(texts), count))) + tail)
                peer = in_new_process(with_toolkit, path) if ending in ("po", "xlf") else ""
                print(f"| {ending} | {count:,} | {in_new_process(with_termloom, path)} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
