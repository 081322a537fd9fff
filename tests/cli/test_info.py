import hashlib

import dilithium_lab as dl


def test_the_overview_names_back_ends_schemes_and_strategies(cli):
    result = cli("info", "--format", "json").json
    assert result["backends"] == dl.backends()
    assert [scheme["name"] for scheme in result["schemes"]] == dl.schemes()
    assert {"name": "r0-first", "kind": "standard", "fields": {"order": "r0"}} in result[
        "strategies"
    ]
    assert all(word in cli("info").stdout for word in ("ref", "Dilithium4-R2-AES", "pspm-tee"))
    assert len(cli("info", "--format", "csv").stdout.splitlines()) == 1 + 23


def test_one_scheme_with_changes(cli):
    result = cli("info", "ml_dsa_44", "--set", "gamma1=2^18", "--format", "json").json
    assert (result["gamma1"], result["signature_bytes"]) == (2**18, 2420 + 4 * 32)


def test_a_key_is_described_and_not_shown(cli):
    seed = bytes(range(32))
    cli("keygen", "ML-DSA-65", "--seed", seed.hex(), "--out", "key")
    public = dl.scheme("ML-DSA-65").keygen(seed).public_key().public_bytes_raw()
    assert cli("info", "--key", "key", "--format", "json").json == {
        "scheme": "ML-DSA-65",
        "private": True,
        "has_seed": True,
        "public_key_sha256": hashlib.sha256(public).hexdigest(),
        "caveats": [],
    }
