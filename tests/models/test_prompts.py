"""The prompt that each family of pretrained models gets for a pair of languages."""

import pytest

import tiny
from termloom import InputError, Translator
from termloom_data.text.languages import Languages
from termloom_models.base_model import BaseModelSpec
from termloom_models.model import Model

TOKENS = "deu fr pt pt_BR cmn cmn_Hans cmn_Hant yue_Hant srp_Cyrl srp_Latn nob bel_Latn"


@pytest.fixture(scope="module")
def opus(tmp_path_factory):
    return tiny.marian(tmp_path_factory.mktemp("opus"), languages=[f">>{code}<<" for code in TOKENS.split()])


def find(folder, src, tgt, prompt=None):
    return BaseModelSpec.find(str(folder), "MODEL", Languages.of(src, tgt), prompt, (src, tgt))


@pytest.mark.parametrize(
    ("src", "tgt", "prompt"),
    [
        ("zh", "ko", "zho_Hans kor_Hang"),
        ("ar", "no", "arb_Arab nob_Latn"),
        ("en-GB", "zh-TW", "eng_Latn zho_Hant"),
        ("ZH_hant", "sr", "zho_Hant srp_Cyrl"),
        ("zh-Hans-HK", "sr_RS@latin", "zho_Hans srp_Latn"),
    ],
)
def test_nllb_gets_the_language_and_its_script(nllb, src, tgt, prompt):
    assert find(nllb, src, tgt).prompt == prompt


def test_a_script_that_nllb_lacks_is_an_error(nllb):
    with pytest.raises(InputError, match="lacks one of the languages 'eng_Latn srp_Latn'"):
        Translator(nllb, src="en", tgt="sr-Latn")


def test_a_script_that_cannot_be_asked_for_gets_a_warning(m2m100, nllb, caplog):
    find(m2m100, "en", "zh-CN"), find(nllb, "en", "zh-TW")
    assert not caplog.text
    find(m2m100, "en", "zh-TW")
    assert "can't be asked for the script of zh-TW" in caplog.text


@pytest.mark.parametrize(
    ("tgt", "code"),
    [
        ("de-AT", "deu"),
        ("fr", "fr"),
        ("pt", "pt"),
        ("pt-PT", "pt"),
        ("pt-br", "pt_BR"),
        ("zh", "cmn_Hans"),
        ("zh-TW", "cmn_Hant"),
        ("sr", "srp_Cyrl"),
        ("sr-Latn", "srp_Latn"),
        ("no", "nob"),
    ],
)
def test_opus_mt_gets_the_token_of_its_target(opus, tgt, code):
    assert find(opus, "en", tgt).prompt == f">>{code}<<"


def test_the_token_opens_the_source_as_one_id(opus, marian):
    model = Model.untuned(find(opus, "en", "de"), Languages.of("en", "de"))
    ids = model.vocabulary.source_ids
    assert model.prompt("Anna", []).source[:-1] == (ids[">>deu<<"], *model.vocabulary.encode("Anna", "source"))
    assert not find(marian, "en", "de").prompt


@pytest.mark.parametrize(("tgt", "prompt"), [("it", None), ("be", None), ("de", ">>de<<")])
def test_a_target_that_opus_mt_lacks_is_an_error(opus, tgt, prompt):
    with pytest.raises(InputError, match=r"no token for the target language .* It has .*>>deu<<"):
        find(opus, "en", tgt, prompt)
