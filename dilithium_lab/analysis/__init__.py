"""Where pickles from release 0.1.0 look for their classes. Nothing else uses this package."""

import sys
from importlib import import_module

_MOVED = {
    "compare": "measure.compare",
    "diagnose": "debugging.diagnose",
    "findings": "search.findings",
    "leakage": "bias.leakage",
    "plan_result": "planning.result",
    "trace_diff": "debugging.trace_diff",
    "tradeoff": "bias.tradeoff",
    "value_diff": "debugging.value_diff",
}
for _old, _new in _MOVED.items():
    sys.modules[f"{__name__}.{_old}"] = import_module(f"dilithium_lab.{_new}")

_findings = vars(sys.modules[f"{__name__}.findings"])
_findings["Estimate"] = _findings["Forecast"]
