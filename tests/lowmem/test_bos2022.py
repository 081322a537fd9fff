"""The verdicts on Bos, Renes and Sprenkels."""

import pytest

import dilithium_lab as dl


def test_the_paper_s_exact_numbers_hold_but_for_two_errata():
    artifacts = ["table1", "fig1", "fig2", "fig3", "budgets", "tail"]
    claims = dl.reproduce([f"bos2022/{name}" for name in artifacts]).claims
    assert set(claims["verdict"]) == {"reproduced", "erratum"}
    assert set(claims.loc[claims["verdict"] == "erratum", "quantity"]) == {
        "saved by streaming t",
        "over twice the mean",
    }


@pytest.mark.slow
@pytest.mark.usefixtures("arm_tools")
def test_the_emulated_tables_differ_only_where_we_take_less_ram():
    claims = dl.reproduce(["bos2022/table2", "bos2022/table3"], seed=0).claims
    assert not {"failed", "not-run"} & set(claims["verdict"])
    differing = claims[(claims["verdict"] == "differs") & (claims["unit"] != "kcycles")]
    assert set(differing["quantity"]) == {"This work K KiB", "RAM of signing"}
    assert differing[differing["quantity"] == "RAM of signing"]["scheme"].tolist() == ["Dilithium5"]
