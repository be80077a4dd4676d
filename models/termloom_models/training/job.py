"""One training, from its start to a saved model: in this process, or in several through torchrun."""

import json
import logging
import os
import socket
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch

from termloom_data.errors import InputError, TermloomError
from termloom_data.files import write_json
from termloom_data.progress import report_progress, watched_by
from termloom_data.settings import Settings
from termloom_data.supervisor import on_parent_exit, supervised
from termloom_data.text.languages import Languages
from termloom_models.model import Model
from termloom_models.settings import TrainSettings
from termloom_models.training.distributed import joined, process_rank
from termloom_models.training.loop import train
from termloom_models.training.start import from_baseline, from_pretrained, from_scratch
from termloom_models.vocab.subwords import Subwords

log = logging.getLogger("termloom")
_MARK = "termloom-message "
_LAST_LINES = 30


class TrainingJob(Settings):
    method: str
    sets: Path
    languages: Languages
    settings: TrainSettings
    subwords: Path | None
    """None for a pretrained model."""
    segment_chinese: bool
    baseline: Path | None
    """A model whose weights training goes on from."""
    checkpoint: Path
    out: Path
    """It gets `model/` and `curve.json`."""

    def _untrained(self) -> Model:
        if self.baseline:
            return from_baseline(self.method, self.baseline, self.settings)
        if self.subwords:
            return from_scratch(
                self.method, Subwords.load(self.subwords, self.languages, self.segment_chinese), self.settings
            )
        base = self.settings.base_model(self.languages)
        assert base
        return from_pretrained(self.method, base, self.sets, self.languages, self.settings)

    def work(self) -> None:
        """This process's share."""
        model = self._untrained()
        position = train(model, self.sets, self.settings, self.checkpoint)
        if not process_rank():
            model.save(self.out / "model")
            write_json(self.out / "curve.json", asdict(position))

    def run(self) -> None:
        if self.settings.processes == 1:
            return self.work()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "job.json").write_text(self.model_dump_json(), encoding="utf-8")
            with torchrun(self.settings.processes, Path(folder), ["-m", __name__, folder]) as process:
                return _follow(process)


@contextmanager
def torchrun(processes: int, folder: Path, program: Sequence[str]) -> Iterator["subprocess.Popen[str]"]:
    """On this machine, and on loopback alone. Its processes end with this one."""
    if 0 < (gpus := torch.cuda.device_count()) < processes:
        raise InputError(f"train.processes: it is {processes}, and this machine has {gpus} GPUs. Lower it.")
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    environment = dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), loopback)
    environment |= {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    environment["OMP_NUM_THREADS"] = str(max(torch.get_num_threads() // processes, 1))
    options = {"nproc-per-node": processes, "local-addr": "127.0.0.1", "log-dir": folder / "logs"}
    options |= {"rdzv-backend": "c10d", "rdzv-endpoint": folder / "agents", "rdzv-conf": "store_type=file"}
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        *(f"--{name}={own}" for name, own in options.items()),
    ]
    if program[0] == "-m":  # A user's own `torch.py` or `json.py` in the working folder would be imported.
        environment["PYTHONSAFEPATH"] = "1"
    with supervised(
        [*command, *program], environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        yield process


def _follow(process: "subprocess.Popen[str]") -> None:
    """Pass on what the first process logs, and the first error of any."""
    assert process.stdout
    others, errors = deque[str](maxlen=_LAST_LINES), []
    for line in process.stdout:
        if _MARK not in line:
            others.append(line)
            continue
        kind, *parts = json.loads(line.partition(_MARK)[2])
        if kind == "log":
            log.log(parts[0], "%s", parts[1])
        elif kind == "progress":
            report_progress(*parts)
        else:
            errors.append((InputError if kind == "input" else TermloomError)(*parts))
    if process.wait():
        raise errors[0] if errors else TermloomError(f"A training process died. torchrun says:\n{''.join(others)}")


def _send(*message: object) -> None:
    os.write(1, f"{_MARK}{json.dumps(message)}\n".encode())


class _Forward(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _send("log", record.levelno, record.getMessage())


def _main(folder: Path) -> None:
    on_parent_exit(lambda: os._exit(1))
    try:
        with joined(folder / "team"):
            first = not process_rank()
            log.setLevel(logging.INFO)
            log.addHandler(_Forward() if first else logging.NullHandler())
            with watched_by(lambda label, share: _send("progress", label, share) if first else None):
                TrainingJob.model_validate_json((folder / "job.json").read_bytes()).work()
    except Exception as error:
        told = str(error) if isinstance(error, TermloomError) else f"Training failed: {error!r}"
        _send("input" if isinstance(error, InputError) else "error", told[:2000])
        raise


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
