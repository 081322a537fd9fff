"""The standard's building blocks: kernels, encodings and formatted messages."""
