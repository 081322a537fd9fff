"""An ACVP program: program.py [FAULT]. FAULT is one of faults.py, or a way to misbehave.

Like a real client, it takes only the groups that are within ACVP's domains.
"""

import itertools
import json
import os
import signal
import sys

from check.faults import FAULTS, implementation


def answer(mode, mldsa, test):
    given = {name: bytes.fromhex(value) for name, value in test.items() if name != "tcId"}
    if mode == "keyGen":
        return dict(
            zip(("pk", "sk"), (key.hex() for key in mldsa.keygen(given["seed"])), strict=True)
        )
    if mode == "sigGen":
        arguments = given["sk"], given["message"], given["context"], given.get("rnd", bytes(32))
        return {"signature": mldsa.sign(*arguments).hex()}
    arguments = (given[name] for name in ("pk", "message", "signature", "context"))
    return {"testPassed": mldsa.verify(*arguments)}


def main(fault=""):
    (version, prompt), groups = json.load(sys.stdin), []
    edits = [FAULTS[fault][2:4]] if fault in FAULTS else []
    mldsa = implementation(prompt["testGroups"][0]["parameterSet"], *edits)
    calls = itertools.count(1)
    for group in prompt["testGroups"]:
        if group.get("outsideAcvp"):
            continue
        for test, call in zip(group["tests"], calls, strict=False):
            if test.get("seed") == "FF" * 32 and fault == "dies":
                os.kill(os.getpid(), signal.SIGKILL)
            if call == 5 and fault == "tires":
                sys.exit("out of memory")
        tests = [{"tcId": t["tcId"], **answer(prompt["mode"], mldsa, t)} for t in group["tests"]]
        groups.append({"tgId": group["tgId"], "tests": tests})
    json.dump([version, {"vsId": prompt["vsId"], "testGroups": groups}], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
