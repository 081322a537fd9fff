"""The library under test: its scheme, its interface, and what it cannot do."""

from collections.abc import Iterable
from dataclasses import dataclass

from dilithium_lab._names import choose, choose_each
from dilithium_lab.conformance.cases import Case
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import messages
from dilithium_lab.formats import acvp

ZERO_RND = bytes(32)
SOME_RND = bytes(range(1, 33))
LACKS = {
    "expanded-key": "holds private keys only as seeds",
    "rnd": "cannot be given its randomness",
    "deterministic": "cannot sign without randomness",
    "context": "takes only the empty context",
    "long-message": f"takes no message of more than {acvp.LONGEST_MESSAGE} bytes",
    "non-acvp": "takes only the lengths that ACVP allows",
}
_UNHASHED = ("pure", "internal", "mu")


@dataclass(frozen=True)
class Library:
    """`interface` is "pure", "internal", "mu", or NIST's name for a pre-hash."""

    scheme: Scheme
    interface: str = "pure"
    lacks: tuple[str, ...] = ()

    @classmethod
    def of(cls, scheme: Scheme, interface: str, lacks: Iterable[str] | None) -> "Library":
        """From what a user typed."""
        acvp.check_covered(scheme, "check")
        try:
            interface = messages.prehash_name(interface)
        except (ValueError, TypeError):
            interface = choose(interface, (*_UNHASHED, *messages.PREHASHES), "interface")
        named = choose_each(lacks or (), LACKS, "lack")
        return cls(scheme, interface, tuple(name for name in LACKS if name in named))

    @property
    def prehash(self) -> str | None:
        return None if self.interface in _UNHASHED else self.interface

    @property
    def is_external(self) -> bool:
        """Whether the library itself puts M' together."""
        return self.interface not in ("internal", "mu")

    @property
    def draws_rnd(self) -> bool:
        """Whether its signatures cannot be foreseen."""
        return {"rnd", "deterministic"} <= set(self.lacks)

    @property
    def rnd(self) -> bytes:
        """That of the cases which are not about rnd."""
        return SOME_RND if "deterministic" in self.lacks else ZERO_RND

    @property
    def has_stored_messages(self) -> bool:
        """Whether those of the long search serve it. Each holds for one mu and one rnd alone."""
        return not self.prehash and self.rnd == ZERO_RND

    def message(self, tr: bytes, text: bytes) -> bytes:
        """The argument that stands for a message with an empty context: itself, M' or mu."""
        if self.interface == "mu":
            return messages.stream_mu(self.scheme, tr, [text])
        return text if self.is_external else bytes(2) + text

    def formatted(self, message: bytes, context: bytes = b"") -> bytes:
        """M' for those arguments."""
        prefix, data = messages.external(self.scheme, message, context, self.prehash)
        return (prefix or b"") + data if self.is_external else message

    def mu(self, tr: bytes, message: bytes, context: bytes = b"") -> bytes:
        """mu for those arguments."""
        hashed = messages.hash_mu(self.scheme, tr, [self.formatted(message, context)])
        return message if self.interface == "mu" else hashed

    def key_and_mu(self, signing: Case) -> tuple[PrivateKey, bytes]:
        """Those of a case for the signer."""
        (held, message, context, _), seed = signing.arguments.values(), signing.key_seed
        key = self.scheme.keygen(seed) if seed else self.scheme.private_key(held)
        return key, self.mu(key._tr, message, context)

    def is_outside_acvp(self, case: Case) -> bool:
        """Whether an input has a length that ACVP never sends."""
        allowed = {
            "message": range(1, acvp.LONGEST_MESSAGE + 1),
            "context": range(acvp.LONGEST_CONTEXT + 1),
            "signature": [self.scheme.signature_bytes],
            "public_key": [self.scheme.public_key_bytes],
        }
        inputs = (item for call in case.calls for item in call.arguments.items())
        return any(len(value) not in allowed[name] for name, value in inputs if name in allowed)

    def takes(self, case: Case) -> bool:
        """Whether the case can be put to it."""
        given = case.arguments
        is_crafted = "rnd" in given and case.key_seed is None  # a private key
        needs = {
            "expanded-key": is_crafted,
            "rnd": is_crafted if self.draws_rnd else any(given.get("rnd", b"")),
            "context": any(call.arguments.get("context") for call in case.calls),
            "long-message": len(given.get("message", b"")) > acvp.LONGEST_MESSAGE,
            "non-acvp": self.is_outside_acvp(case),
        }
        lacks = self.lacks if self.is_external else (*self.lacks, "context")
        return not any(needs.get(lack) for lack in lacks)
