"""Table 2: the mean cost of a signature, with the key's expansion included."""

from dilithium_lab import theory
from dilithium_lab.experiments.claims.findings import Observations
from dilithium_lab.experiments.emulation import emulation_method, signing_costs
from dilithium_lab.experiments.lab import ROUND3, Lab
from dilithium_lab.experiments.times import Times, operation
from dilithium_lab.microcontroller.results import Footprint
from dilithium_lab.results.statistics import saving
from dilithium_lab.timing.profiles import stage_times
from dilithium_lab.timing.tasks import Operation

VERSIONS = {"baseline": "reference", "updated": "tail-reuse"}
# The AVX2 code that the paper changes leaves a check after the first polynomial that fails.
ON_AVX2 = {version: f"{preset},early_exit=polynomial" for version, preset in VERSIONS.items()}
X86_REASON = (
    "Reuse saves mask sampling and forward transforms, and their share of a signature depends "
    "on the CPU and on the kernels."
)
_DEFAULTS = {"default": "fastest", "default, updated": "fastest,nonce=tail,order=r0"}
_ON_BOARDS = VERSIONS | {"updated": "tail-reuse,cache=sum"}
# The paper's Cortex-M3 has too little RAM for Dilithium5.
_BOARDS = {"Cortex-M4": ROUND3, "Cortex-M3": ROUND3[:2]}
_BOARD_REASON = "Keccak and the transforms have other shares in our code than in the paper's."
_NO_GAIN = (
    "In our default vector signer, tail reuse {gain} {low} to {high}%. That signer runs attempts "
    "side by side in Keccak's lanes, which reuse rules out: a mask depends on the verdict before."
)


def table2(lab: Lab) -> Observations:
    """Timed on AVX2, and emulated on the two boards."""
    signers = ON_AVX2 | _DEFAULTS
    cells = {
        (scheme, f"AVX2 {version}"): operation(lab, "sign", scheme, signers[version], "avx2")
        for scheme in ROUND3
        for version in signers
    }
    times = Times(lab, cells, *lab.size(quick=(1_200, 50), paper=(100_000, 100)), steady=True)
    findings, caches, default = [], [], []
    for scheme in ROUND3:
        computed = note = ""
        if not lab.lacking("avx2"):
            without, reusing = (times.rounds[scheme, f"AVX2 {name}"] for name in _DEFAULTS)
            saved, computed = saving(reusing, without), _where_reuse_saves(lab, scheme)
            gain = "saves only" if saved["low"] > 0 else "gains nothing: it saves"
            note = _NO_GAIN.format(gain=gain, **saved)
            default.append({"scheme": scheme, "without reuse (µs)": without.value, **saved})
        findings += [
            times.finding(scheme, "AVX2 baseline", X86_REASON),
            times.finding(scheme, "AVX2 updated", X86_REASON, computed=computed, note=note),
        ]
        caches.append(
            {"scheme": scheme}
            | {"on AVX2 (KiB)": theory.cache_bytes(scheme, ON_AVX2["updated"]) // 1024}
            | {"on the boards (KiB)": theory.cache_bytes(scheme, _ON_BOARDS["updated"]) // 1024}
        )
    footprints: list[Footprint] = []
    for board, schemes in _BOARDS.items():
        signers = {f"{board} {version}": strategy for version, strategy in _ON_BOARDS.items()}
        costs, more = signing_costs(lab, schemes, signers, board, _BOARD_REASON)
        findings, footprints = findings + costs, footprints + more
    return Observations(
        findings,
        {
            "The cache that reuse needs": caches,
            "Tail reuse in our default signer, on AVX2": default,
        },
        "Both versions run one attempt at a time, and expand the key for every signature. As in "
        "the paper, AVX2 caches every product and the boards cache the tail's sum. On AVX2 both "
        "leave a check after the first polynomial that fails, and each time is the mean of "
        f"{times.samples:,} signatures, regressed to the exact mean number of attempts. A speed-up "
        "is old / new - 1. The paper's boards run assembly, so our Cortex-M4 runs the tuned "
        f"kernels; for the Cortex-M3 we have only portable C. {emulation_method(footprints)}",
    )


def _where_reuse_saves(lab: Lab, scheme: str) -> str:
    tasks = (Operation("sign", scheme, strategy, "avx2") for strategy in ON_AVX2.values())
    before, after = (stage_times(task, 400, lab.seed) for task in tasks)
    total = sum(before.values())
    shares = [
        f"{name} goes from {before[stage] / total:.0%} to {after[stage] / total:.0%}"
        for name, stage in (("drawing masks", "mask"), ("the commitment", "commit"))
    ]
    return f"As shares of the baseline's time in 400 signatures, {shares[0]}, and {shares[1]}."
