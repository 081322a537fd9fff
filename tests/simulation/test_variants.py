"""`dl.Variant`, wherever a strategy goes."""

import json
import pickle
import sys

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.choices.variant import as_rule

SCHEME = dl.scheme("ML-DSA-44")
KEY = SCHEME.keygen(bytes(32))


def loose(a):
    s = a.scheme
    within = (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2)
    return within & (a["norm_ct0"] < s.gamma2) & (a["hint_weight"] <= s.omega)


def keep_tail(a):
    fails_r0 = a["norm_u"] >= a.scheme.gamma2 - a.scheme.beta
    return ~fails_r0[:, None] | (np.arange(a.scheme.l) == 0)


def half_edge(rng, shape, s):
    y = rng.integers(1 - s.gamma1, s.gamma1 + 1, shape)
    again = (abs(y) >= s.gamma1 - s.beta) & (rng.random(shape) < 0.5)
    if again.any():
        y[again] = half_edge(rng, (again.sum(),), s)
    return y


LOOSE = dl.Variant("loose r0", accept=loose)
EVERYTHING = dl.Variant("all three", mask=half_edge, accept=loose, redraw=keep_tail)


def holds(estimate, value):
    return abs(estimate.value - value) < 4 * estimate.error


@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium2-AES", "Dilithium1-R2"])
def test_a_variant_that_replaces_nothing_is_the_reference(backend, name):
    same, reference = (
        dl.simulate(name, 60, rule, keys=7, backend=backend)
        for rule in (dl.Variant("same"), "reference")
    )
    assert same.to_frame()["value"].drop("valid").equals(reference.to_frame()["value"])
    assert same.attempts.equals(reference.attempts)
    assert (same.valid, same.kind, same.to_dict()["kind"]) == (1, "unknown", "unknown")


def test_the_loose_check_halves_the_attempts_and_stays_valid():
    run = dl.simulate(SCHEME, 4000, LOOSE)
    assert holds(run.estimate("attempts"), 1.97)
    assert run.valid == 1
    assert 0.998 < run.estimate("valid").low < 1


def standard(a):
    s = a.scheme
    return loose(a) & (a["norm_u"] < s.gamma2 - s.beta)


def uniform(rng, shape, s):
    return rng.integers(1 - s.gamma1, s.gamma1 + 1, shape)


def stricter(a):
    return standard(a) & (a["coins"] < 0.9)


@pytest.mark.parametrize(
    ("name", "parts", "empty"),
    [
        ("ML-DSA-44", {"accept": standard}, set()),
        ("ML-DSA-44", {"mask": uniform}, {"keccak"}),
        ("Dilithium2-AES", {"mask": uniform}, {"aes_blocks"}),
        ("ML-DSA-44", {"accept": loose}, {"inverse_ntt", "pointwise", "products", "coefficients"}),
        (
            "ML-DSA-44",
            {"accept": stricter},
            {"inverse_ntt", "pointwise", "products", "coefficients"},
        ),
    ],
)
def test_an_operation_is_the_standards_or_empty(name, parts, empty):
    run, reference = (dl.simulate(name, 300, rule) for rule in (dl.Variant("v", **parts), None))
    mine, theirs = run.operations["mean"], reference.operations["mean"]
    assert set(mine.index[mine.isna()]) == empty
    if parts.get("accept") is standard:
        assert mine.equals(theirs)
    for operation in mine.dropna().index:
        each = run.ratio(operation, "attempts").value
        assert each == pytest.approx(reference.ratio(operation, "attempts").value, rel=0.05)
    for operation in empty:
        assert np.isnan(run.ratio(operation, "attempts").value)
        assert (
            json.loads(json.dumps(run.to_dict(), allow_nan=False))["operations"][operation] is None
        )
    for text in (str(run), run.to_latex(), run.to_csv()):
        assert ("Left empty" in text) == bool(empty)
        assert "nan" not in text


def test_three_parties_with_hyperball_nonces_take_5_45_attempts():
    radius, outer, parties = 246_490, 246_546, 3

    def mask(rng, shape, s):
        points = rng.normal(size=(parties, 2050))
        total = (points * radius / np.linalg.norm(points, axis=1, keepdims=True)).sum(0)
        y, e = np.rint([3 * total[:1024], total[1024:2048]]).astype(int).reshape(2, 4, 256)
        return y, e

    def accept(a):
        s = a.scheme
        near = np.abs(a["u"] + a["ct0"] - a["w0"]).max((1, 2)) <= s.gamma2
        fits = (a["norm_z"] < s.gamma1 - s.beta) & (a["hint_weight"] <= s.omega)
        return near & fits & (a["coins"] < (radius / outer) ** (2048 * parties))

    run = dl.simulate(SCHEME, 1000, dl.Variant("3 of 3", mask=mask, accept=accept), workers=1)
    assert holds(run.estimate("attempts"), 5.45)
    assert run.valid > 0.995


def test_the_standards_checks_deal_with_a_wide_and_noisy_mask():
    def wide(rng, shape, s):
        y = rng.integers(-s.gamma1 - 100, s.gamma1 + 101, shape)
        return (y, rng.integers(-2, 3, (s.k, 256))) if rng.random() < 0.5 else y

    variant = dl.Variant("wide", mask=wide, redraw=keep_tail)
    run = dl.simulate(SCHEME, 200, variant)
    assert run.valid == 1
    batch = next(dl.attempts(SCHEME, 8, variant, fields=("y", "e")))
    beyond = abs(batch["y"]).max((1, 2)) > SCHEME.gamma1
    assert set(batch["outcome"][beyond]) == {"z"}
    assert set(batch["e"].any((1, 2))) == {False, True}


def test_a_masks_generator_is_numpys_own_for_the_mask_seed():
    def mask(rng, shape, s):
        return uniform(rng, shape, s) // 2 + uniform(rng.spawn(1)[0], shape, s) // 2

    run = dl.simulate(SCHEME, 8)
    batch = next(dl.attempts(SCHEME, 8, dl.Variant("v", mask=mask), fields="y"))
    for index in range(8):
        seed = run.key(index).trace(run.message(index)).setup["rho_double_prime"]
        rng = np.random.default_rng(np.frombuffer(seed, "<u4"))
        for y in batch["y"][batch["signature"] == index]:
            assert np.array_equal(y, mask(rng, (4, 256), SCHEME))


def test_a_mask_may_give_the_same_array_every_time():
    room = np.empty((4, 256), np.int32)

    def in_place(rng, shape, s):
        room[:] = uniform(rng, shape, s)
        return room

    one, other = (
        dl.simulate(SCHEME, 40, dl.Variant("v", mask=mask), workers=1)
        for mask in (uniform, in_place)
    )
    assert one.attempts.equals(other.attempts)


@pytest.mark.parametrize(
    "form",
    [
        lambda y, e: [y.tolist(), e.tolist()],
        lambda y, e: (y.astype("i4"), e.astype("i1")),
        lambda y, e: (np.asfortranarray(y).astype(">u4"), e.astype("u8")),
    ],
)
def test_the_type_and_layout_of_a_mask_change_nothing(form):
    def masks(form):
        def mask(rng, shape, s):
            return form(rng.integers(1000, size=shape), rng.integers(3, size=(s.k, 256)))

        def two_of_them(a):
            return np.tile([False, True, True, False], (len(a), 1))

        variant = dl.Variant("v", mask=mask, accept=lambda a: a["attempt"] > 0, redraw=two_of_them)
        batch = next(dl.attempts(SCHEME, 3, variant, fields=("y", "e")))
        return batch["y"].tolist(), batch["e"].tolist()

    assert masks(form) == masks(lambda y, e: (y, e))
    assert masks(lambda y, e: tuple(y)) == masks(lambda y, e: y)


def test_no_control_character_of_a_name_reaches_a_terminal():
    def accept(a):
        raise ValueError("\x1b[2J")

    accept.__name__, name = "\x07", "a\x1b[2J\r\n\x9b\u202eb"
    with pytest.raises(dl.VariantError) as caught:
        dl.simulate(SCHEME, 1, variant := dl.Variant(name, accept=accept))
    run = dl.simulate(SCHEME, 1, dl.Variant(name))
    for text in (str(caught.value), repr(variant), variant.name, str(run).splitlines()[0]):
        assert text.isprintable()
        assert "x1b[2J" in text
    assert pickle.loads(pickle.dumps(variant)).name == variant.name


@pytest.mark.parametrize(
    ("variant", "strategy"),
    [
        (dl.Variant("tail", redraw=keep_tail), "tail-reuse"),
        (dl.Variant("p", mask=half_edge), "p=0.5"),
    ],
)
def test_built_in_techniques_can_be_written_as_variants(variant, strategy):
    run, model = dl.simulate(SCHEME, 2000, variant), dl.theory.loop(SCHEME, strategy)
    assert holds(run.estimate("mask_polynomials"), model.operations["mask_polynomials"])
    assert holds(run.estimate("attempts"), model.mean_attempts)
    assert run.lifetimes["mean"].tolist() == pytest.approx(model.lifetimes, rel=0.05)
    assert not holds(run.estimate("mask_polynomials"), 4 * dl.theory.loop(SCHEME).mean_attempts)


def test_any_polynomials_can_be_kept():
    def odd_ones(a):
        return (np.arange(4) % 2 == 1) | (a["outcome"] == "z")[:, None]

    batch = next(dl.attempts(SCHEME, 8, dl.Variant("odd", redraw=odd_ones), fields=("y", "nonces")))
    rejected = np.flatnonzero(batch["outcome"] != "accept")
    expected = odd_ones(batch)[rejected]
    assert not expected.all()
    for field in ("y", "nonces"):
        changed = batch[field][rejected] != batch[field][rejected + 1]
        assert np.array_equal(changed.reshape(len(rejected), 4, -1).any(axis=2), expected)


@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium1-R2"])
def test_an_idea_that_breaks_correctness_shows_in_valid(name):
    first = dl.Variant("no checks", accept=lambda a: np.ones(len(a), bool))
    run = dl.simulate(name, 300, first, keys=1)
    signer, public = run.key(0).signer(first, True), run.key(0).public_key()
    signer._throwaway, verified = True, 0
    for index in range(300):
        try:
            public.verify(signer.sign(run.message(index), deterministic=True), run.message(index))
            verified += 1
        except (dl.InvalidSignature, dl.VariantError):
            pass
    assert run.mean_attempts == 1
    assert 0.1 < run.valid == verified / 300 < 0.9


def test_valid_can_fail_for_a_built_in_strategy_too(monkeypatch):
    assert dl.simulate(SCHEME, 20, "pspm").to_dict()["valid"] == 1
    monkeypatch.setattr(dl.Signer, "sign", lambda *_, **__: bytes(SCHEME.signature_bytes))
    assert dl.simulate(SCHEME, 20, "pspm").valid == 0


def test_what_only_the_variant_refuses_is_named_other():
    strict = dl.Variant("strict", accept=lambda a: (a["outcome"] == "accept") & (a["c"][:, 0] == 0))
    outcomes = next(dl.attempts(SCHEME, 8, strict, seed=1))["outcome"].tolist()
    counts = dl.simulate(SCHEME, 8, strict, seed=1).outcomes["attempts"]
    assert counts["other"] > 0
    assert counts.to_dict() == {name: outcomes.count(name) for name in counts.index}


def test_results_are_the_same_for_any_workers_and_pickle():
    one, three = (dl.simulate(SCHEME, 400, EVERYTHING, workers=n) for n in (1, 3))
    assert one.to_dict() == pickle.loads(pickle.dumps(three)).to_dict()
    assert sum(map(len, dl.attempts(SCHEME, 400, EVERYTHING))) == round(400 * one.mean_attempts)
    assert "valid" in one.to_latex()
    assert one.plot().axes


def test_on_a_users_key_it_is_opt_in_and_never_repeats_a_mask(tmp_path):
    for call in (dl.simulate, dl.attempts):
        with pytest.raises(ValueError, match="experimental=True"):
            call(SCHEME, 1, LOOSE, key=KEY)
    with pytest.raises(ValueError, match="experimental=True"):
        KEY.signer(LOOSE)
    how = {"key": KEY, "messages": [b"m", b"m"], "experimental": True}
    masks = [KEY.trace(b"m")[0].values["y"]]
    for variant in (LOOSE, LOOSE, EVERYTHING, EVERYTHING):
        batch = next(dl.attempts(SCHEME, strategy=variant, fields="y", **how))
        masks += list(batch["y"][batch["attempt"] == 0])
    assert len({y.tobytes() for y in masks}) == 9
    with pytest.raises(ValueError, match="no checkpoint"):
        dl.simulate(SCHEME, strategy=LOOSE, checkpoint=tmp_path, **how)

    signer = KEY.signer(LOOSE, experimental=True)
    KEY.public_key().verify(signer.sign(b"m", b"context"), b"m", b"context")
    assert KEY.public_key().verify_many(signer.sign_many([b"m"] * 70), [b"m"] * 70).all()
    for repeatable in ({"deterministic": True}, {"rnd": bytes(32)}):
        with pytest.raises(ValueError, match="share its masks"):
            signer.sign(b"m", **repeatable)
    with pytest.raises(ValueError, match="share its masks"):
        signer.sign_many([b"m"], deterministic=True)


def test_a_batch_that_is_kept_still_has_its_keys_and_only_its_fields():
    kept = []
    keeper = dl.Variant("keeper", accept=lambda a: kept.append(a) or a["outcome"] == "accept")
    dl.simulate(SCHEME, 4, keeper, key=KEY, experimental=True)
    others = [SCHEME.keygen().sign(b"") for _ in range(20)]  # these reuse any freed memory
    assert others
    assert np.array_equal(kept[0]["cs1"], dl.kernels.multiply(kept[0]["c"][:, None], KEY.s1))
    assert [name for name in dir(kept[0]) if not name.startswith("_")] == ["keys", "scheme"]
    with pytest.raises(ValueError, match="unknown field"):
        kept[0]["_keys"]


def test_a_result_pickles_even_with_a_lambda():
    run = dl.simulate(SCHEME, 8, dl.Variant("first", accept=lambda a: a["attempt"] == 0))
    assert pickle.loads(pickle.dumps(run)).to_dict() == run.to_dict()


def test_each_study_gets_the_variant_that_lies_beside_it(tmp_path):
    for last in (0, 4):
        (folder := tmp_path / str(last)).mkdir()
        (folder / "my_limit.py").write_text(f"LAST = {last}")
        (folder / "my_rule.py").write_text(
            "import dilithium_lab as dl, my_limit\n"
            "idea = dl.Variant('v', accept=lambda a: a['attempt'] == my_limit.LAST)"
        )
        assert dl.simulate(SCHEME, 4, as_rule("my_rule:idea", folder)).mean_attempts == last + 1
    (tmp_path / "json.py").touch()
    with pytest.raises(ValueError, match="already imported under that name"):
        as_rule("json:idea", tmp_path)


def overwrite(a):
    a["y"][:] = 0


@pytest.mark.parametrize(
    ("part", "function", "message"),
    [
        ("accept", lambda a: 1 / 0, "raised ZeroDivisionError"),
        ("accept", lambda a: a["norm"], "unknown field 'norm'"),
        ("accept", overwrite, "accept=overwrite raised .*read-only"),
        ("accept", lambda a: None, "gave NoneType"),
        ("accept", lambda a: a["norm_z"], "must give bools .* gave int32"),
        ("accept", lambda a: a["z"] < 0, r"shape \(\d+, 4, 256\)"),
        ("accept", lambda a: a["attempt"] < 0, "no attempt of a signature be accepted"),
        ("mask", lambda rng, shape, s: rng.random(shape), "must give integers"),
        ("mask", lambda rng, shape, s: [[1], [1, 2]], "gave list"),
        ("mask", lambda rng, shape, s: np.full(shape, -s.q // 2), "gave -4190209, outside"),
        ("mask", lambda rng, shape, s: np.full(shape, 2**64 - 1, np.uint64), "outside"),
        ("mask", lambda rng, shape, s: [np.full(shape, 0), np.full(shape, 2**32)], "outside"),
        ("mask", lambda rng, shape, s: (np.full(shape, 0), 0), r"\(4, 256\) as e, but gave int"),
        ("mask", lambda rng, shape, s: np.full(shape, 2**32), "outside"),
        ("redraw", lambda a: np.ones(len(a), bool), "of shape"),
        ("redraw", lambda a: np.zeros((len(a), a.scheme.l), bool), "repeat for ever"),
    ],
)
def test_a_faulty_function_is_named(part, function, message):
    scheme = SCHEME.replace(l=12, k=1) if "accepted" in message else SCHEME
    with pytest.raises(dl.VariantError, match=message) as caught:
        dl.simulate(scheme, 4, dl.Variant("mine", **{part: function}), workers=1)
    assert str(caught.value).startswith(f"variant 'mine': {part}")


def fails_late(a):
    assert a["signature"].max() < 100
    return loose(a)


def test_finished_work_outlives_an_error_and_an_edit_redoes_it(tmp_path):
    with pytest.raises(dl.VariantError) as caught:
        dl.simulate(
            SCHEME, 5000, dl.Variant("v", accept=fails_late), workers=1, checkpoint=tmp_path
        )
    partial = caught.value.partial
    assert partial.to_frame().equals(dl.simulate(SCHEME, partial.signatures, LOOSE).to_frame())
    assert len(list(tmp_path.glob("*/*.chunk"))) == 1
    same = dl.simulate(SCHEME, 50, dl.Variant("v"), checkpoint=tmp_path)
    assert same.mean_attempts == dl.simulate(SCHEME, 50).mean_attempts


def test_what_needs_a_model_says_so():
    for call in (dl.theory.loop, lambda s, v: dl.plan(s, 1e-3, strategy=v)):
        with pytest.raises(TypeError, match="a variant has no model"):
            call(SCHEME, LOOSE)


def test_compare_counts_a_variant_and_times_the_rest():
    found = dl.compare(SCHEME, [LOOSE, "reference"], 200, timed=8)
    assert found.table["kind"].tolist() == ["unknown", "standard"]
    assert found.table["valid"].tolist() == [1, 1]
    assert found.table["time_us"].isna().tolist() == [True, False]
    json.dumps(found.to_dict(), allow_nan=False)
    assert found.plot().axes
    assert "loose r0" in repr(dl.compare(SCHEME, [LOOSE], 20))
    with pytest.raises(ValueError, match="two different strategies are named"):
        dl.compare(SCHEME, [LOOSE, dl.Variant("loose r0")])


def test_studies_and_commands_import_a_variant(tmp_path, monkeypatch, cli):
    source = "import dilithium_lab as d\nidea=d.Variant('early', accept=lambda a: a['attempt']=={})"
    study = tmp_path / "study.toml"
    study.write_text('schemes="ML-DSA-44"\nstrategies=["reference", "my_idea:idea"]\nsignatures=40')
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def measure(signer, messages):
        return {"own": [signer.strategy.kind == "unknown"] * len(messages)}

    for last in (0, 2):
        (tmp_path / "my_idea.py").write_text(source.format(last))
        found = dl.run_study(study, tmp_path / "out", measure=measure).summary
        assert found["attempts"].iloc[1] == last + 1
        assert found["valid"].iloc[0] == 1 > found["valid"].iloc[1]
        assert found["own"].tolist() == [0, 1]
    assert (
        "early (unknown)"
        in cli("simulate", "ML-DSA-44", "-n", "20", "--strategy", "my_idea:idea").stdout
    )
    with pytest.raises(ValueError, match="cannot import the variant"):
        dl.simulate(SCHEME, 1, "my_idea:other")
