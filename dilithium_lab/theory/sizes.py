"""Field widths, and the bytes that expanded keys, offline pools and nonce caches take."""

from dilithium_lab._checks import flag, whole_number
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme

_POLYNOMIAL_BYTES = 4 * N


def key_bytes(scheme: Scheme | str, *, packed: bool = False) -> int:
    """A, s1, s2 and t0 in the NTT domain, in 32 or 23 bits a coefficient (Ravi's Scenario 2).

    >>> key_bytes("Dilithium3-R2") // 1024
    34
    """
    s = schemes.scheme(scheme)
    each = 32 * Q.bit_length() if flag(packed, "packed") else _POLYNOMIAL_BYTES
    return (s.k * s.l + s.l + 2 * s.k) * each


def pool_bytes(scheme: Scheme | str, entries: int = 1, *, packed: bool = False) -> int:
    """An offline pool of so many (y, w0, w1), as polynomials or packed without loss.

    >>> pool_bytes("ML-DSA-65", 96, packed=True)
    731136
    """
    s = schemes.scheme(scheme)
    entries = whole_number(entries, "entries", 0)
    if not flag(packed, "packed"):
        return entries * (s.l + 2 * s.k) * _POLYNOMIAL_BYTES
    w0_bits = (2 * s.gamma2).bit_length()
    return entries * 32 * (s.l * s.z_bits + s.k * (w0_bits + s.w1_bits))


def cache_bytes(scheme: Scheme | str, strategy: Strategy | str) -> int:
    """What nonce reuse keeps between attempts, beyond y: products, or the tail's sum.

    >>> cache_bytes("ML-DSA-65", "tail-reuse"), cache_bytes("ML-DSA-65", "tail-reuse,cache=sum")
    (30720, 6144)
    """
    s = schemes.scheme(scheme)
    strategy = resolve(strategy, s)
    if strategy.nonce == "fresh" or strategy.memory != "full":
        return 0
    if strategy.cache == "products":
        return s.k * s.l * _POLYNOMIAL_BYTES
    # A new prefix changes the sum, so NTT(y) is kept too.
    return (s.k + s.l * (strategy.nonce == "prefix")) * _POLYNOMIAL_BYTES


def key_expansion(scheme: Scheme, strategy: Strategy) -> dict[str, float]:
    """The mean operations of Algorithm 7, steps 2 to 5. A streaming signer has no such set-up."""
    if strategy.memory != "full":
        return {}
    entries = scheme.k * scheme.l
    # 256 candidates of 3 bytes fill 48 AES blocks, and a refused one takes four more. Five SHAKE
    # blocks hold 280, which is too few less than once in 10^39 entries.
    refusal = 1 - (Q / 2**23) ** N
    stream = {"aes_blocks": entries * (48 + 4 * refusal)} if scheme.aes else {"keccak": entries * 5}
    transformed = strategy.product in ("ntt", "auto")
    return {**stream, "ntt": (scheme.l + 2 * scheme.k) * transformed}
