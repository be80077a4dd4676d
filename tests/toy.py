"""A small made-up corpus, English to German, in which every word has one translation."""

import random

NOUNS = {
    "file": "Datei", "page": "Seite", "list": "Liste", "table": "Tabelle", "message": "Nachricht",
    "group": "Gruppe", "address": "Adresse", "language": "Sprache", "column": "Spalte", "invoice": "Rechnung",
    "key": "Taste", "map": "Karte",
}  # fmt: skip
ADJECTIVES = {"new": "neue", "old": "alte", "large": "große", "small": "kleine", "green": "grüne"}
VERBS = {"opens": "öffnet", "deletes": "löscht", "copies": "kopiert", "sends": "sendet", "checks": "prüft"}
NAMES = {"Anna": "Anna", "Peter": "Peter", "Maria": "Maria", "Thomas": "Thomas"}
CITIES = {"Munich": "München", "Vienna": "Wien", "Cologne": "Köln", "Rome": "Rom"}
WORDS = NOUNS | ADJECTIVES | VERBS | NAMES | CITIES | {"the": "die", "in": "in", ".": "."}
CHINESE = {"北京": "Beijing", "打开": "opens", "文件": "file", "她": "She"}
SHAPE = {"width": 64, "heads": 4, "feed_forward": 128, "encoder_layers": 1, "decoder_layers": 1}
"""A network that learns this corpus in seconds."""


def pairs(count, seed=0):
    """Return distinct pairs. A shorter list with the same seed is the start of a longer one."""
    draw = random.Random(seed)
    translations = {}
    while len(translations) < count:
        words = [draw.choice(list(group)) for group in (NAMES, VERBS, ["the"], ADJECTIVES, NOUNS)]
        if draw.random() < 0.7:
            words += ["in", draw.choice(list(CITIES))]
        translations[" ".join(words) + "."] = " ".join(WORDS[word] for word in words) + "."
    return list(translations.items())


def write_corpus(folder, rows, name="toy"):
    """Write the rows as two line-aligned files, and return their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{name}.en", folder / f"{name}.de"]
    for side, path in enumerate(files):
        path.write_text("".join(f"{row[side]}\n" for row in rows), encoding="utf-8")
    return files


def inventory(phrases):
    """Return the sense inventory that these phrases give."""
    import polars as pl

    from termloom_data.datasets.inventory import Inventory
    from termloom_data.datasets.sets import inventory_rows, spellings_of

    return Inventory(pl.concat(inventory_rows([spellings_of(pl.DataFrame(phrases))])).iter_rows())


def write_sets(folder, translate, count=500, corpus=None):
    """Write sets of `corpus`, or of `count` pairs. `translate(source, noun)` gives each sentence's one term."""
    import pyarrow as pa

    from termloom_data.datasets.constraint_files import constraints_writer, write_inventory
    from termloom_data.datasets.constraints import Phrase
    from termloom_data.datasets.set_files import MODES, Example, write_set
    from termloom_data.glossary.term import Term

    rows = []
    for number, (source, target) in enumerate(corpus or pairs(count)):
        noun = source.rstrip(".").split()[4]
        chosen = translate(source, noun)
        phrases = [Phrase(noun, chosen, source.index(f" {noun}") + 1, target.index(NOUNS[noun]), 1)]
        example = Example(str(number), "toy", source, target.replace(NOUNS[noun], chosen), [Term(noun, chosen)])
        rows.append((example, phrases))
    for split, split_rows in (("test", rows[:40]), ("dev", rows[40:70]), ("train", rows[70:])):
        for mode in MODES:
            write_set(folder, split, mode, [e._replace(terms=[]) if mode == 1 else e for e, _ in split_rows])
        constraints = [[phrase._asdict() for phrase in phrases] for _, phrases in split_rows]
        with constraints_writer(folder, split) as write:
            write(pa.table({"phrases": constraints, "drawn": constraints}))
    write_inventory(folder, inventory([phrases[0] for _, phrases in rows[70:]]))
    return folder


def comet(folder):
    """Write a script with comet-score's arguments and output. A translation scores 1 if it is the reference."""
    script = folder / "comet.py"
    script.write_text("""
import json, sys
from pathlib import Path
given = dict(zip(sys.argv[1::2], sys.argv[2::2]))
rows = zip(*(Path(given[flag]).read_text(encoding="utf-8").splitlines() for flag in ("-s", "-t", "-r")))
scores = [{"src": s, "mt": t, "ref": r, "COMET": float(t == r)} for s, t, r in rows]
Path(given["--to_json"]).write_text(json.dumps({given["-t"]: scores}))
""")
    return script
