import psutil
import pytest
import torch
from safetensors.torch import load_file

from projects import eventually, gone, listening
from termloom_data.files import read_json
from termloom_data.progress import watched_by
from termloom_models.settings import TrainSettings
from termloom_models.training.job import TrainingJob
from toy import SHAPE


def job(folder, subwords, sets, **changes):
    folder.mkdir(exist_ok=True)
    subwords.save(folder)
    # An odd number of batches, so that an epoch's last update leaves a process with none.
    defaults = {"network": SHAPE, "batch_tokens": 450, "epochs": 2, "validations": 3, "dev_sentences": 2}
    return TrainingJob(
        method="forcegen",
        sets=sets,
        languages=subwords.languages,
        settings=TrainSettings(**defaults | {"learning_rate": 0.001, "terms_from": 0.5} | changes),
        subwords=folder,
        segment_chinese=False,
        baseline=None,
        checkpoint=folder / "checkpoint",
        out=folder,
    )


def assert_same(one, other):
    curves = [[point["loss"] for point in read_json(folder / "curve.json")["losses"]] for folder in (one, other)]
    assert curves[0] == pytest.approx(curves[1], rel=1e-4)
    assert curves[0][-1] < curves[0][0] - 0.2
    torch.testing.assert_close(
        *(load_file(folder / "model/model.safetensors") for folder in (one, other)), atol=1e-4, rtol=0
    )


def test_two_processes_give_the_weights_of_one(subwords, sets, tmp_path):
    job(tmp_path / "one", subwords, sets, optimiser="adam", accumulate=4).run()
    job(tmp_path / "two", subwords, sets, optimiser="adam", accumulate=2, processes=2).run()
    assert_same(tmp_path / "one", tmp_path / "two")


@pytest.mark.slow
def test_a_stopped_group_leaves_no_process_and_another_goes_on_from_its_checkpoint(subwords, sets, tmp_path):
    distributed = job(tmp_path / "two", subwords, sets, processes=2)
    before, children = psutil.Process().children(True), []

    def stop(label, share):
        if distributed.checkpoint.exists():
            children.extend(child for child in psutil.Process().children(True) if child not in before)
            assert listening(children) == {"127.0.0.1"}
            raise KeyboardInterrupt

    with watched_by(stop), pytest.raises(KeyboardInterrupt):
        distributed.run()
    assert len(children) >= 4
    eventually(lambda: gone(children), 5)
    assert not (tmp_path / "two" / "model").exists()
    shares = []
    with watched_by(lambda label, share: shares.append(share)):
        distributed.run()
    assert shares[0] > 0.3
    job(tmp_path / "one", subwords, sets, accumulate=2).run()
    assert_same(tmp_path / "one", tmp_path / "two")
