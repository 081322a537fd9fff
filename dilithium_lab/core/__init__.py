"""The only code that touches cffi: schemes, keys, strategies, traces and kernels."""
