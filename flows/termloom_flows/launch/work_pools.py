"""The two work pools, their job templates, and the job variables that `execution.gpu` stands for."""

from copy import deepcopy
from typing import Any

from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate, WorkPoolUpdate
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from termloom_data.errors import InputError
from termloom_data.presets import overlay
from termloom_flows.config.gpu_pool import CONTAINER_VARIABLES, POD_VARIABLES, GpuSettings

CPU_POOL, GPU_POOL = "termloom-cpu", "termloom-gpu"
_RUN_VARIABLES = {"DO_NOT_TRACK": "1", "PREFECT_CLIENT_RETRY_EXTRA_CODES": "500,504"}
"""The environment of each run. By itself, Prefect's client tries a request again only after a 502 or a 503."""


def worker_class(kind: str) -> Any:
    try:
        if kind == "docker":
            from prefect_docker.worker import DockerWorker

            return DockerWorker
        if kind == "kubernetes":
            from prefect_kubernetes.worker import KubernetesWorker

            return KubernetesWorker
    except ImportError:
        raise InputError(f"execution.gpu: this pool needs prefect-{kind}. Install termloom[{kind}].") from None
    return ProcessWorker


def _add_kubernetes_variables(template: dict[str, Any]) -> None:
    pod = template["job_configuration"]["job_manifest"]["spec"]["template"]["spec"]
    container = pod["containers"][0]
    for place, variables in (
        (pod, POD_VARIABLES),
        (container, CONTAINER_VARIABLES),
        (container.setdefault("resources", {}).setdefault("limits", {}), {"gpus": ("nvidia.com/gpu", "integer")}),
    ):
        for name, (field, kind) in variables.items():
            if field not in place:
                place[field] = f"{{{{ {name} }}}}"
                template["variables"]["properties"][name] = {"title": field, "type": kind}


def job_template(gpu: GpuSettings, existing: dict[str, Any] | None = None) -> dict[str, Any]:
    """Return a pool's job template with what the settings need. All that an `existing` one has stays."""
    template = deepcopy(existing or worker_class(gpu.type).get_default_base_job_template())
    if gpu.type == "kubernetes":
        _add_kubernetes_variables(template)
    elif gpu.secrets:  # The worker fills these in, so the server never has their values.
        given = template["job_configuration"].get("env")
        passed_on = {name: f"{{{{ ${name} }}}}" for name in gpu.secrets}
        template["job_configuration"]["env"] = passed_on | (given if isinstance(given, dict) else {})
    known = template["variables"]["properties"]
    if unknown := [name for name in job_variables(gpu, "train") if name not in known]:  # Prefect would ignore it.
        raise InputError(
            f"execution.gpu: the job template of the pool {GPU_POOL} has no variable `{unknown[0]}`. "
            f"Add it there, or use one of these: {', '.join(sorted(known))}."
        )
    return template


def job_variables(gpu: GpuSettings, name: str) -> dict[str, Any]:
    """Return the job variables of the deployment with this name. Evaluation uses only one GPU."""
    gpus = min(gpu.gpus, 1) if name == "evaluate" else gpu.gpus
    variables: dict[str, Any] = {"env": dict(_RUN_VARIABLES), "image": gpu.image}
    # Several GPUs talk through shared memory, of which a container has too little.
    if gpu.type == "docker":
        requests = {"device_requests": [{"Count": gpus, "Capabilities": [["gpu"]]}]} if gpus else {}
        variables |= {
            "mem_limit": gpu.memory and gpu.memory.lower().removesuffix("i"),
            "auto_remove": True,
            "container_create_kwargs": requests | ({"shm_size": "8g"} if gpus > 1 else {}),
        }
    elif gpu.type == "kubernetes":
        variables |= {
            "namespace": gpu.namespace,
            "gpus": gpus,
            "memory_request": gpu.memory,
            "memory_limit": gpu.memory,
            "env_from": [{"secretRef": {"name": secret}} for secret in gpu.secrets],
            "finished_job_ttl": 24 * 3600,
        }
        if gpus > 1:
            variables["volumes"] = [{"name": "shm", "emptyDir": {"medium": "Memory"}}]
            variables["volume_mounts"] = [{"name": "shm", "mountPath": "/dev/shm"}]
    given = {
        name: variables[name] + value
        if isinstance(variables.get(name), list) and isinstance(value, list)
        else value
        for name, value in gpu.job_variables.items()
    }
    return overlay({name: value for name, value in variables.items() if value}, given)


def make_pools(gpu: GpuSettings) -> None:
    """Make the pools that are missing, and give the GPU pool's template what the settings need."""
    with get_client(sync_client=True) as client:
        for name, settings in ((GPU_POOL, gpu), (CPU_POOL, GpuSettings())):
            try:
                pool = client.read_work_pool(name)  # A role or a plan may be allowed to use a pool, and no more.
            except ObjectNotFound:
                template = job_template(settings)
                client.create_work_pool(WorkPoolCreate(name=name, type=settings.type, base_job_template=template))
                continue
            if (
                settings == GpuSettings()
            ):  # The project asks for nothing, so any pool that someone has made serves.
                continue
            if pool.type != settings.type:
                raise InputError(
                    f"execution.gpu.type: it is {settings.type}, and the pool {name} has the type {pool.type}. "
                    f"Remove that pool with `prefect work-pool delete {name}`, and deploy its projects again."
                )
            if (template := job_template(settings, pool.base_job_template)) != pool.base_job_template:
                client.update_work_pool(name, WorkPoolUpdate(base_job_template=template))
