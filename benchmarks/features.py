"""What every feature costs, as Markdown tables. Run it on an idle machine.

    python benchmarks/features.py                    # everything, in a few minutes
    python benchmarks/features.py leakage kernels    # the rows whose names hold one of these words
    python benchmarks/features.py --manual           # the table of docs/benchmarks.md

The first table sets a feature over its floor: the work that it cannot avoid. The two take turns,
and each keeps its best. The second has every function and command at a small and a large size.

Work runs on one worker unless its name says otherwise, and each measurement has a new process. A
function is first called at its small size, so loading is left out, and its memory is how far the
peak then rises. A command's time and memory are those of its whole process, and the memory is
never below this script's own, of about 40 MB.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import dilithium_lab as dl

PRELOADED = ["dilithium_lab.simulation.counting", "pandas", "scipy.special"]
MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3  # in units of ru_maxrss
STUDY = 'schemes = ["{}"]\nstrategies = ["reference", "tail-reuse"]\nsignatures = {}\n'

# A name, its floor, and the size of both.
RATIOS = [
    ("variant: accept, on two workers", "variant: accept", 60_000),
    ("variant: accept", "simulate", 20_000),
    ("variant: redraw", "simulate", 20_000),
    ("variant: mask, less its own time", "simulate", 20_000),
    ("attempts: y, c and z", "simulate", 20_000),
    ("attempts: r0", "simulate", 20_000),
    ("attempts: y_hat", "simulate", 20_000),
    ("leakage_of", "verify_many", 30_000),
    ("kernels.inverse_ntt", "copying an array", 20_000),
    ("simulate: low-memory", "simulate", 3000),
    ("design", "simulate", 60_000),
    ("$ theory", "$ import numpy", 100),
    ("$ simulate", "$ import numpy", 100),
    ("$ plan: given costs", "$ import numpy", 100),
    ("simulate: 4,096 keys", "simulate", 100_000),
]
MANUAL = [
    *("sign", "sign_many", "verify_many", "simulate", "attempts: y, c and z", "variant: accept"),
    *("leakage", "leakage_of", "design", "run_study"),
]
# The words, and the small and the large value of {n}. Those of one size have None.
COMMANDS = {
    "$ import numpy": ("", 1, None),
    "$ acvp": ("acvp suite/sigGen/prompt.json --out answers.json --force", 1, None),
    "$ bench": ("bench operations --scheme {s} {b} --processes 1 -n {n}", 8, 1000),
    "$ check": ("check {s} --out new-suite --force --size {n}", 1, 200),
    "$ compare": ("compare {s} reference tail-reuse {b} --workers 1 -n {n}", 100, 10_000),
    "$ design": ("design {s}", 1, None),
    "$ find": ("find {s} --event longest {b} --workers 1 --budget {n}", 100, 50_000),
    "$ info": ("info", 1, None),
    "$ kat": ("kat Dilithium3 --out Dilithium3.rsp --force", 1, None),
    "$ keygen": ("keygen {s} --out new.pem --force", 1, None),
    "$ leakage": ("leakage {s} {b} --workers 1 -n {n}", 100, 50_000),
    "$ memory": ("memory {s} -n {n}", 100, 1000),
    "$ plan: given costs": ("plan {s} --miss 1e-9 --cost attempt=650000", 1, None),
    "$ plan: measured costs": ("plan {s} --miss 1e-9 {b}", 1, None),
    "$ reproduce": ("reproduce bos2022/budgets {b} --out report", 1, None),
    "$ run": ("run study-{n}.toml --out study-{n} {b} --workers 1", 100, 50_000),
    "$ sign": ("sign key.pem {n}.bin --out new.sig --force", 32, 10**8),
    "$ simulate": ("simulate {s} {b} --workers 1 -n {n}", 100, 100_000),
    "$ theory": ("theory {s}", 1, None),
    "$ trace": ("trace {s} --message 31", 1, None),
    "$ verify": ("verify key.pem {n}.sig {n}.bin", 32, 10**8),
}


def accept(a):
    s = a.scheme
    within = (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2 - s.beta)
    return within & (a["norm_ct0"] < s.gamma2) & (a["hint_weight"] <= s.omega)


def redraw(a):
    return np.ones((len(a), a.scheme.l), bool)


def mask(rng, shape, scheme):
    return rng.integers(1 - scheme.gamma1, scheme.gamma1 + 1, shape, np.int32)


def observe(a):
    product = a["z"] - a["y"]
    return product - 40, product + 40


class Functions:
    """`cases` maps a name to a function of the size, which prepares a call, and to two sizes."""

    def __init__(self, settings):
        self.scheme, self.backend = dl.scheme(settings.scheme), settings.backend
        self.key = self.scheme.keygen(bytes(self.scheme.seed_bytes), backend=self.backend)
        self.clock = time.process_time if settings.cpu else time.perf_counter
        self.own_time = 0.0  # of the user's function
        self.cases = self.signing() | self.simulating() | self.tools() | self.kernels()

    def signed(self, n):
        messages = [b"%d" % number for number in range(n)]
        return self.key.sign_many(messages, deterministic=True, threads=1), messages

    def run(self, function, *arguments, workers=1, **options):
        """For a function that takes a scheme and a number of signatures."""
        options |= {"backend": self.backend, "workers": workers, "progress": False}
        return lambda n: partial(function, self.scheme, *arguments, signatures=n, **options)

    def signing(self):
        key, public, scheme = self.key, self.key.public_key(), self.scheme
        signature = key.sign(b"0", deterministic=True)

        def each(call):
            return lambda n: lambda: deque((call() for _ in range(n)), 0), 1, 1000

        def from_pool(n):
            return partial(key.signer(experimental=True).precompute(20 * n + 200).sign, b"0")

        def through_a_file():
            dl.save_key(key, "saved.pem", overwrite=True)
            return dl.load_key("saved.pem")

        return {
            "scheme, schemes, backends": each(
                lambda: (dl.scheme(scheme.name), dl.schemes(), dl.backends())
            ),
            "keygen": each(partial(scheme.keygen, backend=self.backend)),
            "sign": each(partial(key.sign, b"0")),
            "sign: bytes of a message": (lambda n: partial(key.sign, bytes(n)), 32, 10**8),
            "sign: from a pool": (from_pool, 1, None),
            "verify": each(partial(public.verify, signature, b"0")),
            "sign_many": (lambda n: partial(self.signed, n), 100, 10_000),
            "verify_many": (
                lambda n: partial(public.verify_many, *self.signed(n), threads=1),
                100,
                10_000,
            ),
            "decode_signature, encode_signature": each(
                lambda: scheme.encode_signature(*scheme.decode_signature(signature))
            ),
            "save_key, load_key": (lambda n: through_a_file, 1, None),
        }

    def simulating(self):
        def attempts(*fields):
            bulk = partial(dl.attempts, self.scheme, fields=fields, backend=self.backend)
            return lambda n: lambda: deque(bulk(n), 0), 100, 10_000

        def timed_mask(*arguments):
            start = self.clock()
            y = mask(*arguments)
            self.own_time += self.clock() - start
            return y

        def variant(workers=1, **functions):
            rule = dl.Variant("own", **functions)
            return self.run(dl.simulate, strategy=rule, workers=workers), 100, 10_000

        def shown(n):
            result = self.run(dl.simulate)(n)()
            return lambda: (str(result), result.to_latex(), result.to_dict(), result.to_frame())

        def drawn(n):
            result = self.run(dl.simulate)(n)()
            return lambda: result.plot().savefig("figure.png")

        def study(n):
            def call():
                plan, out = (
                    {"schemes": [self.scheme.name], "signatures": n},
                    tempfile.mkdtemp(dir="."),
                )
                dl.run_study(plan, out, workers=1, backend=self.backend, progress=False)
                return dl.load_results(out)

            return call

        return {
            "simulate": (self.run(dl.simulate), 100, 100_000),
            "simulate: 4,096 keys": (self.run(dl.simulate, keys=4096), 100, None),
            "simulate: low-memory": (self.run(dl.simulate, strategy="low-memory"), 10, 1000),
            "a result: as text, LaTeX, JSON and a frame": (shown, 100, 30_000),
            "a result: as a figure": (drawn, 100, None),
            "attempts: y, c and z": attempts("y", "c", "z"),
            "attempts: r0": attempts("r0"),
            "attempts: y_hat": attempts("y_hat"),
            "variant: accept": variant(accept=accept),
            "variant: accept, on two workers": variant(2, accept=accept),
            "variant: redraw": variant(redraw=redraw),
            "variant: mask, less its own time": variant(mask=timed_mask),
            "variant: coins": variant(accept=lambda a: accept(a) & (a["coins"] < 0.9)),
            "compare": (self.run(dl.compare, ["reference", "tail-reuse"]), 100, 10_000),
            "leakage": (self.run(dl.leakage), 100, 30_000),
            "leakage: a variant": (
                self.run(dl.leakage, strategy=dl.Variant("own", mask=mask)),
                100,
                10_000,
            ),
            "leakage: a statistic": (
                self.run(dl.leakage, statistic=lambda y: y[:, 0, :4] & 1),
                100,
                10_000,
            ),
            "leakage_of": (
                lambda n: partial(dl.leakage_of, self.key, self.signed(n)[0], progress=False),
                100,
                30_000,
            ),
            "leakage_tradeoff": (self.run(dl.leakage_tradeoff, timed=False), 100, 2000),
            "recover": (self.run(dl.recover, strategy="p=0"), 100, 30_000),
            "recover: observe": (self.run(dl.recover, secret="s1", observe=observe), 20, 500),
            "run_study": (study, 100, 100_000),
        }

    def tools(self):
        scheme, key, public, theory = self.scheme, self.key, self.key.public_key(), dl.theory

        def once(function, *arguments, **options):
            return lambda n: partial(function, *arguments, **options), 1, None

        def verify(raw, message, signature, context):
            try:
                scheme.public_key(raw).verify(signature, message, context)
            except (dl.InvalidSignature, ValueError):
                return False
            return True

        def traced():
            dl.save_trace(trace := key.trace(b"0"), "trace.npz", overwrite=True)
            return dl.diff_trace(trace, "trace.npz")

        def design(n):
            few = {"k": scheme.k, "l": scheme.l, "eta": scheme.eta, "d": scheme.d}
            return partial(dl.design, scheme, vary=few if n == 1 else None, progress=False)

        def find(n):
            how = {"backend": self.backend, "workers": 1, "progress": False}
            return partial(dl.find, scheme, "longest,boundaries", budget=n, **how)

        def sizes():
            theory.key_bytes(scheme), theory.pool_bytes(scheme), theory.memory_budget(scheme)
            return theory.cache_bytes(scheme, "tail-reuse")

        wrong = bytes(1) + key.sign(b"0")[1:]
        return {
            "theory.loop": once(lambda: theory.loop(scheme, "tail-reuse-z-first", key).to_dict()),
            "theory.leakage": once(lambda: theory.leakage(scheme, "p=0.5").to_dict()),
            "theory.security": once(theory.security, scheme),
            "theory.min_entropy": once(theory.min_entropy, scheme),
            "theory.tail_probability": once(theory.tail_probability, scheme),
            "theory.key_bytes, pool_bytes, cache_bytes, memory_budget": once(sizes),
            "design": (design, 1, 1_224_720),
            "find": (find, 100, 50_000),
            "plan": once(dl.plan, scheme, 1e-9, costs={"attempt": 650_000}),
            "check": (
                lambda n: partial(dl.check, scheme, verify=verify, size=n, progress=False),
                1,
                200,
            ),
            "trace, save_trace, diff_trace": once(traced),
            "diagnose": once(dl.diagnose, public, wrong, b"1"),
            "memory_map": once(dl.memory_map, scheme),
            "footprint": (lambda n: partial(dl.footprint, scheme, signatures=n), 100, 1000),
            "reproduce": once(dl.reproduce, "bos2022/tail", backend=self.backend, progress=False),
        }

    def kernels(self):
        scheme, rng = self.scheme, np.random.default_rng(0)

        def below(top, columns=256, dtype=np.int32):
            return lambda n: rng.integers(0, top, (n, columns), dtype)

        def kernel(name, arguments, large):
            def prepare(n):
                given = [each(n) if callable(each) else each for each in arguments]
                return partial(getattr(dl.kernels, name), *given, backend=self.backend)

            return prepare, 1, large

        a, bits, octets = below(scheme.q), below(2), partial(below, 256, dtype=np.uint8)
        c = dl.kernels.sample_in_ball(scheme, bytes(scheme.c_tilde_bytes))
        by_polynomial = {
            "ntt": [a],
            "inverse_ntt": [a],
            "pointwise": [a, a],
            "dot": [lambda n: a(n)[:, None]] * 2,
            "multiply": [c, below(3)],
            "reduce_montgomery": [below(2**40, dtype=np.int64)],
            "reduce_tailored": [below(2**40, dtype=np.int64)],
            "power2round": [a],
            "decompose": [scheme, a],
            "make_hint": [scheme, bits, a],
            "use_hint": [scheme, bits, a],
            "exceeds": [a, 2**19],
            "pack": [below(2**10), 10],
            "unpack": [octets(320), 10],
            "keccak": [below(2**63, 25, np.uint64)],
            "sample_in_ball": [scheme, octets(scheme.c_tilde_bytes)],
        }
        by_vector = {
            "expand_a": [scheme, octets(32)],
            "expand_s": [scheme, octets(scheme.rho_prime_bytes)],
            "expand_mask": [scheme, octets(scheme.mu_bytes)],
        }
        single = {"sample_uniform": [rng.bytes(840)], "sample_eta": [scheme, rng.bytes(544)]}
        return {"copying an array": (lambda n: a(n).copy, 1, 20_000)} | {
            f"kernels.{name}": kernel(name, arguments, large)
            for group, large in ((by_polynomial, 20_000), (by_vector, 1000), (single, None))
            for name, arguments in group.items()
        }

    def write_inputs(self):
        """The files that the commands read."""
        dl.save_key(self.key, "key.pem")
        for n in COMMANDS["$ sign"][1:]:
            Path(f"{n}.bin").write_bytes(bytes(n))
            Path(f"{n}.sig").write_bytes(self.key.sign(bytes(n)))
        for n in COMMANDS["$ run"][1:]:
            Path(f"study-{n}.toml").write_text(STUDY.format(self.scheme.name, n), encoding="utf-8")
        dl.find(self.scheme, "boundaries", progress=False).write_acvp("suite/sigGen")

    def sizes(self):
        return {name: tuple(sizes) for name, (_, *sizes) in self.cases.items()}

    def cost(self, name, n):
        """Seconds, and the megabytes by which the peak rises. A short call is repeated."""
        prepare, small, _ = self.cases[name]
        prepare(n if "two workers" in name else small)()  # or no worker might start
        call, before, times = prepare(n), peak(), []
        while sum(times) < 0.1 and len(times) < 20:
            self.own_time, start = 0.0, self.clock()
            call()
            times.append(self.clock() - start - self.own_time)
        return min(times), peak() - before


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE


def _call(settings, method, *arguments):
    return getattr(Functions(settings), method)(*arguments)


def in_new_process(settings, method, *arguments):
    """This process stays small, since a command's peak memory starts from that of its parent."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_call, settings, method, *arguments).result()


def cost(settings, name, n):
    """Seconds and megabytes."""
    if name not in COMMANDS:
        return in_new_process(settings, "cost", name, n)
    words = COMMANDS[name][0].format(s=settings.scheme, b=f"--backend {settings.backend}", n=n)
    words = ["-m", "dilithium_lab", *words.split()] if words else ["-c", "import numpy"]
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *words], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime if settings.cpu else time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise ChildProcessError(errors.read())
    return seconds, usage.ru_maxrss / MEGABYTE


def duration(seconds):
    unit, length = next(u for u in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= u[1])
    return f"{float(f'{seconds / (length or 1e-6):.2g}'):g} {unit}"


def ratio_cells(settings, name, floor, n):
    turns = [[cost(settings, each, n)[0] for each in (name, floor)] for _ in range(settings.turns)]
    own, least = np.min(turns, axis=0)
    return [floor, f"{n:,}", duration(own), duration(least), f"{own / least:.2f}"]


def size_cells(settings, name, *sizes):
    cells = []
    for n in sizes:
        seconds, megabytes = cost(settings, name, n) if n else (0, 0)
        cells += [f"{n:,}", duration(seconds), f"{megabytes:.0f}"] if n else ["", "", ""]
    return cells


def print_table(settings, header, rows, cells):
    """Prints each row as it is measured, and returns the number that failed."""
    failed = 0
    rows = [row for row in rows if any(word in row[0] for word in settings.words or [""])]
    if rows:
        print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for name, *arguments in rows:
        try:
            found = cells(settings, name, *arguments)
        except Exception as error:  # such as a missing cross-compiler: the other rows still count
            found, failed = [f"failed: {' '.join(str(error).split())[-200:]}"], failed + 1
        print(f"| {name} | {' | '.join(found)} |", flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="only rows with one of these in their name")
    parser.add_argument("--scheme", default="ML-DSA-65", choices=dl.schemes(), metavar="SCHEME")
    parser.add_argument("--backend", default=dl.backends()[0], choices=dl.backends())
    parser.add_argument("--only", choices=["ratios", "sizes"], help="one of the two tables")
    parser.add_argument("--manual", action="store_true", help="the few rows of the manual")
    parser.add_argument("--turns", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    settings = parser.parse_args()
    from dilithium_lab.timing.machine import cpu_name

    clock = "CPU time, without that of worker processes" if settings.cpu else "wall time"
    print(f"{settings.scheme} on {settings.backend}, {cpu_name()}; {clock}. $ marks a command.")
    multiprocessing.set_forkserver_preload(PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        in_new_process(settings, "write_inputs")
        sizes = in_new_process(settings, "sizes") | {n: c[1:] for n, c in COMMANDS.items()}
        failed = 0
        if settings.manual:
            rows = [(name, sizes[name][1] or sizes[name][0]) for name in MANUAL]
            failed += print_table(settings, ["Feature", "Size", "Time", "MB"], rows, size_cells)
        if settings.only != "sizes" and not settings.manual:
            header = ["Feature", "Floor", "Size", "Time", "Floor's time", "Ratio"]
            failed += print_table(settings, header, RATIOS, ratio_cells)
        if settings.only != "ratios" and not settings.manual:
            rows = [(name, *both) for name, both in sizes.items()]
            header = ["Feature", "Small", "Time", "MB", "Large", "Time", "MB"]
            failed += print_table(settings, header, rows, size_cells)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
