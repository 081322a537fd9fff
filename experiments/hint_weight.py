"""An experiment of your own: how close do signatures come to the limit on hints?

    python experiments/hint_weight.py OUT [SIGNATURES [SCHEDULER]]

`hints` gets the runner of `dilithium-lab run`: seeded inputs, every core or a cluster, resuming,
intervals that include the spread between keys, results.csv and the report.
"""

import sys

import numpy as np

import dilithium_lab as dl


def hints(signer, messages):
    """Whole numbers for each message. The study reports the mean of each."""
    signatures = signer.sign_many(messages, deterministic=True, threads=1)
    # The last byte of an ML-DSA signature is the number of hints in it.
    weight = np.array([signature[-1] for signature in signatures])
    return {"hints": weight, "hints_at_limit": weight == signer.scheme.omega}


def main(out, signatures="5e4", scheduler=None):
    study = {
        "title": "Hints in a signature",
        "schemes": ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"],
        "signatures": signatures,
        "seed": 1,
    }
    print(dl.run_study(study, out, measure=hints, client=scheduler))


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
