"""One module for each command: NAME.py defines `command`, whose docstring is its help.

`--help` imports every module here, so each imports numpy and the like inside its function.
"""
