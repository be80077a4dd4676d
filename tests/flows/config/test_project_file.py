import pytest

import toy
from termloom import InputError, init_project, run_project
from termloom_flows.config.project_file import load_project

HEAD = "languages: {source: en, target: de}\nsources:\n  - {name: toy, files: [toy.en, toy.de]}\n"


@pytest.fixture
def project(tmp_path):
    toy.write_corpus(tmp_path, toy.pairs(30))

    def write(text):
        (tmp_path / "termloom.yaml").write_text(text)
        return tmp_path / "termloom.yaml"

    return write


def test_both_presets_align_with_labse_and_only_gpu_has_the_papers_network(project):
    papers, small = load_project(project(HEAD)), load_project(project(HEAD + "preset: cpu\nalign: {layer: 7}\n"))
    assert (papers.align.model, papers.align.layer, papers.align.method) == (
        "sentence-transformers/LaBSE",
        5,
        "context",
    )
    assert (papers.train.shape.encoder_layers, papers.train.schedule) == (12, "noam")
    assert (small.align.model, small.align.layer) == ("sentence-transformers/LaBSE", 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "train:\n  epoch: 3\n", "line 5: unknown setting `train.epoch`. Did you mean `epochs`?"),
        (HEAD + "trian: {}\n", "line 4: unknown setting `trian`. Did you mean `train`?"),
        (HEAD + "filter: {max_ratio: many}\n", "line 4: `filter.max_ratio`: Input should be a valid number"),
        (HEAD + "train: {methods: [magic]}\n", "there is no method 'magic'"),
        (HEAD + "train: {pretrained: x, methods: [tssnmt]}\n", "Use inline"),
        (HEAD + "similarity: {screen: true, max: 0.99}\n", "`similarity.screen` needs the quality score"),
        (HEAD + "split: {}\nsplit: {}\n", "line 5: `split` is given twice"),
        (HEAD + "  bad: [\n", "line 4: this is not valid YAML"),
        (HEAD + "format: 2\n", "upgrade"),
        (HEAD + "x: !!python/object/apply:os.getcwd []\n", "not valid YAML"),
        (HEAD.replace("de}", "no}"), "quote 'no'"),
        ("languages: {source: en, target: de}\n", "`sources` is missing"),
        ("", "not a project file"),
        (HEAD.replace("toy.de", "gone.de"), "gone.de: no such file"),
        (HEAD + "similarity: {model: ./gone}\n", "similarity.model: there is no model folder"),
    ],
)
def test_mistakes_are_explained_before_any_work(project, text, message):
    path = project(text)
    with pytest.raises(InputError) as raised:
        run_project(path)
    assert message in str(raised.value)
    assert not (path.parent / ".termloom").exists()


def test_an_unavailable_pretrained_model_is_found_before_the_corpus_is_built(make_project, tmp_path):
    with pytest.raises(InputError, match=r"train\.pretrained: there is no model folder"):
        run_project(make_project(tmp_path, settings={"train.pretrained": "./gone"}))
    assert not (tmp_path / ".termloom").exists()


@pytest.mark.parametrize(
    ("pairs", "settings", "screened"),
    [
        (30, {}, False),
        (300, {}, True),
        (300, {"similarity.screen": False}, False),
        (300, {"align.method": "softmax"}, False),
    ],
)
def test_init_screens_a_large_corpus_unless_the_settings_rule_it_out(
    tmp_path, monkeypatch, pairs, settings, screened
):
    monkeypatch.setattr("termloom_flows.config.new_language._SCREENED_BYTES", 10_000)
    files = toy.write_corpus(tmp_path, toy.pairs(pairs))
    path = init_project(tmp_path / "project", files, src="en", tgt="de", preset="cpu", settings=settings)
    assert load_project(path).similarity.screen == screened


def test_init_keeps_awkward_names_and_lets_the_recipe_follow_the_network(tmp_path):
    files = toy.write_corpus(tmp_path / "a #1: [x], 'y'", toy.pairs(30), name="no")
    path = init_project(tmp_path / "project", files, src="EN", tgt="de_DE", preset="cpu", from_scratch=True)
    (source,) = load_project(path).sources
    assert (source.name, list(source.files)) == ("no", files)
    assert load_project(path).train.schedule == "linear"
    path.write_text(path.read_text().replace("network: cpu", "network: big"))
    assert load_project(path).train.schedule == "noam"
    with pytest.raises(InputError, match="exists already"):
        init_project(path.parent, files, src="en", tgt="de", preset="cpu")


@pytest.mark.parametrize(
    ("values", "align", "similarity"),
    [
        ({}, ("context", 5, 0.6), (0.3, 0.5)),
        ({"align": {"threshold": 0.01}, "similarity": {"min": 0.6}}, ("softmax", 6, 0.01), (0.6, 0.0)),
        ({"align": {"method": "itermax"}, "similarity": {"model": "other"}}, ("itermax", 6, 0.1), (0.5, 0.0)),
        ({"similarity": {"min": 0.3, "min_quality": 0.4}}, ("context", 5, 0.6), (0.3, 0.4)),
    ],
)
def test_the_cpu_presets_defaults_follow_what_is_chosen(values, align, similarity):
    from termloom_flows.config.project_file import validate_project

    required = {
        "preset": "cpu",
        "languages": {"source": "en", "target": "de"},
        "sources": [{"name": "a", "files": ["a"]}],
    }
    project = validate_project(required | values, "test")
    assert (project.align.method, project.align.layer, project.align.min_strength) == align
    assert (project.similarity.min, project.similarity.min_quality) == similarity


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("cron: every night", "no cron schedule"),
        ("timezone: ../Mars", "no time zone"),
        ("retrain_share: -1", "greater"),
    ],
)
def test_a_bad_schedule_names_its_line(tmp_path, setting, message):
    path = tmp_path / "termloom.yaml"
    path.write_text(
        f"languages: {{source: en, target: de}}\nsources: [{{name: a, files: [a.tsv]}}]\nrebuild:\n  {setting}\n"
    )
    with pytest.raises(InputError, match=f"line 4.*{message}"):
        load_project(path)


def test_init_adds_the_outputs_to_a_gitignore(tmp_path):
    (tmp_path / ".gitignore").write_bytes(b"/model\r\n*.log")
    init_project(tmp_path, toy.write_corpus(tmp_path, toy.pairs(30)), src="en", tgt="de", preset="cpu")
    lines = (tmp_path / ".gitignore").read_text().splitlines()
    assert lines[:2] == ["/model", "*.log"]
    assert [lines.count(line) for line in ("/model", "/.termloom/", "/glossary.tsv", "/review.tsv")] == [
        1,
        1,
        1,
        0,
    ]
