"""The search finds what trying every set would, and its sets run."""

import contextlib
import operator
from itertools import product

import pytest

import dilithium_lab as dl
from dilithium_lab.designing.search import _Search

BASE = dl.scheme("ML-DSA-44")
SMALL = {"k": [4, 5], "l": [4, 5], "eta": [1, 2], "tau": [38, 39], "gamma1": [2**16, 2**17, 2**19]}
SMALL |= {"gamma2": [95232, 261888], "d": [13, 14], "omega": [80]}


def costs(scheme):
    return scheme.signature_bytes, scheme.public_key_bytes, dl.theory.loop(scheme).mean_attempts


def test_the_front_is_that_of_trying_every_set():
    secure = {}
    for values in product(*SMALL.values()):
        with contextlib.suppress(ValueError):
            scheme = BASE.replace(**dict(zip(SMALL, values, strict=True)))
            if not dl.theory.security(scheme).weaker_than(BASE):
                secure[scheme] = costs(scheme)
    best = {
        scheme
        for scheme, own in secure.items()
        if not any(c != own and all(map(float.__le__, map(float, c), own)) for c in secure.values())
    }
    front = dl.design(BASE, vary=SMALL)
    assert set(front) == best
    assert 2 < len(best) < len(secure) < front.candidates == 192
    for scheme, row in zip(front, front.to_frame().itertuples(), strict=True):
        assert dl.scheme(row.scheme) == scheme
        found = (row.signature_bytes, row.public_key_bytes, row.mean_attempts)
        assert found == pytest.approx(secure[scheme], rel=1e-9)


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-87", "Dilithium3-AES"])
def test_a_published_set_meets_its_own_limits(name):
    s = dl.scheme(name)
    limits = dict(
        zip(("signature_bytes", "public_key_bytes", "mean_attempts"), costs(s), strict=True)
    )
    fields = {field: getattr(s, field) for field in ("k", "l", "eta", "gamma1", "gamma2", "d")}
    assert list(dl.design(s, **limits, vary=fields)) == [s]


def test_omega_gives_way_to_a_limit():
    vary = {"k": 4, "l": 4, "eta": 2, "gamma1": 2**17, "gamma2": 95232, "d": 13}
    assert dl.design(BASE, signature_bytes=2410, vary=vary)[0].omega == 70
    (quicker,) = dl.design(BASE, mean_attempts=4.32, vary=vary)
    assert costs(quicker)[2] <= 4.32 < costs(quicker.replace(omega=quicker.omega - 1))[2]


def test_the_sets_run_as_modelled_and_none_leaks():
    front = dl.design("Dilithium2-R2", mean_attempts=8, vary={"k": 4, "l": 3, "eta": [6, 7]})
    assert all(scheme.beta == scheme.tau * scheme.eta for scheme in front)
    measured = dl.simulate(front[0], 1000, keys=32).estimate("attempts", confidence=0.999)
    assert measured.low < front.to_frame()["mean_attempts"][0] < measured.high


def test_the_security_may_be_that_of_another_set():
    front = dl.design(BASE, security="ML-DSA-65", vary={"k": [4, 6], "l": [4, 5], "d": 13})
    assert front
    assert not any(dl.theory.security(scheme).weaker_than("ML-DSA-65") for scheme in front)
    assert {scheme.c_tilde_bytes for scheme in front} == {48}
    assert front.to_frame()["signature_bytes"].tolist() == [s.signature_bytes for s in front]
    assert "weaker" not in front.to_latex()


def test_a_generation_with_too_short_a_hash_is_refused():
    with pytest.raises(ValueError, match="c_tilde has 256 bits, not 512"):
        dl.design("Dilithium5", security="ML-DSA-87")


def test_a_lowered_target_is_named_in_every_rendering():
    front = dl.design("ML-DSA-65", security=BASE, vary={"k": 4, "l": 4, "d": 13, "eta": 2})
    for text in (str(front), front.to_latex(), front.to_csv(), str(front.to_dict())):
        assert "weaker than ML-DSA-65" in text


@pytest.mark.parametrize(
    "vary",
    [
        {"k": [4], "l": [4], "eta": [2, 3], "gamma1": [2**15], "gamma2": [95232], "d": [11]},
        {"k": [5, 6], "l": [5], "eta": [1], "gamma1": [2**19], "gamma2": [523776, 698368]}
        | {"d": [11, 13]},
    ],
)
def test_no_set_beats_the_front_with_another_omega(vary):
    vary = vary | {"omega": range(18, 28)}
    front = dl.design(BASE, vary=vary)
    every = []
    for values in product(*vary.values()):
        with contextlib.suppress(ValueError):
            scheme = BASE.replace(**dict(zip(vary, values, strict=True)))
            every += [costs(scheme)] * (not dl.theory.security(scheme).weaker_than(BASE))
    assert len(every) > len(front) > 0
    for own, modelled in zip(map(costs, front), front.to_frame()["mean_attempts"], strict=True):
        assert own[2] == pytest.approx(modelled, rel=1e-9)
        assert [c for c in every if c != own and all(map(operator.le, c, own))] == []


@pytest.mark.slow
def test_the_whole_search_keeps_the_standard_on_its_front():
    front = dl.design(BASE)
    assert BASE in front
    assert front.searched > 10**6
    assert not any(dl.theory.security(scheme).weaker_than(BASE) for scheme in front)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": {"beta": 10}}, "leaks"),
        ({"vary": {"k": []}}, "no value for k"),
        ({"vary": {"k": range(1, 10**15)}}, "k must be from 1 to 12"),
        ({"vary": {"gamma1": 100_000}}, "power of two"),
        ({"mean_attempts": float("nan")}, "at least 1"),
        ({"signature_bytes": 0}, "signature_bytes"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        dl.design(BASE, **arguments)


def test_the_command(cli, tmp_path):
    words = ("design", "ML-DSA-44", "--vary", "k=4..5", "--vary", "l=4", "--vary", "eta=1,2")
    front = cli(*words, "--signature-bytes", 2420, "--format", "json", "--plot", "f.png").json
    assert "ML-DSA-44" in [row["scheme"] for row in front["front"]]
    assert (tmp_path / "f.png").exists()
    assert "No set meets" in cli(*words, "--public-key-bytes", 100, "--plot", "f.png").stdout
    assert "k=3..6" in cli("design", "ML-DSA-44", "--vary", "k=3-6", code=2).stderr


def test_an_interrupted_search_shows_its_front_so_far(cli, monkeypatch):
    points = _Search.points

    def until_the_fifth(self, k, l, tau):
        if k == 5:
            raise KeyboardInterrupt
        return points(self, k, l, tau)

    monkeypatch.setattr(_Search, "points", until_the_fifth)
    facts = cli("design", "ML-DSA-44", "--vary", "l=4", "--format", "json", code=130).json
    assert facts["searched"] == facts["candidates"] // 3
    assert {row["k"] for row in facts["front"]} == {4}
    assert "interrupted" in facts["caveats"][0]
