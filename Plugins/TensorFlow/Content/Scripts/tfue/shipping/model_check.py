"""Loads models as the game will, with this machine's build of the ONNX Runtime version that the game gets."""

import sys
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages import programs
from tfue.packages.interpreter import installed_versions
from tfue.packages.report import Report
from tfue.packages.sync import installing
from tfue.shipping.generated import make_model_checker

_LOAD = """
import sys
sys.path[:0] = sys.argv[2:]
import onnxruntime
options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
options.log_severity_level = 4
print("loading", flush=True)
try:
    onnxruntime.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
except Exception as error:
    sys.exit(str(error))
"""


def check_models(models: list[Path], version: str, project: Path, report: Report, *, has_python: bool) -> None:
    folders = []
    if installed_versions(sys.path).get("onnxruntime") != version:
        folders = [project / "Intermediate" / "TensorFlow" / "ModelChecker"]
        with installing(report):
            make_model_checker(folders[0], project, version, report)
    for model in models:
        outcome = programs.run([sys.executable, "-I", "-X", "utf8", "-c", _LOAD, model, *folders])
        before, started, detail = outcome.output.partition("loading")
        if not started:
            report.warning(f"The models are not checked, as ONNX Runtime does not run here: {before[-300:]}")
            return
        if outcome.status:
            problem = f"{model} does not load in ONNX Runtime {version}: {detail.strip() or 'it crashes.'}"
            if not (has_python and "is not a registered function/op" in detail):
                raise TfueError(problem)
            report.warning(f"{problem} Only a script that supplies this operator can run it.")
