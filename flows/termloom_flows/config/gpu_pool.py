"""The settings of the GPU pool."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from termloom_data.settings import Settings

_CREDENTIAL = re.compile(r"(?i)(secret|password|token|key|auth_string)(_|$)")
_KUBERNETES_NAME = re.compile(r"[a-z\d]([a-z\d.-]*[a-z\d])?")
_BLOCK = re.compile(r"\{\{\s*prefect\.blocks\.[\w.-]+\s*\}\}")
POD_VARIABLES = {
    "node_selector": ("nodeSelector", "object"),
    "tolerations": ("tolerations", "array"),
    "image_pull_secrets": ("imagePullSecrets", "array"),
    "runtime_class_name": ("runtimeClassName", "string"),
    "volumes": ("volumes", "array"),
}
CONTAINER_VARIABLES = {"env_from": ("envFrom", "array"), "volume_mounts": ("volumeMounts", "array")}
"""The job variables that Prefect's template for Kubernetes lacks, each with its field and its type."""
_SHAPES = {"object": (dict, "a mapping"), "array": (list, "a list"), "string": (str, "a name")}


class GpuSettings(Settings):
    """The work pool that trains and scores, and what each of its jobs gets."""

    type: Literal["process", "docker", "kubernetes"] = "process"
    image: str | None = Field(None, pattern=r"^\S+$")
    gpus: int = Field(1, ge=0)
    memory: str | None = None
    namespace: str | None = None
    secrets: tuple[Annotated[str, Field(pattern=r"^[\w.-]+$")], ...] = ()
    """Kubernetes' Secrets, whose entries become variables. For Docker, the worker's variables to pass on."""
    job_variables: dict[str, JsonValue] = Field(default_factory=dict)

    @field_validator("memory", mode="before")
    @classmethod
    def _check_memory(cls, memory: Any) -> Any:
        if memory is not None and not re.fullmatch(r"[1-9]\d*[MG]i", str(memory)):
            raise ValueError("write a whole number with Gi or Mi, such as 32Gi")
        return memory

    @field_validator("job_variables")
    @classmethod
    def _check_environment(cls, variables: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(environment := variables.get("env", {}), dict):
            raise ValueError("`env` holds names with their values, such as {HF_HUB_OFFLINE: '1'}")
        for name, value in environment.items():
            if (_CREDENTIAL.search(name) and not _BLOCK.fullmatch(str(value))) or re.search(
                "://.*:.*@", str(value)
            ):
                raise ValueError(f"{name} looks like a credential, which Prefect would show. Use `secrets`")
        return variables

    @model_validator(mode="after")
    def _check_type(self) -> Self:
        if self.type == "process" and (self.image or self.memory or self.secrets):
            raise ValueError(
                "`image`, `memory` and `secrets` are for containers. Set `type` to docker or kubernetes"
            )
        if self.type != "process" and not self.image:
            raise ValueError(
                f"a {self.type} pool needs an `image` that has Termloom. Build one with the Dockerfile"
            )
        if self.type != "kubernetes" and self.namespace:
            raise ValueError("only a kubernetes pool has a `namespace`. Remove it")
        if self.type == "kubernetes":
            if not all(map(_KUBERNETES_NAME.fullmatch, [self.namespace or "default", *self.secrets])):
                raise ValueError("`namespace` and `secrets` are Kubernetes' names, in lower case, such as my-keys")
            for name, (_, kind) in (POD_VARIABLES | CONTAINER_VARIABLES).items():
                if name in self.job_variables and not isinstance(self.job_variables[name], _SHAPES[kind][0]):
                    raise ValueError(f"`job_variables.{name}` is {_SHAPES[kind][1]}, as in a Pod's manifest")
        return self
