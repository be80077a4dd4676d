import pytest

from samples import write
from scripted import translator, umlauts


@pytest.fixture
def fill(monkeypatch, tmp_path):
    """Translates a file with this name and content, and returns the output's text. It keeps `out` and `report`."""

    def run(name, content, tgt="de", answer=umlauts, memory=(), encoding="utf-8", **options):
        rows = "".join(f"{source}\t{target}\n" for source, target in memory)
        corpus = write(tmp_path / "memory.tsv", f"en\t{tgt}\n{rows}") if memory else None
        source, run.out = write(tmp_path / name, content.encode(encoding)), tmp_path / "out" / name
        run.report = translator(monkeypatch, answer, tgt=tgt, memory=corpus).translate_files(
            source, run.out, **options
        )
        return run.out.read_bytes().decode(encoding)

    return run
