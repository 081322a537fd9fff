"""The generator behind NIST's known-answer files. It is not a source of secrets."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from dilithium_lab._checks import as_bytes

SEED_BYTES = 48


class NistDrbg:
    """AES-256 CTR_DRBG (SP 800-90A) with no derivation function and no reseeding.

    >>> NistDrbg(bytes(range(48))).draw(8).hex()
    '061550234d158c5e'
    """

    def __init__(self, seed: bytes) -> None:
        self._key, self._counter = bytes(32), 0
        self._update(as_bytes(seed, "seed", SEED_BYTES))

    def draw(self, length: int) -> bytes:
        """The next bytes. Each draw changes the key, so two short ones differ from a long one."""
        drawn = self._encrypt(bytes(length))
        self._update(bytes(SEED_BYTES))
        return drawn

    def _encrypt(self, data: bytes) -> bytes:
        """`data` XOR the next blocks. The counter rises before each block, not after it."""
        first = ((self._counter + 1) % 2**128).to_bytes(16)
        self._counter += -(-len(data) // 16)
        return Cipher(algorithms.AES(self._key), modes.CTR(first)).encryptor().update(data)

    def _update(self, data: bytes) -> None:
        state = self._encrypt(data)
        self._key, self._counter = state[:32], int.from_bytes(state[32:])
