"""Taking the key, the message and the like from a dump, where the user has not given them."""

from collections.abc import Callable

from dilithium_lab.core.operations.keys import PrivateKey, PublicKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import messages
from dilithium_lab.core.primitives.messages import Message
from dilithium_lab.debugging import labels
from dilithium_lab.debugging.dump_values import as_byte_string, is_abridged
from dilithium_lab.debugging.entries import Dump, Entry
from dilithium_lab.debugging.reference import with_prefix
from dilithium_lab.formats import files
from dilithium_lab.formats.signatures import Mode

_VERIFIER_INPUTS = ("pk", "signature", "message", "context", "M_prime", "mu")


class Inputs:
    """`taken` has the names of those that came from the dump, and `note` is told of each."""

    def __init__(self, dump: Dump, note: Callable[[str], None] = lambda text: None) -> None:
        self.dump, self._note = dump, note
        self.taken: set[str] = set()

    def _entry(self, name: str) -> Entry | None:
        named = (entry for entry in self.dump.entries if labels.stands_for(entry.label, name))
        return next((entry for entry in named if not is_abridged(entry.content)), None)

    def _peek(self, name: str) -> bytes | None:
        if (entry := self._entry(name)) is None:
            return None
        with files.blaming(entry.label):
            return as_byte_string(entry.content, may_be_text=name in labels.TEXTS)

    def take(self, name: str) -> bytes | None:
        """The first whole value of that name."""
        if (value := self._peek(name)) is not None:
            self._note(f"taking {name} from the dump")
            self.taken.add(name)
        return value

    def _is_a_verifiers(self, default: PrivateKey) -> bool:
        """A signer's dump may leave out the default key's seed, and hold its pk and signature."""
        if self._entry("signature") is None or (public := self._peek("pk")) is None:
            return False
        rest = [e for e in self.dump.entries if not labels.stands_for(e.label, *_VERIFIER_INPUTS)]
        only_verifies = {entry.section for entry in rest} == {"verification"}
        return only_verifies or public != default.public_key().public_bytes_raw()

    def key(self, scheme: Scheme, backend: str | None) -> PrivateKey | PublicKey:
        """The private key; the public one, for a verifier's dump; or else the default key."""
        if (xi := self.take("xi")) is not None:
            return scheme.keygen(xi, backend=backend)
        if (expanded := self.take("sk")) is not None:
            return scheme.private_key(expanded, backend=backend)
        default = scheme.keygen(bytes(range(scheme.seed_bytes)), backend=backend)
        if self._is_a_verifiers(default):
            return scheme.public_key(self.take("pk") or b"", backend=backend)
        self._note("no key is given: using the seed 00 01 02 ...")
        return default

    def signature(self) -> bytes:
        """The one that a verifier was given."""
        if (signature := self.take("signature")) is None:
            raise ValueError("with a public key, the dump must hold the whole signature")
        return signature

    def message(self, scheme: Scheme, data: bytes | None, mode: Mode) -> Message:
        """What is signed. `data` and `mode.context` are None unless the user gave them."""
        context = mode.context
        is_plain = mode.interface in ("pure", "internal") and not (context or mode.prehash)
        if data is None and is_plain:
            if (formatted := self.take("M_prime")) is not None:
                whole = mode.interface == "internal" or self._peek("message") == formatted
                return messages.internal(formatted) if whole else with_prefix(scheme, formatted)
            if self._entry("message") is None and (mu := self.take("mu")) is not None:
                return messages.from_mu(scheme, mu)
        if data is None:
            data = self.take("mu" if mode.interface == "mu" else "message")
        if data is None:
            self._note("no message is given: using the empty one")
        if context is None and mode.interface in ("pure", "digest"):
            context = self.take("context")
        return messages.under(scheme, mode.interface, data or b"", context, mode.prehash)
