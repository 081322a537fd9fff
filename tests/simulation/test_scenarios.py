"""Ravi et al.'s scenarios have one spelling everywhere, and the older ones still work."""

import pytest

import dilithium_lab as dl

KEY = dl.scheme("ML-DSA-44").keygen(bytes(32))


def operations(scheme, strategy, scenario):
    return dl.simulate(scheme, 200, strategy, scenario=scenario, keys=4).operations["mean"]


@pytest.mark.parametrize(
    ("scheme", "strategy", "added"),
    [
        ("ML-DSA-65", "reference", {"keccak": 6 * 5 * 5, "ntt": 5 + 6 + 6}),
        ("ML-DSA-44", "pspm", {"keccak": 4 * 4 * 5}),
        ("Dilithium2-AES", "tail-reuse", {"aes_blocks": 782.2, "ntt": 12}),
        ("ML-DSA-44", "low-memory", {}),
    ],
)
def test_scenario_1_adds_the_expansion_of_the_key(scheme, strategy, added):
    more = operations(scheme, strategy, 1) - operations(scheme, strategy, 2)
    assert more[more != 0].to_dict() == pytest.approx(added, abs=0.05)


@pytest.mark.parametrize(
    ("scheme", "strategy", "per_challenge"),
    [
        ("ML-DSA-65", "reference", 8),
        ("Dilithium3-R2-AES", "early-eval", 6),
        ("ML-DSA-44", "p=0", 8),
    ],
)
def test_scenario_3_leaves_the_challenge_and_the_response(scheme, strategy, per_challenge):
    run = dl.simulate(scheme, 200, strategy, scenario=3, keys=4)
    online, loop = run.operations["mean"], operations(scheme, strategy, 2)
    assert online["mask_polynomials"] == online["aes_blocks"] == 0
    assert online["keccak"] == pytest.approx(per_challenge * run.mean_attempts)
    assert online["ntt"] == run.mean_attempts  # of c
    assert online["inverse_ntt"] == online["pointwise"] == online["products"] == loop["products"]
    assert run.estimate("redrawn_per_attempt").value == run.scheme.l
    assert "scenario 3" in repr(run)


@pytest.mark.parametrize(
    ("how", "size"), [({"scenario": 1}, 0), ({}, 28 * 1024), ({"packed": True}, 28 * 736)]
)
def test_a_signer_keeps_what_its_scenario_says(how, size):
    assert KEY.signer("reference", **how).nbytes == size


def test_a_plan_takes_a_scenario(cli):
    def time(*words):
        arguments = ["ML-DSA-44", "--miss", "0.01", "--cost", "ntt=1", "--format", "json"]
        return cli("plan", *arguments, *words).json["time"]

    assert time("--scenario", 3) < time("--scenario", 2) == time()


def test_the_commands_choose_a_scenario(cli):
    common = ["-n", 24, "--keys", 2, "--scenario", 3, "--format", "json"]
    run = cli("simulate", "ML-DSA-44", *common).json
    found = cli("compare", "ML-DSA-44", "fastest", "--packed", *common).json
    assert (run["scenario"], found["scenario"], found["expansion"]) == (3, 3, "packed")
    assert found["strategies"][0]["keccak"] == run["operations"]["keccak"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dl.simulate("ML-DSA-44", scenario=0), "from 1 to 3"),
        (lambda: dl.simulate("ML-DSA-44", 9, "tail-reuse", scenario=3), "no offline pool"),
        (lambda: KEY.signer("low-memory", scenario=3), "no offline pool"),
    ],
)
def test_impossible_scenarios_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
