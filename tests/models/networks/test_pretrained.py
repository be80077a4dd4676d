"""Every family of pretrained models, as a tiny model with its architecture and its folder's layout."""

import random
import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import toy
from termloom import InputError, Term
from termloom_data.datasets.set_files import MODES, Example, read_set, write_set
from termloom_data.encoders.hub import find_model
from termloom_data.files import read_json, write_json
from termloom_data.text.languages import Languages
from termloom_models.base_model import BaseModelSpec
from termloom_models.decoding import shortlist
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.evaluation import evaluate
from termloom_models.methods.method import TERM
from termloom_models.model import Model
from termloom_models.settings import EvaluateSettings, TrainSettings
from termloom_models.training import loop
from termloom_models.training.checkpoints import weights_of
from termloom_models.training.distillation import Distillation, add_teacher_input
from termloom_models.training.initial_model import from_pretrained, from_scratch
from termloom_models.training.samplers import TermbaseSampler
from termloom_models.vocab.pretrained import PretrainedVocabulary

EN_DE = Languages.of("en", "de")
FAMILIES = ["t5", "mt5", "marian", "marian_separate", "m2m100", "nllb"]
SOURCES = [source for source, _ in toy.pairs(6)]


@pytest.fixture(scope="module")
def small_sets(tmp_path_factory):
    """Sets with 50 training pairs, for the tests that need only a few updates."""
    return toy.write_sets(tmp_path_factory.mktemp("small_sets"), lambda source, noun: toy.NOUNS[noun], count=120)


def rounded_as_stored(model):
    stored = model.network.model.state_dict()
    for name, weight in stored.items():
        if "embed_positions" not in name:  # These are computed, and not stored.
            weight.copy_(weight.half())
    return model


def start_tuning(folder, method, sets, **changes):
    recipe = {"batch_tokens": 400, "short_share": 1, "validations": 1, "dev_sentences": 2} | changes
    settings = TrainSettings(pretrained=str(folder), methods=[method], **recipe)
    return from_pretrained(method, settings.base_model(EN_DE), sets, EN_DE, settings), settings


@pytest.mark.parametrize(
    ("family", "method"),
    [
        ("t5", "inline"),
        ("nllb", "forcegen"),
        pytest.param("marian", "inline", marks=pytest.mark.slow),
        pytest.param("marian_separate", "inline", marks=pytest.mark.slow),
        pytest.param("m2m100", "template", marks=pytest.mark.slow),
    ],
)
def test_it_learns_to_obey_terms(request, family, method, sets, tmp_path):
    recipe = {"epochs": 8, "learning_rate": 0.02, "terms": "modes", "no_terms_share": 0.15}
    recipe |= {"tune_embeddings": True, "matches": 0}  # A random model has no embeddings worth keeping.
    model, settings = start_tuning(request.getfixturevalue(family), method, sets, **recipe)
    loop.train(model, sets, settings, tmp_path / "checkpoint")
    model.save(tmp_path / "model")
    evaluate(Model.load(tmp_path / "model"), sets, EvaluateSettings(beam=2), tmp_path)
    scores = read_json(tmp_path / "scores.json")
    assert scores["mode1"]["term_success"] < 30
    assert scores["mode2"]["term_success"] > 80
    assert scores["mode2"]["chrf"] > 60


@pytest.mark.parametrize("family", FAMILIES)
def test_lora_trains_few_weights_and_is_saved_as_a_plain_model(request, family, small_sets, tmp_path):
    model, settings = start_tuning(
        request.getfixturevalue(family), "inline", small_sets, epochs=1, lora_rank=2, learning_rate=0.03
    )
    trained = sum(weight.numel() for weight in weights_of(model.network).values())
    assert trained < sum(weight.numel() for weight in model.network.parameters()) / 8
    example = read_set(small_sets, "test", 2)[0]
    source, target, *_ = model.method.example(model.vocabulary, example.source, example.target, example.terms)

    def likelihood(scorer):
        return scorer.network.eval().score(torch.tensor([source]), torch.tensor([target])).gold.sum().item()

    before, merge, adapted = likelihood(model), model.network.merge_updates, []
    model.network.merge_updates = lambda: (adapted.append(likelihood(model)), merge())
    loop.train(model, small_sets, settings, tmp_path / "checkpoint")
    model.save(tmp_path / "model")
    assert adapted[0] > before + 1
    assert likelihood(Model.load(tmp_path / "model")) == pytest.approx(adapted[0], abs=1e-2)


def known_logits(model, known):
    """Return the logits, for one pair, of the subwords that the base model has."""
    source, target, *_ = model.method.example(
        model.vocabulary, "Anna opens the file.", "Anna sendet die Datei.", []
    )
    return model.network.eval().logits(torch.tensor([source]), torch.tensor([target]))[:, :known].detach()


@pytest.mark.parametrize("family", [*FAMILIES, pytest.param("google/flan-t5-small", marks=pytest.mark.slow)])
def test_tuning_starts_from_what_the_base_model_computes(request, family, small_sets, tmp_path):
    name = str(request.getfixturevalue(family)) if family in FAMILIES else family
    untuned = Model.untuned(BaseModelSpec.find(name, "MODEL", EN_DE), EN_DE)
    known = untuned.vocabulary.pretrained_size
    model, _ = start_tuning(name, "inline", small_sets, lora_rank=2)
    torch.testing.assert_close(known_logits(model, known), known_logits(untuned, known), atol=1e-3, rtol=0)
    model.network.merge_updates()
    model.save(tmp_path)
    saved = Model.load(tmp_path)
    torch.testing.assert_close(known_logits(model, known), known_logits(untuned, known), atol=1e-3, rtol=0)
    torch.testing.assert_close(known_logits(saved, known), known_logits(rounded_as_stored(model), known))
    if family not in FAMILIES:
        sentence, tokenizer = "We go to school today.", transformers.AutoTokenizer.from_pretrained(name)
        inputs = tokenizer(f"translate English to German: {sentence}", return_tensors="pt")
        ids = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).generate(**inputs, max_new_tokens=30)
        expected = tokenizer.batch_decode(ids, skip_special_tokens=True)
        for fast in (False, True):
            assert saved.translate([sentence], [[]], 1, fast=fast) == expected


@pytest.mark.parametrize("family", ["mt5", "marian", "marian_separate"])
def test_all_that_full_tuning_changes_is_saved(request, family, small_sets, tmp_path):
    recipe = {"epochs": 1, "tune_embeddings": family != "marian", "learning_rate": 0.03}
    model, settings = start_tuning(request.getfixturevalue(family), "inline", small_sets, **recipe)
    loop.train(model, small_sets, settings, tmp_path / "checkpoint")
    model.save(tmp_path / "model")
    saved = Model.load(tmp_path / "model")
    torch.testing.assert_close(known_logits(saved, None), known_logits(rounded_as_stored(model), None))


@pytest.mark.parametrize(
    ("family", "name"),
    [
        ("t5", "encoder.final_layer_norm.weight"),
        ("mt5", "lm_head.weight"),
        ("mt5", "shared.weight"),
        ("marian", "model.decoder.layers.1.fc1.weight"),
    ],
)
def test_a_missing_weight_is_an_error(request, family, name, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(family), tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    save_file(
        {key: weight.clone() for key, weight in weights.items() if key != name}, folder / "model.safetensors"
    )
    with pytest.raises(InputError, match=f"MODEL: .* lack {name}"):
        Model.untuned(BaseModelSpec.find(str(folder), "MODEL", EN_DE), EN_DE)


def test_a_weight_of_another_shape_is_an_error(t5, tmp_path):
    folder = shutil.copytree(t5, tmp_path / "model")
    write_json(folder / "config.json", read_json(folder / "config.json") | {"d_ff": 64})
    with pytest.raises(InputError, match=r"another shape for decoder\S+ and 7 more"):
        Model.untuned(BaseModelSpec.find(str(folder), "MODEL", EN_DE), EN_DE)


@pytest.mark.parametrize("rank", [0, 2])
def test_the_teacher_drops_nothing_while_the_student_does(nllb, rank, small_sets):
    model, settings = start_tuning(nllb, "inline", small_sets, lora_rank=rank, dropout=0.3, anchor_share=0.5)
    source, target = toy.pairs(1)[0]
    example = add_teacher_input(
        model, model.method.example(model.vocabulary, source, target, []), source, target, []
    )
    logits = []
    model.network.model.get_output_embeddings().register_forward_hook(
        lambda *call: logits.append(call[-1].detach())
    )
    distillation = Distillation(model.network, settings)
    model.network.train()
    for _ in range(2):
        distillation.loss([example])
    teacher, student, teacher_again, student_again = logits
    assert torch.equal(teacher, teacher_again)
    assert not torch.equal(student, student_again)


def test_separate_vocabularies_are_used_as_transformers_uses_them(marian_separate):
    tokenizer = transformers.AutoTokenizer.from_pretrained(marian_separate)
    source, target = toy.pairs(1)[0]
    theirs = tokenizer(source, text_target=target, return_tensors="pt")
    model = Model.untuned(BaseModelSpec.find(str(marian_separate), "MODEL", EN_DE), EN_DE)
    assert list(model.prompt(source, []).source) == theirs["input_ids"][0].tolist()
    assert model.vocabulary.decode(theirs["labels"][0].tolist()) == target
    expected = model.network.model.eval()(**theirs).logits[0].log_softmax(1).gather(1, theirs["labels"].T)[:, 0]
    for fast in (False, True):
        likelihoods = model.decoding(1, fast=fast).likelihoods([source], [target])[0]
        assert likelihoods == pytest.approx(expected.tolist(), abs=1e-3)
    assert model.cannot_copy("ö") == {"ö"}
    assert not model.vocabulary.lacks("ö", "target")


@pytest.mark.parametrize("method", ["inline", "forcegen"])
def test_the_encoder_reads_a_term_in_the_source_vocabulary(marian_separate, method, small_sets):
    model, _ = start_tuning(marian_separate, method, small_sets)
    pieces = {id_: piece for piece, id_ in model.vocabulary.source_ids.items()}
    prompt = model.prompt("Anna opens the file.", [Term("file", "Schlüssel")])
    assert "Schlüssel" in "".join(pieces.get(id_, " ") for id_ in prompt.source)


def test_nllb_spells_no_unknown_token(nllb):
    prompt, text = "eng_Latn deu_Latn", "Anna <unk> „Çelik“ 文件"
    vocabulary = PretrainedVocabulary.covering(nllb, prompt, [(text, text)])
    assert vocabulary.decode(vocabulary.encode(text, "target")) == text
    assert vocabulary.encode("Anna ☃", "source")[-1] == vocabulary.unknown
    assert vocabulary.lacks("Anna ☃ ¿") == {"☃", "¿"}
    assert vocabulary.encode("Anna’s “file”", "source") == vocabulary.encode('Anna\'s "file"', "source")


@pytest.mark.parametrize("rank", [0, 2])
def test_a_share_of_the_update_is_kept(t5, rank, small_sets, tmp_path):
    def weights(share):
        model, settings = start_tuning(t5, "inline", small_sets, epochs=0.5, lora_rank=rank, update_share=share)
        loop.train(model, small_sets, settings, tmp_path / "checkpoint")
        return model.network.model.encoder.block[0].layer[0].SelfAttention.q.weight

    untuned = transformers.AutoModel.from_pretrained(t5).encoder.block[0].layer[0].SelfAttention.q.weight
    whole = weights(1) - untuned
    assert whole.abs().max() > 1e-4
    torch.testing.assert_close(weights(0.25) - untuned, whole / 4, atol=1e-6, rtol=0)


def test_distillation_learns_only_the_term_from_the_reference(t5, small_sets):
    model, settings = start_tuning(t5, "inline", small_sets, anchor_share=0.99)
    source, target, terms = (
        "Anna opens the file in Rome.",
        "Anna öffnet die Karte in Rom.",
        [Term("file", "Karte")],
    )
    example = add_teacher_input(
        model, model.method.example(model.vocabulary, source, target, terms), source, target, terms
    )
    marked = [id_ for id_, role in zip(example.target, example.roles, strict=True) if role == TERM]
    assert model.vocabulary.decode(marked) == "die Karte"

    def gradient(encoded):
        model.network.zero_grad()
        Distillation(model.network, settings).loss([encoded])[0].backward()
        return sum(weight.grad.square().sum() for weight in model.network.parameters() if weight.grad is not None)

    plain = add_teacher_input(
        model, model.method.example(model.vocabulary, source, target, []), source, target, []
    )
    assert gradient(plain) < gradient(example) / 100


@pytest.mark.parametrize("family", [*FAMILIES, "from scratch"])
def test_ctranslate2_computes_what_torch_does(request, family, subwords, small_sets):
    if family == "from scratch":
        model = from_scratch("inline", subwords, TrainSettings(network=toy.SHAPE))
    else:
        model, _ = start_tuning(request.getfixturevalue(family), "forcegen", small_sets, lora_rank=0)
    fast, plain = model.decoding(1, fast=True), model.decoding(1)
    assert fast.engine
    assert not plain.engine
    targets = [target for _, target in toy.pairs(6)]
    for one, other in zip(fast.likelihoods(SOURCES, targets), plain.likelihoods(SOURCES, targets), strict=True):
        assert one == pytest.approx(other, abs=1e-3)
    prompts = [model.prompt(example.source, example.terms) for example in read_set(small_sets, "test", 2)[:6]]
    assert [outputs[0] for outputs in fast.run(prompts)] == [outputs[0] for outputs in plain.run(prompts)]


@pytest.mark.parametrize(("family", "codes"), [("m2m100", ("en", "de")), ("nllb", ("eng_Latn", "deu_Latn"))])
def test_languages_are_named_as_transformers_names_them(request, family, codes):
    folder = request.getfixturevalue(family)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, src_lang=codes[0], tgt_lang=codes[1])
    source, target = toy.pairs(1)[0]
    theirs = tokenizer(source, text_target=target, return_tensors="pt")
    model = Model.untuned(BaseModelSpec.find(str(folder), "MODEL", EN_DE), EN_DE)
    assert list(model.prompt(source, []).source) == theirs["input_ids"][0].tolist()
    expected = model.network.model.eval()(**theirs).logits[0].log_softmax(1).gather(1, theirs["labels"].T)[1:, 0]
    assert model.decoding(1).likelihoods([source], [target])[0] == pytest.approx(expected.tolist(), abs=1e-4)
    with pytest.raises(InputError, match="lacks one of the languages"):
        Model.untuned(BaseModelSpec.find(str(folder), "MODEL", EN_DE, "xx yy"), EN_DE)


def test_the_engine_leaves_torch_its_threads(subwords):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        from_scratch("inline", subwords, TrainSettings(network=toy.SHAPE)).decoding(1, fast=True)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


def test_a_model_published_as_a_pickle_is_taken_from_the_hubs_conversion(marian, tmp_path, monkeypatch):
    main = shutil.copytree(marian, tmp_path / "main", ignore=shutil.ignore_patterns("*.safetensors"))
    offers = [SimpleNamespace(author="anyone", git_reference="refs/pr/1")]

    def download(name, allow_patterns, revision=None, **options):
        assert not any(pattern.endswith(".bin") for pattern in allow_patterns)
        return {None: main, "refs/pr/2": marian}[revision]

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "get_repo_discussions", lambda *_, **__: offers)
    with pytest.raises(InputError, match="no safetensors weights"):
        find_model("lab/opus", "MODEL")
    offers.append(SimpleNamespace(author="SFconvertbot", git_reference="refs/pr/2"))
    assert find_model("lab/opus", "MODEL").path == marian


def test_training_terms_are_base_forms_that_the_target_inflects(tmp_path):
    rows = [("two messages", "zwei Nachrichten", "messages", "Nachrichten")] * 2
    rows += [("a view", "eine Ansicht", "view", "Ansicht"), ("a message list", "eine Nachrichtenliste", "", "")]
    examples = [Example("", "", s, t, [Term(a, b, start=s.index(a))] if a else []) for s, t, a, b in rows]
    for mode in MODES:
        write_set(tmp_path, "train", mode, examples)
    supply, draw = TermbaseSampler(tmp_path, EN_DE), random.Random(0)
    assert supply.draw(3, draw) == [Term("message", "Nachricht", start=2)]
    shown = [supply.show(examples[0], [Term("messages", "Nachricht", start=4)], 1, draw) for _ in range(60)]
    assert {(target, terms[0].target) for _, target, terms in shown} == {
        ("zwei Nachrichten", "Nachricht"),
        ("zwei Ansichten", "Ansicht"),
    }
    assert {source for source, *_ in shown} == {"two messages", "two Nachricht", "two Ansicht"}


def test_the_shortlist_leaves_out_other_languages_but_lets_them_be_copied(t5, monkeypatch):
    monkeypatch.setenv("TERMLOOM_PRECISION", "auto")
    monkeypatch.setattr(shortlist, "_WORTHWHILE", 0)
    monkeypatch.setattr(shortlist, "_target_words", lambda languages: ["maria"])
    model = Model.untuned(BaseModelSpec.find(str(t5), "MODEL", EN_DE), EN_DE)
    ids, decoding = model.vocabulary.ids, model.decoding(4, fast=True)
    prompt = model.prompt("Peter", [])
    allowed = {
        *prompt.source,
        *model.vocabulary.encode("maria 'maria Maria 'Maria", "target"),
        model.vocabulary.unknown,
    }
    allowed |= {id_ for piece, id_ in ids.items() if sum(map(str.isalpha, piece)) <= 1 or "ß" in piece}
    (hypotheses,) = decoding.engine.search([prompt.source], [SearchConstraints((), 12)], 4, lambda count: None)
    assert {id_ for hypothesis in hypotheses for id_ in hypothesis} <= allowed
    lines = dict(line.split("\t") for line in shortlist.shortlist(model.vocabulary, EN_DE))
    longest = max(
        (piece for piece in ids if piece.lower().strip("▁") not in "maria" and "ß" not in piece), key=len
    )
    assert str(ids[longest]) in lines[str(ids[longest])].split()
    assert str(ids[longest]) not in lines[""].split()
    assert set(map(str, model.vocabulary.encode("Maria d'maria", "target"))) <= set(lines[""].split())
