"""An ACVP program: program.py [FAULT]. FAULT is one of faults.py, or a way to misbehave."""

import json
import os
import signal
import sys
import time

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
    prompt, groups = json.load(sys.stdin), []
    edits = [FAULTS[fault][2:4]] if fault in FAULTS else []
    mldsa = implementation(prompt["testGroups"][0]["parameterSet"], *edits)
    for group in prompt["testGroups"]:
        for test in group["tests"]:
            if test.get("seed") == "FF" * 32 and fault == "dies":
                os.kill(os.getpid(), signal.SIGKILL)
            if test.get("seed") == "FF" * 32 and fault == "hangs":
                time.sleep(600)
        tests = [{"tcId": t["tcId"], **answer(prompt["mode"], mldsa, t)} for t in group["tests"]]
        groups.append({"tgId": group["tgId"], "tests": tests})
    if fault == "tires" and len(groups) > 1:
        sys.exit("out of memory")
    json.dump({"vsId": prompt["vsId"], "testGroups": groups}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
