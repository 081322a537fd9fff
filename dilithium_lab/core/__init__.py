"""The only code that touches cffi: schemes, keys, strategies, traces and kernels."""

from importlib import import_module as _import_module

try:
    _import_module(f"{__name__}._calls")
except ModuleNotFoundError:
    raise ImportError(
        f"dilithium_lab's C core is not built in {__path__[0]}. If that is a source checkout, it "
        "hides any installed copy: start Python in another folder, or run `make build` there "
        "and use its .venv, or run `pip install -e .` there."
    ) from None
