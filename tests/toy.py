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
    draw = random.Random(seed)
    found = {}
    while len(found) < count:
        words = [draw.choice(list(group)) for group in (NAMES, VERBS, ["the"], ADJECTIVES, NOUNS)]
        if draw.random() < 0.7:
            words += ["in", draw.choice(list(CITIES))]
        found[" ".join(words) + "."] = " ".join(WORDS[word] for word in words) + "."
    return list(found.items())


def write_corpus(folder, rows, name="toy"):
    """Two line-aligned files."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{name}.en", folder / f"{name}.de"]
    for side, path in enumerate(files):
        path.write_text("".join(f"{row[side]}\n" for row in rows), encoding="utf-8")
    return files
