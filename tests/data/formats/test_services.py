import pytest

from termloom_data.formats.termbases.services import SERVICES, write_for_service


@pytest.mark.parametrize(
    ("code", "tags"),
    [
        ("zh-TW", "zh-TW zh-Hant zh_Hant_TW zh-Hant-CN zh-HK zh-MO"),
        ("zh", "zh zh-CN zh-Hans zh-Hans-HK zh-SG"),
        ("no", "no nb nb-NO"),
        ("tl", "tl fil-PH"),
        ("fa-AF", "fa-AF prs"),
        ("he", "he iw"),
        ("fr-CA", "fr_ca fr-Latn-CA"),
        ("pt", "pt-BR"),
        ("pt-PT", "pt-PT"),
    ],
)
def test_amazon_gets_its_code_for_every_spelling_of_a_language(code, tags, tmp_path):
    for tag in tags.split():
        write_for_service(tmp_path / "out.csv", [], SERVICES["amazon"], ("en-US", tag))
        assert (tmp_path / "out.csv").read_text() == f"en,{code}\n", tag


@pytest.mark.parametrize(
    ("service", "tag", "warning"),
    [("amazon", "nn", "lists no language 'nn'"), ("amazon", "en-GB", "the one code en"), ("deepl", "nn", "")],
)
def test_a_header_that_amazon_may_refuse_is_warned_of(service, tag, warning, tmp_path, caplog):
    write_for_service(tmp_path / "out.csv", [], SERVICES[service], ("en-US", tag))
    assert len(caplog.records) == bool(warning)
    assert warning in caplog.text
