"""The values that a dump is compared with: a trace's or a verifier's, and some that follow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab.core.binding import limits
from dilithium_lab.core.binding.arrays import Polys, centred
from dilithium_lab.core.binding.errors import InvalidSignature
from dilithium_lab.core.loop import trace_values
from dilithium_lab.core.loop.trace import Attempt, Trace
from dilithium_lab.core.loop.trace_values import Values
from dilithium_lab.core.operations.keys import PublicKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings, kernels, messages
from dilithium_lab.core.primitives.messages import Message
from dilithium_lab.debugging.dump_values import as_byte_string
from dilithium_lab.debugging.value_diff import ValueDiff
from dilithium_lab.formats.signatures import mu_of

_OID_BYTES = 11


def with_prefix(scheme: Scheme, formatted: bytes) -> Message:
    """M' as the external interface's prefix and the rest, if it has that form."""
    if scheme.generation == "fips204" and len(formatted) >= 2 and formatted[0] in (0, 1):
        end = 2 + formatted[1] + _OID_BYTES * formatted[0]
        if end <= len(formatted):
            return Message(formatted[:end], formatted[end:])
    return messages.internal(formatted)


def _prehash(message: Message) -> str | None:
    last = message.prefix[-1] if message.prefix and message.prefix[0] else None
    return next((name for name, (_, arc) in messages.PREHASHES.items() if arc == last), None)


def _inputs(scheme: Scheme, message: Message) -> Values:
    """They come first, as a difference in them explains all others."""
    values: Values = {f"scheme.{name}": getattr(scheme, name) for name in limits.RANGES}
    values["scheme.q"] = limits.Q
    if (prefix := message.prefix) is not None:
        values["setup.message"] = message.data
        values["setup.context"] = prefix[2 : 2 + prefix[1]] if prefix else b""
        if _prehash(message) is None:
            values["setup.mlen"] = len(message.data)
    return values


def _with_transforms(values: Values) -> Values:
    """NIST's files show some values that a trace leaves out."""
    more: Values = {}
    for name, value in values.items():
        more[name], (section, _, short) = value, name.partition(".")
        if short in ("cs1", "cs2", "ct0", "t1"):
            more[f"{name}_hat"] = centred(kernels.ntt(value) % limits.Q)
        if name == "verification.h":
            more["verification.hint_weight"] = int(value.sum())
        if short == "ct0":
            more[f"{section}.minus_ct0"] = -value
            total = values[f"{section}.w"] - values[f"{section}.cs2"] + value
            more[f"{section}.hint_input"] = centred(total % limits.Q)
    return more


def _challenge(scheme: Scheme, c_tilde: bytes) -> Polys:
    if scheme.generation != "round2":
        return kernels.sample_in_ball(scheme, c_tilde)
    bits = np.unpackbits(np.frombuffer(c_tilde, np.uint8), bitorder="little").astype(np.int32)
    c, signs = np.split(bits, [limits.N])
    c[np.flatnonzero(c)] = 1 - 2 * np.resize(signs, c.sum())
    return c


@dataclass(frozen=True)
class Reference:
    """`values` are in their order, named as in "attempt0.y". A verifier has no `attempts`, and its
    `verdicts` say whether the signature is valid."""

    scheme: Scheme
    message: Message
    values: Values
    attempts: Sequence[Attempt] = ()
    verdicts: Sequence[ValueDiff] = ()

    @classmethod
    def of_trace(cls, trace: Trace, message: Message | None = None) -> Reference:
        """`message` is needed only if the trace is not of the external interface."""
        if message is None and "M_prime" in trace.setup:
            message = with_prefix(trace.scheme, trace.setup["M_prime"])
        message = message or Message(None, trace.setup["mu"])
        values = _inputs(trace.scheme, message) | _with_transforms(trace.values())
        for number, attempt in enumerate(trace):
            own = {"attempt": number, "nonces": np.array(attempt.nonces)}
            values |= {f"attempt{number}.{name}": value for name, value in own.items()}
        return cls(trace.scheme, message, values, list(trace))

    @classmethod
    def of_verifier(cls, key: PublicKey, signature: bytes, message: Message) -> Reference:
        """The values of verifying, even past a check that refuses the signature."""
        scheme, pk, (prefix, data) = key.scheme, key.public_bytes_raw(), message
        try:
            key._verify(signature, prefix, data, None)
            verdict = ValueDiff("verification.valid", True)
        except InvalidSignature as refusal:
            if refusal.reason == "length":
                raise ValueError(refusal.args[1]) from None
            verdict = ValueDiff("verification.valid", False, 1, 1, note=str(refusal))
        c = _challenge(scheme, encodings.signature_parts(scheme, signature).c_tilde)
        steps = trace_values.of_verification(scheme, pk, signature, mu_of(key, message), c)
        values = _inputs(scheme, message)
        values |= {} if prefix is None else {"setup.M_prime": prefix + data}
        values |= {"keygen.pk": pk, "output.signature": signature}
        values |= _with_transforms({f"verification.{name}": v for name, v in steps.items()})
        return cls(scheme, message, values | {verdict.name: None}, verdicts=[verdict])

    def as_signed(self, name: str, content: Any) -> Any:
        """Under HashML-DSA only a message's digest is known, so that is what is compared."""
        if name != "message" or (prehash := _prehash(self.message)) is None:
            return content
        given = as_byte_string(content, may_be_text=True)
        return given if given == self.message.data else messages.digest(prehash, [given])
