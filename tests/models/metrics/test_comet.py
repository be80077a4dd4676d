"""The check of COMET's command, which comes before the long work."""

import sys

import pytest

import toy
from termloom_data.errors import TermloomError
from termloom_models.evaluation import evaluate
from termloom_models.metrics.comet import check_comet
from termloom_models.settings import EvaluateSettings


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"#!{sys.executable}\nimport comet_lost_this", "No module named 'comet_lost_this'"),
        ("#!/moved/environment/bin/python\n", "it can't be started"),
        (f"#!{sys.executable}\n", "it gave no score"),
    ],
    ids=["import", "interpreter", "silent"],
)
def test_a_broken_install_fails_the_check(script, cause, tmp_path):
    program = tmp_path / "comet-score"
    program.write_text(script)
    program.chmod(0o755)
    with pytest.raises(TermloomError, match=rf"evaluate\.comet: .* failed \(.*{cause}"):
        check_comet([str(program)])


def test_a_working_command_is_tried_once(tmp_path):
    script = toy.comet(tmp_path)
    script.write_text(script.read_text() + "print('ran', file=open(__file__ + '.log', 'a'))")
    for _ in range(2):
        check_comet([sys.executable, str(script)])
    assert (tmp_path / "comet.py.log").read_text() == "ran\n"


def test_a_command_for_another_machines_gpu_is_tried_on_the_processor(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    script = toy.comet(tmp_path)
    script.write_text(script.read_text() + "assert given.get('--gpus') == '0', 'no GPU'")
    check_comet([sys.executable, str(script), "--gpus", "1"])
    assert "asks for a GPU, and this machine has none" in caplog.text
    with pytest.raises(TermloomError, match="no GPU"):
        check_comet([sys.executable, str(script)])


def test_an_evaluation_tries_the_command_before_it_reads_or_translates(tmp_path):
    settings = EvaluateSettings(comet=[sys.executable, "-c", "exit('no model')"])
    with pytest.raises(TermloomError, match="no model"):
        evaluate(None, tmp_path, settings, tmp_path)
