import pytest

import dilithium_lab as dl
from dilithium_lab.studies.study import read_study

CLEAN = """\
schemes = ["ML-DSA-44"]
strategies = ["reference", "tail-reuse,cache=sum"]
signatures = 1000000
seed = 1
[parameters]
gamma1 = [131072, 262144]
"""
SMALLEST = 'schemes = ["ML-DSA-44"]\nsignatures = 10\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "study.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_study(path)

    return read


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace("ML-DSA-44", "ml_dsa 44"),
        CLEAN.replace('["ML-DSA-44"]', '"ML-DSA-44"'),
        CLEAN.replace('["ML-DSA-44"]', '["ML-DSA-44", "mldsa44"]'),
        *(CLEAN.replace("1000000", n) for n in ("1e6", "1_000_000", '"10^6"', '"1,000,000"')),
        CLEAN.replace("262144", '"2**18"'),
        CLEAN.replace('"tail-reuse,cache=sum"', '{ Nonce = "tail", order = "R0", cache = "sum" }'),
    ],
)
def test_a_file_as_people_save_it_is_the_same_study(read, typed):
    study = read(typed)
    assert study == read(CLEAN)
    assert study.settings["signatures"] == 10**6
    assert [cell.workload.scheme.gamma1 for cell in study.cells] == [2**17, 2**18] * 2


def test_options_apply_to_every_strategy(read):
    study = read(SMALLEST + 'strategies = ["pspm", "tail-reuse"]\n[options]\np = [0, 0.5]')
    assert [cell.workload.strategy for cell in study.cells] == [
        dl.Strategy.preset(name).replace(mask=dl.ThinnedEdge(p))
        for name in ("pspm", "tail-reuse")
        for p in (0, 0.5)
    ]
    assert study.cells[1].labels["p"] == 0.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "schemes is missing"),
        ('schemes = ["ML-DSA-44"]', "signatures is missing"),
        (SMALLEST + 'stratgies = ["pspm"]', "unknown key 'stratgies'.*mean 'strategies'"),
        (SMALLEST + 'strategies = ["tail-resue"]', "strategies: .*mean 'tail-reuse'"),
        (SMALLEST.replace("44", "45"), "schemes: unknown scheme 'ML-DSA-45' .did you mean"),
        (SMALLEST + "strategies = []", "strategies: the list is empty"),
        (SMALLEST + "strategies = [5]", "strategies: strategy must be a name"),
        (SMALLEST + "Signatures = 5", "signatures is given twice"),
        (SMALLEST.replace("10", "0"), "signatures must be from 1"),
        (SMALLEST.replace("10", "2.5"), "signatures must be a whole number"),
        (SMALLEST.replace("10", "inf"), "signatures must be a whole number"),
        (SMALLEST.replace("10", "true"), "signatures must be a whole number"),
        (SMALLEST.replace("10", '"many"'), "signatures: expected a whole number"),
        (SMALLEST.replace("10", "1,000"), "line 2.*signatures = 1,000"),
        (SMALLEST.replace('"', "”"), "straight quotes"),
        (SMALLEST + 'bias = "no"', "bias must be true or false"),
        (SMALLEST + "parameters = 5", "parameters: expected a table"),
        (SMALLEST + "[parameters]\ngama1 = [5]", "parameters: .*mean 'gamma1'"),
        (SMALLEST + "[parameters]\nk = [4, 99]", "parameters, for ML-DSA-44: k must be"),
        (SMALLEST + "[parameters]\nk = 4\nseed = 1", "seed belongs at the top"),
        (SMALLEST + '[options]\nnonce = ["tial"]', "options.nonce: .*mean 'tail'"),
        (SMALLEST + "[options]\np = [2]", "options.p: p must be from 0 to 1"),
        (SMALLEST + '[options]\np = ["0,5"]', "options.p: .*'0,5'"),
        (SMALLEST + "[options]\np = 1\nsigma = 2", "p and sigma are different masks"),
        (
            'schemes = "Dilithium1-R2"\nsignatures = 1\nstrategies = "low-memory"',
            "strategies, for Dilithium1-R2",
        ),
        (
            SMALLEST + "[parameters]\n" + "".join(f"{n} = {[*range(99)]}\n" for n in "kld"),
            "970,299 cells .*the limit is 1,000",
        ),
        (SMALLEST.encode("utf-16"), "UTF-16.*save it as UTF-8"),
        (SMALLEST + "#" * 200_000, "limit of 128 KiB"),
        ("a = " + "[" * 50_000, "nested too deeply"),
        ("a." * 50_000 + "a = 1", "nested keys"),
        (f"[{'a.' * 1900}a]\n" + "".join(f"k{n}{'.b' * 1900} = 1\n" for n in range(30)), "nested"),
        ("[" + "'=,'." * 9 + "a]", "nested keys"),
        ('title = """a"""" # it\'s\n[' + '"#" . ' * 9 + "a]", "nested keys"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_named(read, content, message):
    with pytest.raises(ValueError, match=f"(?s)study.toml: .*{message}"):
        read(content)


def test_an_endless_list_is_refused_unread():
    with pytest.raises(ValueError, match=r"parameters\.k: .* limit of 1,000 cells"):
        read_study({"schemes": "ML-DSA-44", "signatures": 1, "parameters": {"k": range(10**15)}})


def test_a_title_from_an_undecodable_name_can_be_written():
    study = read_study({"schemes": "ML-DSA-44", "signatures": 1, "title": "gr\udcf6sse"})
    assert study.settings["title"] == "gr\ufffdsse"


def test_dots_in_text_comments_and_numbers_are_no_nesting(read):
    dots, sigmas = "." * 3000, [n + 0.5 for n in range(20, 40)]
    study = read(f'title = "{dots}" # {dots}\n{SMALLEST}[options]\nsigma = {sigmas}')
    assert (study.settings["title"], len(study.cells)) == (dots, 20)


def test_the_ready_studies_are_valid(repository):
    studies = [read_study(path) for path in (repository / "experiments").glob("*.toml")]
    assert len(studies) >= 5
    assert all(study.cells for study in studies)
