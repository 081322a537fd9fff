"""Write the C source of the cffi extension: emit_binding.py OUTPUT HEADER...

The headers are the one description of the interface. cffi has no preprocessor, so they
keep their constants in enums, and their directives are dropped here.
"""

import re
import sys
from pathlib import Path

from cffi import FFI


def main(output: str, *headers: str) -> None:
    ffi = FFI()
    for header in headers:
        text = Path(header).read_text(encoding="utf-8")
        text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
        ffi.cdef(re.sub(r"^#.*$", "", text, flags=re.MULTILINE))
    includes = "".join(f'#include "{header}"\n' for header in headers)
    ffi.set_source("dilithium_lab.core._native", includes)
    ffi.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
