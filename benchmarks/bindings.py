"""What csrc/python/calls.c saves over cffi: python benchmarks/bindings.py

Each call is made both ways in turns. The best turn counts, since the work is the same in each.
"""

import timeit
from collections.abc import Callable

import dilithium_lab as dl
from dilithium_lab.core import _calls
from dilithium_lab.core.binding.native import ffi, lib, pointer_to
from dilithium_lab.core.binding.parts import end_to_end

TURNS, CALLS = 400, 10

scheme = dl.scheme("ML-DSA-44")
key = scheme.keygen(bytes(32))
config, handle, expanded = key._config, key._expand(), key.expanded_bytes()
pointer = pointer_to(handle)
raw, prefix = key.public_key().public_bytes_raw(), config.empty_prefix
message = next(m for m in (b"%d" % n for n in range(99)) if len(key.trace(m)) == 4)
signature, batch = key.sign(message), (message,) * 32
size = scheme.signature_bytes
new = ffi.new_allocator(should_clear_after_alloc=False)


def keygen() -> tuple[bytes, bytes]:
    public, private = new("uint8_t[]", len(raw)), new("uint8_t[]", len(expanded))
    lib.dl_host_keygen(config.c, public, private, bytes(32))
    return ffi.buffer(public)[:], ffi.buffer(private)[:]


def sign() -> bytes:
    out = new("uint8_t[]", size)
    lib.dl_key_sign(pointer, out, prefix, 2, message, len(message), ffi.NULL, ffi.NULL)
    return bytes(ffi.buffer(out))


def verify_once() -> int:
    public = ffi.gc(lib.dl_public_key_new(config.c, raw), lib.dl_key_free)
    return int(lib.dl_key_verify(public, signature, prefix, 2, message, len(message)))


def sign_many() -> list[bytes]:
    out = new("uint8_t[]", size * len(batch))
    lib.dl_key_sign_many(pointer, out, prefix, 2, *end_to_end(list(batch)), ffi.NULL)
    joined = ffi.buffer(out)
    return [joined[at : at + size] for at in range(0, len(joined), size)]


PAIRS: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
    "keygen": (lambda: _calls.keygen(config.address, bytes(32)), keygen),
    "sign": (lambda: _calls.sign(handle, prefix, message, None, 0), sign),
    "verify with a new key": (
        lambda: _calls.verify(
            _calls.new_key(config.address, raw, False), signature, prefix, message
        ),
        verify_once,
    ),
    "sign 32 messages": (lambda: _calls.sign_many(handle, prefix, batch, None), sign_many),
}

print(f"{scheme.name} on {key.backend}: µs through calls.c, and µs more through cffi")
for name, pair in PAIRS.items():
    assert pair[0]() == pair[1]()
    turns = [[timeit.timeit(call, number=CALLS) for call in pair] for _ in range(TURNS)]
    direct, by_cffi = (1e6 * min(times) / CALLS for times in zip(*turns, strict=True))
    print(f"{name:24}{direct:9.2f}{by_cffi - direct:+8.2f}")
