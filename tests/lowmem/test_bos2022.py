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
def test_the_emulated_tables_keep_the_limits_on_ram_and_judge_the_assembly():
    claims = dl.reproduce(["bos2022/table2", "bos2022/table3"]).claims
    assert not {"failed", "not-run"} & set(claims["verdict"])
    assert set(claims["verdict"][claims["quantity"].str.startswith("RAM of")]) == {"reproduced"}
    assembly = claims[claims["quantity"].str.fullmatch("(pqm4|Abdulrahman) . kcc")]
    assert len(assembly) == 18
    assert assembly["measured"].notna().all()
    assert claims["measured"][claims["verdict"] == "external"].isna().all()
