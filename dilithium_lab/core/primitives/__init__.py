"""The standard's building blocks: kernels, encodings and formatted messages."""

import lazy_loader

# `dl.kernels` is looked up here, and signing must not load numpy with it.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["kernels"])
