"""Import paths of earlier releases, and where each now leads."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# "module": "module" moves all of a module's names, and "module:name" moves or renames one.
MOVED = {
    "binqe.prediction:MIN_PER_CLASS": "binqe.predictor_training:MIN_PER_CLASS",
    "binqe.prediction:SAMPLE_ROWS": "binqe.predictor_training:SAMPLE_ROWS",
    "binqe.prediction:TrainingRow": "binqe.rows:TrainingRow",
    "binqe.prediction:TrainingRows": "binqe.rows:TrainingRows",
    "binqe.prediction:train_predictor": "binqe.predictor_training:train_predictor",
    "commands.selecting:Scorer": "selection.baselines:Scorer",
    "commands.selecting:select_by_candidate": "selection.baselines:select_by_candidate",
    "commands.selecting:select_by_worker": "selection.baselines:select_by_worker",
    "formats.columns": "formats.tables.columns",
    "formats.corpora": "paper.corpora",
    "formats.delimited": "formats.tables.delimited",
    "formats.delimited:decide_quoting": "formats.tables.quoting:decide_quoting",
    "formats.edits_table": "formats.tables.edits",
    "formats.layout": "formats.tables.layout",
    "formats.links": "formats.tables.links",
    "formats.references_table": "formats.tables.references",
    "formats.table": "formats.tables.opening",
    "formats.table_import": "formats.tables.importer",
    "formats.table_reader": "formats.tables.reader",
    "formats.workbook": "formats.tables.workbook",
    "report": "pages",
    "report.edits": "workers.edits",
    "report.figures": "pages.figures",
    "report.page": "pages.worker_page",
    "report.protocol": "evaluation.protocol",
    "report.scoreboard": "evaluation.scoreboard",
    "report.tables": "pages.tables",
    "report.workers": "workers.report",
    "selection.calibration:Gold": "selection.calibration:GoldSegment",
    "selection.consensus:DOUBT": "signals._ballot:DOUBT",
    "selection.consensus:OWN_FAMILY_VOTE": "signals._ballot:OWN_FAMILY_VOTE",
    "selection.consensus:OWN_VOTE": "signals._ballot:OWN_VOTE",
    "selection.consensus:Signal": "signals.registry:SignalName",
    "selection.consensus:Tally": "selection.consensus:Reading",
    "selection.reliability": "workers.reliability",
    "selection.shrinkage": "workers.shrinkage",
    "selection.work": "workers.answers",
    "selection.worker_log": "workers.log",
}
_PACKAGE = "corank_tools."


def moved_names(module: str) -> Callable[[str], Any]:
    """The ``__getattr__`` of a module that has lost or renamed names."""
    old = module.removeprefix(_PACKAGE)

    def find(name: str) -> Any:
        home, _, new_name = MOVED.get(f"{old}:{name}", MOVED.get(old, "")).partition(":")
        if home and name == "__all__":
            return [key for key in vars(import_module(_PACKAGE + home)) if key[0] != "_"]
        if not home or name.startswith("__"):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(_PACKAGE + home), new_name or name)

    return find


class _MovedModules:
    """Finds and loads the modules that are gone. Python asks it last."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        old = name.removeprefix(_PACKAGE)
        if old == name or old not in MOVED:
            return None
        return ModuleSpec(name, self, is_package="." not in old)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The default module will do."""

    def exec_module(self, module: ModuleType) -> None:
        # `from report import tables` must import the old submodule, not ask the new package.
        if not hasattr(module, "__path__"):
            vars(module)["__getattr__"] = moved_names(module.__name__)


def install() -> None:
    sys.meta_path.append(_MovedModules())
