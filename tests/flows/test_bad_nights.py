"""No bad night replaces a good build, and someone is told of it."""

import json
import re

import pytest

import toy
from projects import edit, outputs, set_notify, webhook, weights
from termloom import (
    BuildHeldError,
    TermloomError,
    clean_project,
    list_builds,
    list_history,
    rebuild_project,
    roll_back,
    run_project,
)
from termloom_data.files import read_json


@pytest.fixture
def posts(copy, monkeypatch):
    """What the project's recipient is sent. Its URL has a secret, which comes from the environment."""
    with webhook() as (url, received):
        monkeypatch.setenv("HOOK_TOKEN", "s3cret")
        set_notify(copy, url + "/${HOOK_TOKEN}")
        yield received


def summary_of(run):
    from prefect import get_client
    from prefect.client.schemas.filters import ArtifactFilter

    with get_client(sync_client=True) as client:
        wanted = ArtifactFilter(flow_run_id={"any_": [run]}, key={"any_": ["summary"]})
        (summary,) = client.read_artifacts(artifact_filter=wanted)
    return " ".join(summary.data.split())


def test_a_source_that_is_cut_short_is_held_until_it_is_published_anyway(copy, posts, cli):
    before, (good,) = outputs(copy), list_builds(copy)
    toy.write_corpus(copy, toy.pairs(20))
    done = cli("rebuild", copy)
    assert (done.returncode, outputs(copy)) == (1, before)
    for text in (done.stderr, posts[0]["message"], summary_of(list_history(copy)[0].run)):
        assert "The pairs read fell from 402 to 20 (`limits.max_pairs_drop`)" in text
        assert "Likely cause: the source toy was cut short" in text
        assert f"Nothing was published, and build {good.id} stays current." in text
    assert [(post["title"], post["path"]) for post in posts] == [("Termloom moved: a build is held", "/s3cret")]
    held, current = list_history(copy)
    assert (held.state, held.pairs, current.id, current.sound) == ("held", 20, good.id, True)
    assert 0 < held.terms < current.terms
    assert str(copy / ".termloom/held" / held.id / "report.html") in done.stderr
    assert "20 of 20 pairs kept" in (copy / ".termloom/held" / held.id / "report.html").read_text()
    assert "is held" in cli("rollback", copy, "--to", held.id).stderr

    assert cli("run", copy, "--until", "glossary", "--publish-anyway").returncode == 0
    toy.write_corpus(copy, toy.pairs(21))
    run_project(copy, "glossary", publish_anyway=True)
    listed = cli("builds", copy).stdout
    assert re.search(r"21 pairs +\d+ terms +model \w+, development chrF [\d.]+ +current, not sound\n", listed)
    assert re.search(r"20 pairs +\d+ terms +no model +held\n +The pairs read fell", listed)

    # The release published such nights without asking, and recorded nothing about them.
    judged = (copy / ".termloom/history.json").read_text()
    released = json.loads(judged)
    released["builds"] = {
        name: {"time": entry["time"], "withdrawn": False} for name, entry in released["builds"].items()
    }
    for history in (json.dumps(released), judged):
        (copy / ".termloom/history.json").write_text(history)
        assert [entry.sound for entry in list_history(copy) if entry.state != "held"] == [False, False, True]
        assert good.id not in clean_project(copy, keep=0, dry_run=True).builds
    assert len(clean_project(copy, keep=0).builds) == 2
    assert [entry.state for entry in list_history(copy)] == ["current", "earlier"]
    assert (roll_back(copy).id, outputs(copy)) == (good.id, before)
    assert not any(b"s3cret" in path.read_bytes() for path in copy.rglob("*") if path.is_file())


def test_a_source_in_another_language_and_a_lost_termbase_are_held_before_training(copy):
    before, french = outputs(copy), "Nous avons ouvert le nouveau fichier numéro {} dans la fenêtre."
    rows = [(source, french.format(number)) for number, (source, _) in enumerate(toy.pairs(400))]
    toy.write_corpus(copy, toy.pairs(10) + rows[10:])
    (copy / "termbase.tsv").write_text("en\tde\ninvoice\tRechnung\n")
    with pytest.raises(BuildHeldError) as raised:
        run_project(copy)
    assert "Likely cause: the source toy has text in another language" in str(raised.value)
    assert "1 of the 2 approved terms would be lost: <img" in str(raised.value)
    assert outputs(copy) == before


def test_a_failed_run_says_what_it_published_and_one_rollback_undoes_a_whole_run(copy, posts, monkeypatch):
    before, (good,) = outputs(copy), list_builds(copy)
    new_term = [(f"{name} opens the new window.", f"{name} öffnet die neue Fenster.") for name in toy.NAMES]
    toy.write_corpus(copy, toy.pairs(440) + new_term)
    edit(copy, "similarity", min=0.5)
    edit(copy, "train", methods=["forcegen"], epochs=0.3, validations=1, dev_sentences=4)
    with monkeypatch.context() as patch:
        patch.setattr("termloom_flows.rebuild.check_training", lambda settings: 1 / 0)
        with pytest.raises(
            TermloomError, match=r"ZeroDivisionError.*published the glossary, the memory and the sets"
        ) as raised:
            rebuild_project(copy)
    failed, current, _ = list_history(copy)
    assert f"as build {current.id}. The model is unchanged." in str(raised.value)
    assert (failed.state, " ".join(failed.problems)) == ("failed", str(raised.value))
    failure, terms = posts
    assert (failure["type"], current.id in failure["message"]) == ("failure", True)
    assert terms["title"].endswith("to review")
    assert "window" in terms["message"]

    posts.clear()
    toy.write_corpus(copy, toy.pairs(450) + new_term)
    monkeypatch.setattr("termloom_flows.rebuild._current_model_if_different", lambda builds, new: None)
    rebuild_project(copy)
    assert (len(list_builds(copy)), weights(copy) != before[0]) == (4, True)
    assert posts[0]["title"] == "Termloom moved: a new model is published"
    summary = summary_of(list_history(copy)[0].run)
    assert "Read 454 pairs (toy 454), and kept 454." in summary
    assert "Published the glossary, the memory, the sets, the model and the scores" in summary
    assert "forcegen 2 proper terms" in summary
    assert roll_back(copy, last_run=True).id == current.id
    assert (roll_back(copy, last_run=True).id, outputs(copy)) == (good.id, before)


def test_models_are_not_compared_on_too_few_sentences(copy):
    size = read_json(copy / "manifest.json")["data"]["counts"]["splits"]["dev"]
    edit(copy, "limits", min_dev_sentences=size + 1)
    with pytest.raises(BuildHeldError, match=f"The development set has {size} sentences"):
        run_project(copy, keep_better=True)


def test_a_failure_before_the_flow_is_told_too(copy, posts, cli):
    (copy / "toy.de").unlink()
    assert cli("rebuild", copy).returncode == 2
    with (copy / "termloom.yaml").open("a") as file:
        file.write("split: [\n")
    assert cli("rebuild", copy).returncode == 2
    assert ["toy.de: no such file" in post["message"] for post in posts] == [True, False]
    assert "not valid YAML" in posts[1]["message"]
    assert [entry.state for entry in list_history(copy)] == ["failed", "failed", "current"]
