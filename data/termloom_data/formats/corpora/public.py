"""Public corpora, named as `mtdata:ID` and fetched once for each user.

mtdata runs in a process of its own, as importing it takes over logging and runs any `mtdata*.py` of the working
folder. Its folder is in Termloom's cache, where such a file can add a team's own corpora to its index.
"""

import importlib.util
import logging
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from termloom_data.errors import InputError, TransientError
from termloom_data.files import checksum, json_line, user_cache, write_lines
from termloom_data.supervisor import supervised
from termloom_data.text.languages import Languages

log = logging.getLogger("termloom")
PREFIX = "mtdata:"
_ID = re.compile(r"\w[\w.+]*(-[\w.+]+){4}")
_BAD_INPUT = 2


def _folder() -> Path:
    return user_cache().absolute() / "mtdata"


def public_file(name: str, languages: Languages) -> Path:
    """Return where the corpus is, or will be once it is fetched."""
    if not _ID.fullmatch(id_ := name.removeprefix(PREFIX)):
        raise InputError(f"{name}: an id reads group-name-version-language-language. `mtdata list` shows them.")
    return _folder() / f"{languages.source}-{languages.target}" / f"{id_}.jsonl"


def is_public(path: Path) -> bool:
    return path.parent.parent == _folder()


def is_fetched(path: Path) -> bool:
    """Return whether the corpus is there, and unchanged since it was fetched."""
    checksum_file = path.with_suffix(".sha256")
    return (
        path.exists() and checksum_file.exists() and checksum_file.read_bytes().strip() == checksum(path).encode()
    )


def require_mtdata(path: Path) -> None:
    if not importlib.util.find_spec("mtdata"):
        raise InputError(f"{PREFIX}{path.stem}: fetching it needs mtdata. Install termloom[mtdata].")


def fetch(path: Path, languages: Languages) -> None:
    require_mtdata(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if is_fetched(path):
            return
        log.info("Fetching %s", path.stem)
        command = [sys.executable, "-m", __name__, str(path), *languages.sides.values()]
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with supervised(command, {"MTDATA": str(_folder())}, cwd=_folder(), **pipes) as process:
            assert process.stdout
            cause = process.stdout.read().strip().rpartition("\n")[2]
            if process.wait() == _BAD_INPUT:
                raise InputError(f"{PREFIX}{path.stem}: {cause}")
            if process.returncode:
                raise TransientError(f"{PREFIX}{path.stem}: it can't be fetched ({cause}). Check the network.")
        write_lines(path.with_suffix(".sha256"), [checksum(path)])


def _json_lines(id_: str, source: str, target: str) -> Iterator[str]:
    """Yield every record as a JSON line. mtdata's commands would leave out those with an empty side."""
    import requests
    from mtdata.cache import Cache
    from mtdata.entry import DatasetId, Langs
    from mtdata.index import INDEX
    from mtdata.iso.bcp47 import BCP47Tag
    from mtdata.parser import Parser

    try:
        entry = INDEX[DatasetId.parse(id_)]
    except (KeyError, ValueError, AssertionError):
        raise InputError(f"mtdata has no such corpus. `mtdata list -l {source}-{target}` shows its ids.") from None
    suits, swapped = BCP47Tag.check_compat_swap(Langs(f"{source}-{target}"), entry.did.langs)
    if not suits:
        raise InputError(f"its languages are not {source} and {target}. Name another corpus.")
    get: Any = requests.get
    # After a bad certificate, mtdata would try again without checking it.
    requests.get = lambda *args, **kwargs: get(*args, **kwargs | {"verify": True})
    for record in Parser(Cache(_folder()).get_entry(entry), ext=entry.in_ext or None, ent=entry).read_segs(False):
        sides = [*record[:2], None][:2]
        yield json_line(dict(zip(("source", "target"), sides[::-1] if swapped else sides, strict=True)))


if __name__ == "__main__":
    try:
        write_lines(Path(sys.argv[1]), _json_lines(Path(sys.argv[1]).stem, *sys.argv[2:]))
    except InputError as error:
        print(error)
        sys.exit(_BAD_INPUT)
