"""One thin Prefect task a stage, and the cache."""

import os
from pathlib import Path

# Prefect's analytics are on by default, and it reads these when it is imported. The user's own values win.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")

# Training on a CPU allocates large tensors at every step. With huge pages, torch spends less time on page faults.
if Path("/sys/kernel/mm/transparent_hugepage").exists():
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
