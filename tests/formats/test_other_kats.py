"""Known-answer files with other fields than NIST's. Every output in them is compared."""

import re

import pytest

import dilithium_lab as dl

SCHEME = dl.scheme("ML-DSA-44")


def record(number, sign=None):
    xi, rnd, msg, ctx = bytes([number]) * 32, bytes([7 + number]) * 32, b"m" * number, b"ctx"
    key = SCHEME.keygen(xi)
    sig = sign(key, msg, rnd) if sign else key.sign(msg, ctx, rnd=rnd)
    public = key.public_key()
    return {
        **{"count": number, "xi": xi, "rng": rnd, "msg": msg, "ctx": ctx, "mlen": len(msg)},
        **{"pk": public.public_bytes_raw(), "sk": key.expanded_bytes(), "mu": public.mu(msg, ctx)},
        **{"sig": sig, "siglen": len(sig), "sm": sig + msg, "smlen": len(sig + msg)},
    }


def check(cli, layout, *flags, records=None, code=0):
    """`layout` has the fields' names, each with any other name to write: "xi:seed"."""
    lines = ["[ML-DSA-44]"]
    for fields in records or [record(0), record(1)]:
        for name, _, written in (word.partition(":") for word in layout.split()):
            value = fields[name]
            lines.append(
                f"{written or name} = {value.hex() if isinstance(value, bytes) else value}"
            )
    content = "\n".join(lines).encode()
    return cli("kat", *flags, "--check", "-", "--format", "json", stdin=content, code=code)


@pytest.mark.parametrize(
    ("layout", "compared"),
    [
        ("count xi rng pk sk msg mlen sm smlen ctx", "mlen pk sk smlen sm"),
        ("xi:seed rng:rnd msg:Message ctx:context pk sig:signature count", "pk sig"),
        ("sk:secret_key rng msg ctx mu sig siglen", "mu siglen sig"),
        ("count xi:seed pk sk", "pk sk"),
    ],
)
def test_each_layout_passes_and_fails_on_each_output(cli, layout, compared):
    result = check(cli, layout).json
    assert (result["scheme"], result["passed"]) == ("ML-DSA-44", 2)
    assert result["compared"] == compared.split()
    for name in compared.split():
        value = record(1)[name]
        wrong = record(1) | {name: value + 1 if isinstance(value, int) else value[:-1] + b"?"}
        (failure,) = check(cli, layout, records=[record(0), wrong], code=1).json["failures"]
        assert (failure["count"], failure["field"]) == (1, name)


@pytest.mark.parametrize(
    ("sign", "flags"),
    [
        (lambda key, msg, rnd: key.sign_internal(msg, rnd=rnd), "--internal"),
        (lambda key, msg, rnd: key.sign(msg, rnd=rnd, prehash="sha512"), "--prehash SHA2-512"),
        (lambda key, msg, rnd: key.sign(msg, deterministic=True), "--deterministic"),
    ],
)
def test_another_way_of_signing_is_named_but_never_assumed(cli, sign, flags):
    layout, records = "count xi rng pk msg sig", [record(1, sign)]
    (failure,) = check(cli, layout, records=records, code=1).json["failures"]
    assert failure["detail"].endswith(f"the record is right with {flags}")
    assert check(cli, layout, *flags.split(), records=records).json["passed"] == 1


def test_words_in_the_other_byte_order_are_named(cli):
    pk = record(1)["pk"]
    swapped = record(1) | {"pk": b"".join(pk[at : at + 8][::-1] for at in range(0, len(pk), 8))}
    (failure,) = check(cli, "xi pk sk", records=[swapped], code=1).json["failures"]
    assert "within 64-bit words" in failure["detail"]


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ("count xi", "has no pk"),
        ("count sk", "has no pk"),
        ("count xi pk msg", "has no sm"),
        ("count xi pk sig", "has no msg"),
        ("count pk msg sig", "has no seed, xi or sk"),
        ("count xi pk mu:w1", "Nothing else can be checked"),
    ],
)
def test_what_cannot_be_compared_is_refused(cli, layout, cause):
    assert cause in check(cli, layout, code=2).stderr


def test_nists_fields_may_have_a_prefix_too(cli):
    file = cli("kat", "Dilithium2", "--records", 2, "--out", "-").stdout
    cli("kat", "--check", "-", stdin=re.sub(r"(?m)^(?=\w)", "keygen_", file).encode())


@pytest.mark.parametrize("sign", [": ", ":", " = "])
@pytest.mark.parametrize(
    "names",
    ["seed pub priv", "keygen_seed keygen_pk keygen_sk", "keyGen.xi keyGenPk mldsa-private-key"],
)
def test_fields_may_have_a_colon_or_a_prefix(cli, names, sign):
    for other, code in ((1, 0), (2, 1)):
        values = record(1)["xi"], record(1)["pk"], record(other)["sk"]
        lines = (f"{n}{sign}{v.hex(':')}\n" for n, v in zip(names.split(), values, strict=True))
        cli("kat", "--check", "-", stdin=f"# keys: one\n\n{''.join(lines)}".encode(), code=code)
