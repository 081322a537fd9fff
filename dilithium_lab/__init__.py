"""A research and simulation toolkit for the Dilithium / ML-DSA signature scheme.

>>> import dilithium_lab as dl
>>> key = dl.scheme("ML-DSA-65").keygen()
>>> key.public_key().verify(key.sign(b"hello"), b"hello")
"""

import sys as _sys

from dilithium_lab import core as _core  # noqa: F401 (says what to do if it is not built)
from dilithium_lab.migrations.modules import Finder as _Finder

import lazy_loader as _lazy  # isort: skip (after the advice above, which needs no dependency)

_sys.meta_path.append(_Finder())

# Most names bring in numpy, scipy or pandas, so each loads on first use.
__getattr__, __dir__, __all__ = _lazy.attach_stub(__name__, __file__)
