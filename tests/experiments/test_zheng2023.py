"""Zheng et al.: the exact artifacts' values and verdicts, and that every number gets one."""

import pytest

import dilithium_lab as dl
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.zheng2023 import exact, listings


def claims_of(*artifacts, **options):
    ids = [f"zheng2023/{name}" for name in artifacts] or ["zheng2023"]
    return dl.reproduce(ids, **options).claims.fillna({"scheme": ""})


def test_the_exact_artifacts_find_the_errata_and_no_others():
    claims = claims_of("table12", "proposition1", "listings", "prose")
    errata = claims[claims.verdict != "reproduced"]
    assert set(errata.verdict) == {"erratum"}
    listings = errata[errata.artifact == "zheng2023/listings"]
    assert sorted(listings.corrected.round(2)) == [0.24, 0.34, 0.59, 0.78, 100, 100, 100, 100]
    errata = errata.drop(listings.index)
    assert dict(zip(errata.quantity, errata.corrected, strict=True)) == {
        "greatest p1": 2**17,
        "eight-way calls for A": 7,
        "coefficients added at once": 48,
        "saved by sampling without a table": 2048,
    }
    measured = claims.set_index("quantity").measured
    assert (measured["least r"], measured["greatest r"]) == (-1073610751, 1081991168)


def test_a_broken_reduction_fails_the_proposition(monkeypatch):
    reduce = dl.kernels.reduce_tailored
    monkeypatch.setattr(dl.kernels, "reduce_tailored", lambda z, **how: reduce(z, **how) | 1)
    assert "failed" in set(claims_of("proposition1").verdict)


def test_the_papers_formulas_give_its_table_1():
    printed = exact._printed_formulas(dl.scheme("Dilithium3"))
    assert printed == pytest.approx({"z": 0.619647, "r0": 0.315712}, abs=1e-6)


def test_the_listings_are_wrong_in_our_copy():
    (table,) = listings.listings(Lab()).tables.values()
    assert table["as printed (%)"].round(2).tolist() == [100, 100, 100, 100, 0.24, 0.59, 0.34, 0.78]
    assert not table["corrected (%)"].any()


@pytest.mark.slow
@pytest.mark.usefixtures("in_process", "drawn", "one_emulation")
@pytest.mark.parametrize("backend", [None, "ref"])
def test_every_number_gets_a_verdict(monkeypatch, tmp_path, backend):
    small = {20_000: 300, (480, 10): (12, 1), (120, 10): (12, 1), 45: 12}
    monkeypatch.setattr(Lab, "size", lambda self, quick, paper: small.get(quick, quick))
    with_gaps = ("table1", "table7", "table8", "table9") if backend else ()
    claims = claims_of(*with_gaps, out=tmp_path, backend=backend)
    assert "failed" not in set(claims.verdict)
    complete = backend is None and "avx512" in dl.backends()
    assert ("not-run" in set(claims.verdict)) != complete
    assert set(claims[claims.quantity.str.endswith(" passes")].verdict) == {"erratum"}
    if backend is None:
        assert (claims.verdict == "erratum").sum() == 24  # eight are in the listings
    kernels = claims[claims.artifact == "zheng2023/table8"].set_index("quantity")
    assert kernels.corrected["ExpandA C"] == 57840
    assert kernels.verdict["ExpandA AVX2 speed-up"] != "erratum"
