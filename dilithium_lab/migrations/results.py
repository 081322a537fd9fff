"""The attributes of results that release 0.1.0 pickled, as today's classes hold them.

A class whose attributes have changed has a module here, named as it is in lower case, with a
function `upgraded(state)`.
"""

import importlib.util
from typing import Any


def upgraded(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """`Result.__setstate__` calls this for a pickle that names no version."""
    name = f"{__package__}.{kind.__name__.lower()}"
    return (
        importlib.import_module(name).upgraded(state) if importlib.util.find_spec(name) else state
    )
