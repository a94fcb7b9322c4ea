"""Rehearse a training job before you rent the cluster.

Every command is a function, and its flags are keywords:

    advice = rehearse.advise(model="llama-3-8b", tokens="200B", max_devices=64)
    print(advice.recommended.whole_run.cost)
"""

from . import _core
from ._answers import (
    Accuracy,
    Advice,
    Calibration,
    Catalog,
    Comparison,
    Diagnosis,
    Drawing,
    Explanation,
    Export,
    ImportedJob,
    Lesson,
    Lessons,
    ModelSummary,
    SpecCheck,
    TrialRun,
)
from ._commands import (
    advise,
    calibrate,
    catalog,
    check,
    compare,
    diagnose,
    draw,
    explain,
    export,
    fit,
    import_,
    init,
    learn,
    model,
    schema,
    simulate,
    trial,
    validate,
)
from ._document import Answer, Document, Table
from ._errors import Error
from ._input import Model, Scenario
from ._program import Playground, completion, man, playground
from ._results import Option, Plan, Result, SweepResult
from ._sweep import simulate_batch, sweep

__version__ = _core.version

__all__ = [
    "Accuracy",
    "Advice",
    "Answer",
    "Calibration",
    "Catalog",
    "Comparison",
    "Diagnosis",
    "Drawing",
    "Document",
    "Error",
    "Explanation",
    "Export",
    "ImportedJob",
    "Lesson",
    "Lessons",
    "Model",
    "ModelSummary",
    "Option",
    "Plan",
    "Playground",
    "Result",
    "Scenario",
    "SpecCheck",
    "SweepResult",
    "Table",
    "TrialRun",
    "advise",
    "calibrate",
    "catalog",
    "check",
    "compare",
    "completion",
    "diagnose",
    "draw",
    "explain",
    "export",
    "fit",
    "import_",
    "init",
    "learn",
    "man",
    "model",
    "playground",
    "schema",
    "simulate",
    "simulate_batch",
    "sweep",
    "trial",
    "validate",
]
