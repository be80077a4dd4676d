"""YAML, Fluent, .resx and Xcode's files, as their own parsers and runtimes read what Termloom writes."""

import json
import plistlib
import random
import re

import pytest
import yaml
from babel import Locale
from fluent.runtime import FluentBundle, FluentResource
from lxml import etree

from samples import EN_DE, write
from scripted import translator, umlauts
from termloom import check_corpus
from termloom.arguments import is_project
from termloom_data.formats.corpora.discovery import find_corpus
from termloom_data.formats.kinds import open_document
from termloom_data.formats.reading import DEFAULT_READING

LANGUAGES = ["de", "fr", "ru", "ar", "ja"]
COUNTS = [0, 1, 2, 5, 21, 1_000_000]
AWKWARD = [
    "no",
    "Null",
    "12",
    "- a",
    "a: b",
    "a #b",
    "'",
    '"',
    "\\",
    "[a",
    "*a",
    ".a",
    "&",
    "<",
    "%",
    " ",
    "\n",
    "é",
]


def naming_the_form(language):
    """Return a model that ends a sentence with the category of the number in it."""

    def answer(text):
        number = re.search(r"(?<!\w)\d+(?!\w)", text)
        return umlauts(text) + (f" {Locale(language).plural_form(int(number[0])).upper()}" if number else "")

    return answer


def rendered(text, key, language="de", **arguments):
    bundle, (name, _, attribute) = FluentBundle([language], use_isolating=False), key.partition(".")
    bundle.add_resource(FluentResource(text))
    message = bundle.get_message(name)
    shown, errors = bundle.format_pattern(message.attributes[attribute] if attribute else message.value, arguments)
    assert not errors
    return shown


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def plural(**forms):
    return {"variations": {"plural": {category: unit(text) for category, text in forms.items()}}}


def catalog(**strings):
    content = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(content, indent=2, separators=(",", " : "), sort_keys=True, ensure_ascii=False)


def stringsdict(**forms):
    rule = {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType", "NSStringFormatValueTypeKey": "d", **forms}
    return plistlib.dumps({"k": {"NSStringLocalizedFormatKey": "%1$#@amount@", "amount": rule}}).decode()


def form_of(forms, language, count):
    return re.sub(
        r"%\{count\}|%d|%arg", str(count), forms.get(Locale(language).plural_form(count), forms["other"])
    )


def from_catalog(text, language, count):
    forms = json.loads(text)["strings"]["k"]["localizations"][language]["substitutions"]["n"]["variations"][
        "plural"
    ]
    return form_of({name: form["stringUnit"]["value"] for name, form in forms.items()}, language, count)


SUBSTITUTED = unit("%#@n@") | {
    "substitutions": {"n": plural(one="A card", other="%arg cards") | {"formatSpecifier": "d"}}
}
PLURALS = {
    "a.yml": (
        "en:\n  k:\n    one: A card\n    other: '%{count} cards'\n",
        lambda text, language, count: form_of(yaml.safe_load(text)[language]["k"], language, count),
    ),
    "a.ftl": (
        "k = { $days ->\n  [one] A card\n *[other] { $days } cards\n}\n",
        lambda text, language, count: rendered(text, "k", language, days=count),
    ),
    "a.stringsdict": (
        stringsdict(one="A card", other="%d cards"),
        lambda text, language, count: form_of(plistlib.loads(text.encode())["k"]["amount"], language, count),
    ),
    "a.xcstrings": (catalog(k={"localizations": {"en": SUBSTITUTED}}), from_catalog),
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", PLURALS)
def test_each_count_gets_its_form(fill, tmp_path, name, language):
    content, render = PLURALS[name]
    text = fill(name, content, language, naming_the_form(language))
    for count in COUNTS:
        shown, category = render(text, language, count), Locale(language).plural_form(count)
        assert "cärd" in shown
        assert count <= 1 or str(count) in re.sub(r"[\s.,٬]", "", shown)
        assert language not in ("ru", "ar") or shown.endswith(category.upper()) or count == 1
    files = [fill.out] if name == "a.xcstrings" else [tmp_path / name, fill.out]
    assert not check_corpus(files, src="en", tgt=language, drafts=True).findings


@pytest.mark.parametrize(
    ("name", "content", "parse"),
    [
        *(
            ("a.yml", f"k: {scalar}\nz: 1\n", lambda text: yaml.safe_load(text)["k"])
            for scalar in ("a # c", "&x 'a'", '! "a"', "|-\n  a", ">- # c\n  a\n  b")
        ),
        ("a.yml", "k: [a, 1]", lambda text: yaml.safe_load(text)["k"][0]),
        ("a.ftl", "k = a\n  .t = b\n", lambda text: rendered(text, "k")),
        ("a.ftl", "k =\n  .t = b\n", lambda text: rendered(text, "k.t")),
        (
            "a.resx",
            '<root><data name="k"><value/></data></root>',
            lambda text: etree.XML(text).findtext("*/value"),
        ),
    ],
)
def test_any_text_is_quoted(tmp_path, name, content, parse):
    draw, opened = random.Random(0), open_document(write(tmp_path / name, content), EN_DE, DEFAULT_READING)
    for text in [*AWKWARD, *("".join(draw.choices(AWKWARD, k=4)) for _ in range(30))]:
        assert parse(opened.edited(opened.document.units[0].revise({0: text})).decode()) == text


RAILS = """\
# Head
en:
  base: &base
    title: &title Load cards # Short
    size: 3
  page:
    <<: *base
    again: *title
    order: [3, a month]
    first: :day
    shown: no
    help: |
      Stop now
      Go on
  days:
  - ~
  - name: Monday
    short: 'Mon'
"""


def test_yaml_keeps_all_but_its_strings(fill):
    expected = RAILS.replace("en:", '"no":')
    for text in ("Load cards", "a month", "Stop now", "Go on", "Monday", "Mon"):
        expected = expected.replace(text, umlauts(text))
    assert fill("a.yml", RAILS, "no") == expected


@pytest.mark.parametrize(
    "theirs",
    [
        "de:",
        "---\nde: {}  # Theirs\n",
        "\ufeffde:\r\n    page:\r\n        help: # Theirs\r\n    days:\r\n        -\r\n        -   short: Mön\r\n",
        "de:\n base: {size: 3, title: Löäd cärds}\n page:\n  order: [3]\n      # Theirs\n",
    ],
)
def test_yaml_is_merged_in_the_output_s_layout(fill, tmp_path, theirs):
    write(tmp_path / "out/a.yml", theirs.encode())
    text = fill("a.yml", RAILS)
    strings = yaml.safe_load(text)["de"]
    assert (strings["page"]["help"].strip(), strings["page"]["order"], strings["days"], strings["base"]) == (
        "Stöp nöw\nGö ön",
        [3, "ä mönth"],
        [None, {"name": "Möndäy", "short": "Mön"}],
        {"title": "Löäd cärds", "size": 3},
    )
    assert (text.count("# Theirs"), fill("a.yml", RAILS)) == (theirs.count("# Theirs"), text)


def test_a_space_that_parts_thousands_is_no_empty_translation(fill, tmp_path):
    theirs = "de:\n  delimiter: ' '\n  precise: ''\n"
    write(tmp_path / "out/a.yml", theirs)
    assert fill("a.yml", "en:\n  delimiter: ','\n  precise: ','\n") == theirs


def test_what_rails_reads_is_not_translated(fill):
    content = "date:\n  order: [year, month]\nnumber:\n  format:\n    round_mode: default\n    format: '%u%n'\n"
    assert fill("a.yml", f"{content}a: Go\n") == f"{content}a: Gö\n"


def test_a_site_s_settings_are_not_translated(monkeypatch, tmp_path):
    for name in ("a.md", "mkdocs.yml"):
        write(tmp_path / "en" / name, "theme: material\n")
    translator(monkeypatch).translate_files(tmp_path / "en", tmp_path / "de")
    assert [path.name for path in (tmp_path / "de").iterdir()] == ["a.md"]


def test_an_alias_whose_anchor_the_output_lacks_is_reported(fill, tmp_path, caplog):
    write(tmp_path / "out/a.yml", "a: Los\n")
    assert yaml.safe_load(fill("a.yml", "a: &x Go\nb:\n  c: *x\n  d: Stop\n")) == {
        "a": "Los",
        "b": {"c": None, "d": "Stöp"},
    }
    assert "no anchor for *x" in caplog.text


FLUENT = """\
-brand = Cloud
    .gender = masculine
# Shown on top
top = Load { -brand } and { "{" }a{ "}" } no. #{ $user-id }
    .accesskey = a
    .title =
        Stop now
        { "[" }soon] on { DATETIME($day, dateStyle: "long") }
who = Anna's { $gender ->
        [male] card
       *[female] cards for '{ $n }' in C#
        [robot] { NUMBER($n) ->
            [0] naught
           *[other] l'{ $n } cards
        }
    }
"""


def test_fluent_keeps_its_syntax(fill):
    text = fill("a.ftl", FLUENT)
    assert rendered(text, "top", **{"user-id": 7}) == "Löäd Clöüd änd {ä} nö. #7"
    assert [rendered(text, "who", gender=gender, n=n) for gender, n in (("x", 2), ("robot", 0), ("robot", 2))] == [
        "Annä's cärds för '2' in C#",
        "Annä's näüght",
        "Annä's l'2 cärds",
    ]
    for kept in (".gender = masculine\n# Shown on top\n", ".accesskey = a\n", 'DATETIME($day, dateStyle: "long")'):
        assert kept in text


def test_fluent_gets_the_parts_that_a_message_lacks(fill, tmp_path):
    write(tmp_path / "out/a.ftl", "a =\n  .t = Titel\nb = Wert\n")
    assert (
        fill("a.ftl", "a = Go\n  .t = Top\nb = Stop\n  .t = Top\n")
        == "a = Gö\n  .t = Titel\nb = Wert\n  .t = Töp\n"
    )


def test_what_is_idiomatic_in_fluent_is_no_finding_and_survives_a_repair(tmp_path):
    russian = 'k =\n    { $n ->\n        [one] { $n } в { -b(case: "loc") }\n        [few] { $n } а\n'
    russian += "       *[many] { $n } о\n    }\n"
    russian = russian.replace(" а", ' а { -b(case: "gen") }').replace(" о", " о { -b }")
    files = [write(tmp_path / "en.ftl", "k = {$n} in {-b}"), write(tmp_path / "ru.ftl", russian)]
    assert not check_corpus(files, src="en", tgt="ru").findings
    opened = open_document(files[1], EN_DE, DEFAULT_READING)
    (entry,) = opened.document.units
    assert opened.edited(entry.revise({0: entry.segments[0].source})).decode() == russian


def test_resx_keeps_what_is_no_text(fill):
    kept = (
        '<data name="a.Size" type="System.Drawing.Size, System.Drawing"><value>auto</value></data>'
        '<data name="&gt;&gt;a.Name"><value>a</value></data><data name="i" mimetype="x"><value>aou</value></data>'
        '<data name="l"><value>Cloud</value><comment>{Locked}</comment></data>'
    )
    content = f'<root>{kept}<data name="a.Text"><value>Load {{0:N0}} &lt; {{1}}</value></data></root>'
    assert fill("a.resw", content) == content.replace("Load", "Löäd")


def test_a_catalog_gets_one_language_where_xcode_puts_it(fill):
    def strings(**german):
        devices = {"variations": {"device": {"mac": unit("Click on"), "other": unit("Tap")}}}
        known = {
            "Go": {},
            "Cloud": {"shouldTranslate": False},
            "Old": {"extractionState": "stale"},
            "k": {"localizations": {"ca": unit("Toca"), "en": devices, "fr": unit("Touchez", "needs_review")}},
            "^[%lld card](inflect: true)": {"localizations": {"fr": unit("Carte")}},
        }
        for key, localization in zip(["Go", "k", [*known][-1]], german.values(), strict=False):
            known[key].setdefault("localizations", {})["de"] = localization
        return catalog(**known)

    devices = {"mac": unit("Click ön", "needs_review"), "other": unit("Täp", "needs_review")}
    assert fill("a.xcstrings", strings(), memory=[("Go", "Los")]) == strings(
        go=unit("Los"),
        k={"variations": {"device": devices}},
        card=unit("^[%lld cärd](inflect: true)", "needs_review"),
    )


def test_a_catalog_s_languages_are_compared_however_they_vary(tmp_path):
    russian = unit("%#@n@") | {"substitutions": {"n": plural(one="%d карта", few="карты", other="%d карт")}}
    strings = {
        "%d cards": {"localizations": {"ru": russian}},
        "k": {"localizations": {"en": SUBSTITUTED, "ru": unit("%d шт.")}},
    }
    findings = check_corpus(write(tmp_path / "a.xcstrings", catalog(**strings)), src="en", tgt="ru").findings
    assert [finding.message for finding in findings] == [
        '"%d" is missing or changed',
        'the plural lacks the form "many"',
    ]


def test_a_reworded_string_of_a_catalog_keeps_its_other_languages(fill, tmp_path):
    write(tmp_path / "out/a.xcstrings", catalog(k={"localizations": {"fr": unit("Allez")}}))
    languages = {"de": unit("Gö", "needs_review"), "en": unit("Go"), "fr": unit("Allez")}
    assert fill("a.xcstrings", catalog(k={"localizations": {"en": unit("Go")}})) == catalog(
        k={"localizations": languages}
    )


@pytest.mark.parametrize(
    ("source", "target", "other"),
    [
        ("devise.en.yml", "devise.de.yml", "devise.de-CH.yml"),
        ("en-US/a.ftl", "de/a.ftl", "de-CH/a.ftl"),
        ("Resources.resx", "Resources.de-DE.resx", "Resources.fr.resx"),
        ("en-US/Resources.resw", "de-DE/Resources.resw", "de-LU/Resources.resw"),
        ("Base.lproj/a.stringsdict", "de.lproj/a.stringsdict", "fr.lproj/a.stringsdict"),
    ],
)
def test_a_folder_s_files_are_paired_as_their_users_name_them(tmp_path, source, target, other):
    files = [write(tmp_path / name, "") for name in (source, target, other, "termloom.yaml", "database.yml")]
    assert find_corpus([tmp_path], EN_DE) == files[:2]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("languages:\n  # Ours\n  source: en\n", True),
        ("sources:\n  - name: a\n", True),
        ("languages:\n  en: English\nsources:\n  - Books\nsource: the web\n", False),
        ("en:\n  languages: {source: en}\n", False),
    ],
)
def test_a_project_is_known_by_its_content(tmp_path, content, expected):
    assert is_project(write(tmp_path / "a.yaml", content)) == expected
