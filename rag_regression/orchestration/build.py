"""Putting the definitions together, for a deployment of their own or inside a team's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import dagster as dg

from rag_regression.errors import UserError
from rag_regression.orchestration.assets import STEPS
from rag_regression.orchestration.checks import make_checks
from rag_regression.orchestration.executors import choose_executor
from rag_regression.orchestration.jobs import make_jobs, make_schedule
from rag_regression.orchestration.mount import Mount
from rag_regression.orchestration.sensors import make_failure_sensor, make_release_sensor
from rag_regression.orchestration.steps import make_asset
from rag_regression.project import Project
from rag_regression.settings import SETTINGS_FILE

Upstream = dg.AssetKey | dg.AssetSpec | dg.AssetsDefinition | str | Sequence[str]


def build_definitions(
    project: Project | Path | str | None = None,
    key_prefix: str | Sequence[str] | None = None,
    upstream_assets: Iterable[Upstream] = (),
) -> dg.Definitions:
    """Every asset, check, job, schedule and sensor of one project, for `Definitions.merge`.

    `key_prefix` goes before every key and name. `upstream_assets` are a team's own assets that deliver
    tickets: `raw_tickets` depends on them. No resource or default executor is set, so none can clash.
    """
    opened = project if isinstance(project, Project) else Project.open(project)
    prefix = (key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix or ())
    mount = Mount(opened.root, opened.settings.dagster, tuple(filter(None, prefix)))
    upstream = [
        key
        for asset in upstream_assets
        for key in (asset.keys if isinstance(asset, dg.AssetsDefinition) else [dg.AssetDep(asset).asset_key])
    ]
    assets = [make_asset(mount, step, upstream if step.name == "raw_tickets" else ()) for step in STEPS]
    jobs = make_jobs(mount)
    try:
        schedules = [make_schedule(mount, name, job) for name, job in jobs.items() if name != "kb_release"]
    except dg.DagsterInvalidDefinitionError as error:
        raise UserError(f"{opened.root / SETTINGS_FILE}, [dagster]: {error} Correct it.") from None
    return dg.Definitions(
        assets=assets,
        asset_checks=make_checks(mount),
        jobs=list(jobs.values()),
        schedules=schedules,
        sensors=[make_release_sensor(mount), make_failure_sensor(mount, [asset.key for asset in assets])],
    )


def standalone_definitions(project: Project) -> dg.Definitions:
    """The project alone, where assets materialized by hand also use its executor."""
    executor = choose_executor(project.settings.dagster)
    return dg.Definitions.merge(build_definitions(project), dg.Definitions(executor=executor))
