"""`tfue models`: fetches the models that a project declares, and says where they are."""

import argparse
from pathlib import Path

from tfue.cli import PROJECT_HELP
from tfue.errors import UsageError
from tfue.locations import project_at
from tfue.packages.models import store
from tfue.packages.models.fetching import fetch_models
from tfue.packages.models.inventory import inventory
from tfue.packages.plan import Plan
from tfue.packages.report import StderrReport
from tfue.packages.sync import installing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="print only this model's folder")
    parser.add_argument("--project", type=Path, help=PROJECT_HELP)
    parser.add_argument("--upgrade", action="store_true", help="take the newest commits, not the locked ones")
    parser.add_argument("--prune", action="store_true", help="only delete the stored models that no project uses")


def run(options: argparse.Namespace) -> int:
    report = StderrReport()
    if options.prune:
        with installing(report):
            print(f"Unused models deleted from {store.store_folder()}: {store.remove_unused(after_seconds=0)}")
        return 0
    project = project_at(options.project)
    plan = Plan(project)
    if options.name and options.name.lower() not in plan.models:
        raise UsageError(f'{project} declares no model "{options.name}". It has: {", ".join(plan.models) or "none"}.')
    with installing(report):
        fetch_models(project, plan, report, upgrade=options.upgrade)
    models = inventory(project, plan)
    if options.name:
        print(models[options.name.lower()].folder)
    elif not models:
        print(f'{project} declares no models. Add them to upymodule.json: "models": {{"NAME": "hf:OWNER/NAME"}}')
    else:
        for each in models.values():
            print(f"{each}\n  {each.folder}")
    return 0
