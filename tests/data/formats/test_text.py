"""Encodings, line ends, compression and their limits."""

import bz2
import gzip
import json
import lzma
import tracemalloc

import pytest

from samples import CATALOG, CHINESE, PAIRS, memory, pairs, read, rows, table, terms, write
from termloom_data.errors import InputError
from termloom_data.formats.io import decoding
from termloom_data.formats.io.compression import writing
from termloom_data.formats.io.lines import MAX_LINE, MAX_UNBROKEN, read_lines


def zstd(data, folder):
    with writing(folder / "packed.zst") as file:
        file.write(data)
    return (folder / "packed.zst").read_bytes()


PACKERS = {
    ".gz": lambda data, _: gzip.compress(data),
    ".xz": lambda data, _: lzma.compress(data, preset=0),
    ".bz2": lambda data, _: bz2.compress(data),
    ".zst": zstd,
}
FORMS = {
    "a.tsv": lambda texts, tgt: table(texts),
    "a.txt": lambda texts, tgt: table(texts, " ||| "),
    "a.tmx": memory,
    "a.jsonl": lambda texts, tgt: "".join(
        json.dumps({"en": a, tgt: b}, ensure_ascii=False) + "\n" for a, b in texts
    ),
    "a.po": lambda texts, tgt: "".join(f'msgid "{a}"\nmsgstr "{b}"\n\n' for a, b in texts),
}
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    ("encoding", "tgt", "texts"),
    [
        *((name, "de", PAIRS) for name in (*UNICODE, "windows-1252", "mac-roman")),
        *((name, "zh", CHINESE) for name in ("utf-16", "utf-16-le", "gb18030")),
        ("cp950", "zh", [("Open the file", "開啟這個檔案"), ("You can delete it", "你可以刪除它")]),
        ("windows-1251", "ru", [("Open the file", "Открыть файл")]),
        ("koi8-r", "ru", [("Open the file", "Открыть файл"), ("Delete the page", "Удалить эту страницу")]),
        ("windows-1250", "pl", [("Close", "Zamknąć połączenie")]),
        ("cp932", "ja", [("Open the file", "ファイルを開く")]),
    ],
)
def test_every_encoding_gives_the_same_pairs_and_a_legacy_one_is_named(
    tmp_path, caplog, name, encoding, tgt, texts
):
    path = write(tmp_path / name, FORMS[name](texts, tgt).replace("\n", "\r\n").encode(encoding))
    assert pairs(path, tgt=tgt) == texts
    assert (f"is read as {encoding}. If" in caplog.text) == (encoding not in UNICODE)


def test_each_side_has_its_own_encoding(tmp_path):
    english = write(tmp_path / "a.en", "Open “this”\n".encode("gb18030"))
    assert pairs(english, write(tmp_path / "a.zh", "打开\n".encode("utf-16")), tgt="zh") == [
        ("Open “this”", "打开")
    ]
    write(english, "Müller’s café\n".encode("cp1252"))
    assert pairs(english, tmp_path / "a.zh", tgt="zh") == [("Müller’s café", "打开")]


@pytest.mark.parametrize(
    ("encoding", "tgt"), [("gb18030", "zh"), ("cp1252", "zh"), ("cp1251", "ru"), ("cp1252", "de")]
)
@pytest.mark.parametrize("text", ["You can’t open the file", "Save as…", "Delete “Drafts”?"])
def test_english_has_only_signs_to_tell_its_encoding(tmp_path, encoding, tgt, text):
    files = write(tmp_path / "a.en", f"{text}\n".encode(encoding)), write(tmp_path / f"a.{tgt}", "OK\n")
    assert pairs(*files, tgt=tgt) == [(text, "OK")]


@pytest.mark.parametrize(
    ("encoding", "tgt", "texts", "bad_byte"),
    [("gb18030", "zh", CHINESE, b"\xb4"), ("cp1252", "de", PAIRS, b"\x9d")],
)
def test_one_bad_byte_never_garbles_the_other_rows(tmp_path, encoding, tgt, texts, bad_byte):
    sound, bad = table(texts).encode(encoding), b"Cut\toff " + bad_byte + b"\n"
    path = write(tmp_path / "a.tsv", sound * 200 + bad)
    assert [reason for *_, reason in read(path, tgt=tgt)][-1] == "undecodable"
    assert pairs(path, tgt=tgt) == texts * 200
    with pytest.raises(InputError, match="--encoding"):
        read(write(path, bad + sound * 10), tgt=tgt)


@pytest.mark.parametrize(
    ("encoding", "tgt", "text"),
    [
        ("cp1252", "nb", "Åpne søkevinduet"),
        ("cp1251", "kk", "Файлды ашу"),
        ("cp1252", "it", "Il file è aperto"),
        ("cp1252", "fr", "Aller à la page"),
        ("cp1252", "de", "Essen à la carte"),
        ("cp1250", "pl", "Hasło"),
    ],
)
def test_text_that_chardet_knows_little_of(tmp_path, encoding, tgt, text):
    assert pairs(write(tmp_path / "a.tsv", f"Open\t{text}\n".encode(encoding)), tgt=tgt) == [("Open", text)]


def test_an_encoding_that_fits_neither_language_is_not_guessed(tmp_path):
    path = write(tmp_path / "a.tsv", table(CHINESE).encode("gb18030"))
    with pytest.raises(InputError, match=r"a\.tsv, line 1: 2 of the 2 rows.*--encoding"):
        read(path)
    assert pairs(path, encoding="gb18030") == CHINESE


def test_a_lone_byte_is_no_evidence_for_an_encoding(tmp_path, caplog):
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        list(read_lines(write(tmp_path / "a.en", b"Open\n\xff\n"), decoding.Clues(("en",), ("de",))))
    assert "is read as" not in caplog.text


def test_a_binary_file_is_given_no_encoding(tmp_path, caplog):
    with pytest.raises(InputError, match="is not text in any encoding"):
        read(write(tmp_path / "a.tsv", b"\x7fELF\0\0\0\0 Gr\xf6\xdfe\n" * 3))
    assert "is read as" not in caplog.text


def test_a_declared_encoding_is_believed(tmp_path):
    xml = memory([("Close", "Zamknąć")]).replace("UTF-8", "ISO-8859-2")
    assert pairs(write(tmp_path / "a.tmx", xml.encode("iso-8859-2"))) == [("Close", "Zamknąć")]
    catalog = CATALOG.replace("UTF-8", "KOI8-R").replace("Öffnen", "Да")
    assert pairs(write(tmp_path / "a.po", catalog.encode("koi8-r")))[0] == ("Open", "Да")


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_character_may_fall_between_two_chunks(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "CHUNK", 61)
    texts = [(f"{number} {source}", target * 3) for number in range(20) for source, target in CHINESE]
    assert pairs(write(tmp_path / "a.tsv", table(texts).encode(encoding)), tgt="zh") == texts
    one_line = memory(texts, "zh").replace("\n", "").replace(" the", "&#32;the&#x1F;")
    assert pairs(write(tmp_path / "a.tmx", one_line.encode(encoding)), tgt="zh") == [
        (source.replace(" the", " the\x1f"), target) for source, target in texts
    ]


def test_bad_bytes_spoil_one_row_and_name_their_own_file(tmp_path):
    files = write(tmp_path / "a.en", "a\nb\nc\n"), write(tmp_path / "a.de", "ä\nö\n".encode() + b"\xff\xfe\n")
    assert [(row.file.name, row.line, row.reason) for row in rows(*files)][1:] == [
        ("a.en", 2, None),
        ("a.de", 3, "undecodable"),
    ]
    path = write(tmp_path / "a.tmx", memory(PAIRS).encode().replace(b"Datei", b"Dat\xff"))
    assert [reason for *_, reason in read(path)] == ["undecodable", None, None]


def test_a_damaged_first_line_does_not_garble_a_utf8_file(tmp_path, caplog):
    assert pairs(write(tmp_path / "a.tsv", b"Size\tGr\xf6\xdfe f\xfcr\n" + table(PAIRS).encode())) == PAIRS
    assert "is read as" not in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_may_be_ascii_for_megabytes(tmp_path, encoding):
    path = write(tmp_path / "a.de", ("Datei speichern\n" * 200_000 + "Größe ändern\n").encode(encoding))
    assert list(read_lines(path, decoding.Clues(("de",))))[-1] == "Größe ändern"


@pytest.mark.parametrize("inside", ["\r", "\r\r", "\u2028", "\x85", "\f", "\t", '"', "\0"])
def test_nothing_inside_a_line_shifts_the_sides(tmp_path, inside):
    files = write(tmp_path / "a.en", f"one{inside}two\nthree\n"), write(tmp_path / "a.de", "eins\r\ndrei")
    assert read(*files) == [(f"one{inside}two", "eins", None), ("three", "drei", None)]


def test_old_mac_line_ends_and_empty_lines_at_the_end(tmp_path):
    files = write(tmp_path / "a.en", "one\rtwo\r"), write(tmp_path / "a.de", "eins\nzwei\n\n \n")
    assert read(*files) == [("one", "eins", None), ("two", "zwei", None)]
    with pytest.raises(InputError, match=r"a\.en has 2, .*a\.de has 4"):
        read(files[0], write(files[1], "eins\n\nzwei\n\n"))


@pytest.mark.parametrize("packing", PACKERS)
@pytest.mark.parametrize("name", FORMS)
def test_compressed_files_are_read_and_a_cut_off_one_is_an_error(tmp_path, packing, name):
    packed = PACKERS[packing](FORMS[name](PAIRS, "de").encode(), tmp_path)
    assert pairs(write(tmp_path / f"{name}{packing}".upper(), packed)) == PAIRS
    assert terms(write(tmp_path / name, packed)) == PAIRS
    for size in (0, 1, len(packed) // 2, len(packed) - 1):
        with pytest.raises(InputError, match="cut off or damaged"):
            read(write(tmp_path / f"{name}{packing}", packed[:size]))


def test_a_file_that_a_browser_has_unpacked_is_read(tmp_path):
    assert pairs(write(tmp_path / "a.tsv.gz", table(PAIRS))) == PAIRS


def test_a_file_of_parallel_zstd_is_read(tmp_path):
    packed = zstd(table(PAIRS).encode(), tmp_path)
    size_frame = b"\x50\x2a\x4d\x18\x04\0\0\0" + len(packed).to_bytes(4, "little")
    assert pairs(write(tmp_path / "a.tsv.zst", size_frame + packed)) == PAIRS


def peak_of_refusal(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("packing", [".gz", ".xz", ".zst"])
def test_a_file_that_unpacks_too_far_is_refused_before_any_row(tmp_path, packing):
    path = write(tmp_path / f"a.tsv{packing}", PACKERS[packing](b"a\tb\n" * (1 << 20), tmp_path) * 250)
    assert peak_of_refusal(path, "unpacks to over 200 times its size") < 20e6


def test_a_long_line_is_one_rejected_row_and_an_endless_one_is_refused(tmp_path):
    path = write(tmp_path / "a.tsv", table([PAIRS[0], ("x" * MAX_LINE, "y"), PAIRS[1]]))
    assert [(len(source), reason) for source, _, reason in read(path)] == [
        (13, None),
        (500, "line_too_long"),
        (14, None),
    ]
    write(path, "x " * 3 * MAX_UNBROKEN)
    assert peak_of_refusal(path, "line 1: it has over 16,000,000 characters") < 4 * MAX_UNBROKEN


def test_a_mostly_unreadable_file_ends_the_reading_early(tmp_path):
    path = write(tmp_path / "a.tsv", table(PAIRS) * 500 + "no pair\n" * 100_000)
    with pytest.raises(InputError, match="line 1501: 1,501 of the 3,001 rows read are unreadable"):
        read(path)
    assert len(read(write(path, table(PAIRS) * 500 + "no pair\n" * 1000 + "\n" * 5000))) == 7500
