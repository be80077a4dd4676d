"""The schema of `termloom.yaml`."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator, Field, field_validator, model_validator

from termloom_data.alignment.aligner import AlignSettings
from termloom_data.annotation.annotator import AnnotateSettings
from termloom_data.datasets.split import SplitSettings
from termloom_data.filters.domain import DomainSettings
from termloom_data.filters.rules import FilterSettings
from termloom_data.filters.similarity import SimilaritySettings
from termloom_data.ingest import Source
from termloom_data.mining.settings import TermSettings
from termloom_data.settings import Settings
from termloom_data.text.languages import Languages
from termloom_flows.config.gpu_pool import GpuSettings
from termloom_models.base_model import BaseModelSpec
from termloom_models.comparison.settings import CompareSettings
from termloom_models.senses.settings import BASELINE, PAPER, SenseSettings
from termloom_models.settings import EvaluateSettings, TrainSettings
from termloom_models.translation.llm.card import LlmCard
from termloom_models.translation.llm.settings import LlmSettings
from termloom_models.vocab.settings import SubwordSettings

PROJECT_FORMAT = 1
Event = Literal["failure", "held", "model", "terms", "sync"]


class ExecutionSettings(Settings):
    """How the work is shared out. No cached result depends on it."""

    workers: int | None = Field(None, ge=1)
    """Processes for the shards. By default one for each core up to 8, but one alone for an encoder on a GPU."""
    shard_size: int = Field(2000, ge=1)
    """The most pairs in one task. The language filter, which is quick, takes ten times as many."""
    dask: str | None = None
    """A Dask scheduler's address, such as tcp://10.0.0.5:8786. The shards then run on its workers."""
    worker_wait: float = Field(600, ge=0)
    """The seconds that a run waits for a pool with no worker, or a storage that is away, before it fails."""
    storage: str | None = None
    """Where launched jobs find their inputs and leave their outputs, so that they needn't see this folder. Any
    fsspec URL, such as s3://bucket/path. Its credentials come from the environment."""
    gpu: GpuSettings = GpuSettings()
    """The pool that `termloom deploy` makes for training. Its `type` is process, docker or kubernetes. A container
    takes an `image`, and may take `gpus`, `memory` (32Gi), `namespace`, `secrets` and further `job_variables`."""

    @field_validator("storage")
    @classmethod
    def _check_storage(cls, url: str | None) -> str | None:
        """Return the URL without a final slash. No error quotes it, since it may hold a secret."""
        if url is None:
            return None
        if re.search("://.*:.*@|[?#]", url):
            raise ValueError(
                "the URL has a password or a query. Remove that, and put credentials in the environment"
            )
        if not re.fullmatch(r"([a-z][\w+]*://[^/\s].*|(file://)?/+[^/].*)", url) or "::" in url:
            raise ValueError("write one URL, such as s3://bucket/path or file:///mnt/share")
        from fsspec import available_protocols

        if "://" in url and url.partition("://")[0] not in available_protocols():
            raise ValueError("fsspec knows no such kind of storage. Use s3://, gs://, az:// or file://")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _check_pool(self) -> Self:
        if self.gpu.type != "process" and not self.storage:
            raise ValueError(f"a {self.gpu.type} job can't see the project's folder. Set `execution.storage`")
        return self

    def __hash__(self) -> int:
        return hash(self.model_dump_json())  # The job variables are a dict.


class RebuildSettings(Settings):
    """The scheduled rebuild."""

    cron: str | None = "0 2 * * *"
    """When `termloom up` and `termloom deploy` schedule it. null for never."""
    timezone: str = "UTC"
    """The time zone of the schedule, such as Europe/Berlin."""
    retrain_share: float = Field(0.05, ge=0)
    """A rebuild retrains when more than this share of the training pairs has changed since the last training."""
    sync: bool = False
    """Whether `sync` runs after each scheduled rebuild."""

    @field_validator("cron")
    @classmethod
    def _check_cron(cls, cron: str | None) -> str | None:
        try:
            if cron is not None:
                CronSim(cron, datetime.now(UTC))
        except CronSimError as error:
            raise ValueError(
                f"this is no cron schedule ({error}). Write five fields, such as '0 2 * * *'"
            ) from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, timezone: str) -> str:
        try:
            return ZoneInfo(timezone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"there is no time zone {timezone!r}. Name one such as Europe/Berlin") from None


class SyncedFiles(Settings):
    """A file or a folder of sources, and where its translations are."""

    source: Path
    target: str
    write_flagged: bool = False


class LimitSettings(Settings):
    """A build that breaks one of these limits is held, and not published. A drop is from the current build."""

    max_pairs_drop: float = Field(0.3, ge=0, le=1)
    """The largest drop in the pairs read, in all or from one source. 0.3 is 30%, and 1 allows any drop."""
    max_kept_drop: float = Field(0.3, ge=0, le=1)
    """The largest drop in the share of pairs that the filters keep. From 90% to 63% is a drop of 0.3."""
    max_terms_drop: float = Field(0.4, ge=0, le=1)
    """The largest drop in the glossary's terms. Those that you have rejected don't count."""
    max_approved_drop: float = Field(0.05, ge=0, le=1)
    """The largest share of the approved terms that may be lost. Those that you have rejected don't count."""
    min_dev_sentences: int = Field(10, ge=0)
    """The development set must have this many sentences for two models to be compared on it."""


class Recipient(Settings):
    """An address that notifications go to."""

    url: str = Field(min_length=1, repr=False)
    """An Apprise URL. `${NAME}` in it stands for that environment variable."""
    events: tuple[Event, ...] = get_args(Event)
    """The events that it is told of."""

    @model_validator(mode="before")
    @classmethod
    def _from_url(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given


Recipients = Annotated[
    tuple[Recipient, ...], BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)
]


class Project(Settings):
    """A Termloom project. Paths are relative to this file."""

    format: int = PROJECT_FORMAT
    """The version of this file's format."""
    preset: Literal["gpu", "cpu"] = "gpu"
    """`gpu` (the papers' models) or `cpu`. It gives the defaults of what this file leaves out."""
    languages: Languages
    sources: tuple[Source, ...] = Field(min_length=1)
    """The corpora, each with a name and its files."""
    sync: tuple[SyncedFiles, ...] = ()
    """What `termloom sync` keeps translated, as in [{source: locale/en, target: "locale/{lang}"}]. Each is a file
    or a folder. With `write_flagged: true`, a draft with a finding is written even where it can't be marked."""
    filter: FilterSettings = FilterSettings()
    domain: DomainSettings = DomainSettings()
    similarity: SimilaritySettings = SimilaritySettings()
    annotate: AnnotateSettings = AnnotateSettings()
    align: AlignSettings = AlignSettings()
    terms: TermSettings = TermSettings()
    split: SplitSettings = SplitSettings()
    subwords: SubwordSettings = SubwordSettings()
    train: TrainSettings = TrainSettings()
    llm: LlmSettings = LlmSettings()
    senses: SenseSettings = SenseSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    compare: CompareSettings = CompareSettings()
    rebuild: RebuildSettings = RebuildSettings()
    limits: LimitSettings = LimitSettings()
    notify: Recipients = ()
    """Apprise URLs that are told of a `failure`, a `held` build, a new `model`, new `terms` to review, and a
    `sync` that has changed something. Keep secrets in the environment, as in
    ["${OPS_URL}", {url: "${TERMS_URL}", events: [terms]}]."""
    execution: ExecutionSettings = ExecutionSettings()

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        names = [source.name for source in self.sources]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two sources are named {name!r}. Give each its own name")
        if all(source.role != "train" for source in self.sources):
            raise ValueError("no source has the role train. Add one")
        if self.domain.keep < 1 and not self.domain.like and all(source.role != "dev" for source in self.sources):
            raise ValueError("`domain.keep` needs a sample. Set `domain.like`, or name a source with `role: dev`")
        if self.domain.like and self.domain.keep == 1:
            raise ValueError("`domain.like` is set, but `domain.keep` is 1, which keeps every pair. Lower it")
        return self

    @model_validator(mode="after")
    def _check_systems(self) -> Self:
        if self.compare.constraints == "glossary" and not self.terms.glossary:
            raise ValueError("`compare.constraints` is glossary. Name your termbase in `terms.glossary`")
        if self.senses.chooser == "stage1":
            self.check_stage1(self.senses.encoder)
        return self

    @model_validator(mode="after")
    def _check_gpus(self) -> Self:
        if self.execution.gpu.type != "process" and 0 < self.execution.gpu.gpus < self.train.processes:
            raise ValueError("each of `train.processes` needs a GPU. Raise `execution.gpu.gpus`")
        return self

    @model_validator(mode="after")
    def _check_llm(self) -> Self:
        if self.llm.model and not self.llm.url:
            raise ValueError(
                "`llm.model` needs the address of its endpoint, and there is no default. Set `llm.url`"
            )
        if self.llm.model and self.evaluate.vdba:
            raise ValueError("a language model has no constrained search. Turn `evaluate.vdba` off")
        return self

    @model_validator(mode="after")
    def _check_screening(self) -> Self:
        if self.similarity.screen and self.similarity.enabled and not self.can_screen:
            raise ValueError(
                "`similarity.screen` needs the quality score, no `similarity.max`, and an untuned `context` "
                "aligner with the same model. Turn it off"
            )
        return self

    @property
    def can_screen(self) -> bool:
        band, align = self.similarity, self.align
        has_aligner = align.model == band.model and align.method == "context"
        return band.enabled and band.min_quality > 0 and band.max == 1 and has_aligner and not align.tuned

    @property
    def locales(self) -> tuple[str, str]:
        """The codes of the two languages, with any region or script."""
        return self.terms.read.locales or (self.languages.source, self.languages.target)

    @property
    def has_model(self) -> bool:
        """Whether the project trains a model or names a language model."""
        return bool(self.train.methods or self.llm.model)

    def base_model(self) -> BaseModelSpec | None:
        """Find the pretrained model to fine-tune, if there is one."""
        return self.train.base_model(self.languages, self.terms.read.locales, self.llm.style)

    def llm_card(self) -> LlmCard | None:
        """Return the language model that takes the place of training, with its template checked."""
        return LlmCard.of(self.llm.prompting, self.locales, "llm.template") if self.llm.model else None

    def in_locales(self, source: str, target: str) -> Self:
        """Return the project with its files read by the codes as they were written, such as zh-TW and not zh."""
        sources = tuple(
            corpus.model_copy(update={"read": corpus.read.in_locales(source, target)}) for corpus in self.sources
        )
        terms = self.terms.model_copy(update={"read": self.terms.read.in_locales(source, target)})
        return self.model_copy(update={"sources": sources, "terms": terms})

    def check_stage1(self, encoder: str) -> None:
        if self.train.pretrained and encoder in (BASELINE, PAPER):
            raise ValueError(
                "beside a pretrained model, Stage 1 needs a multilingual encoder. "
                f"Set `senses.encoder` to one, such as {self.similarity.model}"
            )
