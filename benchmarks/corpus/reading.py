"""Reading each format with `termloom convert`, beside the Translate Toolkit, and refusing what is past the limits.

python -m benchmarks.corpus.reading DATA --toolkit PYTHON [--pairs 200000]

PYTHON has the Translate Toolkit: python -m venv peer && peer/bin/pip install translate-toolkit lxml
"""

import argparse
import gzip
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import polib

from benchmarks.builds.runs import Pairs, real_pairs
from termloom_data.files import write_lines
from termloom_data.formats.writer import corpus_writer

PEER = """
import json, sys
from translate.storage import factory
with open(sys.argv[2], "w", encoding="utf-8") as out:
    for unit in factory.getobject(sys.argv[1]).units:
        out.write(json.dumps({"source": str(unit.source), "target": str(unit.target)}, ensure_ascii=False) + "\\n")
"""
# A child's peak counts the memory of whatever forked it, so a small process stands between.
TIMER = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(code, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def timed(expected: int, *command: object) -> tuple[float, float]:
    """Run a command that must end with the `expected` code. Return its seconds, and its peak memory in MB."""
    code, *figures = subprocess.check_output([sys.executable, "-c", TIMER, *map(str, command)]).split()
    if int(code) != expected:
        sys.exit(f"{command} ended with {int(code)}")
    return float(figures[0]), float(figures[1])


def corpora(folder: Path, pairs: Pairs) -> Iterator[Path]:
    """Write the pairs in each format, and yield the files."""
    for ending in ("tsv", "csv", "jsonl", "parquet", "xlsx", "tmx", "tmx.gz"):
        corpus_writer(path := folder / f"a.{ending}", ("en", "de"))(pairs)
        yield path
    units = (
        f'<trans-unit id="{number}">'
        f"<source>{escape(source)}</source><target>{escape(target)}</target></trans-unit>"
        for number, (source, target) in enumerate(pairs)
    )
    head = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    file = '<file original="a" datatype="plaintext" source-language="en" target-language="de"><body>'
    write_lines(folder / "a.xlf", [head, file, *units, "</body></file></xliff>"])
    yield folder / "a.xlf"
    entries = (f'msgid "{polib.escape(source)}"\nmsgstr "{polib.escape(target)}"\n' for source, target in pairs)
    write_lines(folder / "a.po", entries)
    yield folder / "a.po"


def oversized(folder: Path) -> Iterator[tuple[str, Path]]:
    """Write a file that is past each limit, and yield it with its title."""
    unit = b'<tmx version="1.4"><body><tu><tuv xml:lang="en"><seg>'
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for title, name, content in (
        ("a 500 MB line", "b.tsv", b"word " * 100_000_000),
        ("10 GB of rows in gzip", "b.tsv.gz", gzip.compress(b"a\tb\n" * 2_500_000) * 1000),
        ("XML 10 million deep", "b.tmx", unit + b"<hi>" * 10_000_000),
        ("a 500 MB segment", "b.tmx", unit + b"word " * 100_000_000),
        ("entities for 3 GB", "b.tmx", f'<!DOCTYPE tmx [<!ENTITY e0 "lol">{entities}]>'.encode() + unit + b"&e9;"),
    ):
        (folder / name).write_bytes(content)
        yield title, folder / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--toolkit", type=Path, required=True, help="its Python")
    parser.add_argument("--pairs", type=int, default=200_000)
    arguments = parser.parse_args()
    real = zip(range(arguments.pairs), itertools.cycle(real_pairs(arguments.data)))
    pairs = [(f"{source} {number}", f"{target} {number}") for number, (source, target) in real]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.jsonl")
        convert = sys.executable, "-m", "termloom", "convert", "corpus", "--src", "en", "--tgt", "de", "--out", out
        for path in corpora(Path(scratch), pairs):
            commands = {"Termloom": (*convert, path)}
            if path.suffix in (".tmx", ".xlf", ".po"):
                commands["Toolkit"] = (arguments.toolkit, "-c", PEER, path, out)
            for name, command in commands.items():
                seconds, memory = timed(0, *command)
                count = out.read_bytes().count(b"\n")
                print(
                    f"{path.name:10} {name:9} {count:,} pairs, {count / seconds:7,.0f} a second, {memory:4.0f} MB"
                )
        for title, path in oversized(Path(scratch)):
            seconds, memory = timed(2, *convert, path)
            print(f"{title:24} refused in {seconds:.1f} s, {memory:4.0f} MB")


if __name__ == "__main__":
    main()
