"""The Prefect flows, and the project file's schema."""

import termloom_tasks  # noqa: F401  It turns Prefect's analytics off, before any module here imports Prefect.
