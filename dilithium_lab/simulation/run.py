"""The options that every function for signing in bulk takes, and the driver that obeys them."""

import dataclasses
import functools
import hashlib
import inspect
import os
import textwrap
import typing
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ParamSpec, TypedDict, TypeVar

from dilithium_lab import _progress
from dilithium_lab._checks import whole_number
from dilithium_lab._partial import keeping
from dilithium_lab._paths import user_path
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import FASTEST, MASKS
from dilithium_lab.core.choices.variant import Rule, Variant, as_rule
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey, private_key_of
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.simulation.chunks import Driver
from dilithium_lab.simulation.cluster import connected
from dilithium_lab.simulation.executors import local
from dilithium_lab.simulation.own import Own
from dilithium_lab.simulation.tallies import Job, Tally
from dilithium_lab.simulation.workload import DEFAULT_KEYS, MAX_KEYS, MAX_SEED, Workload

P = ParamSpec("P")
R = TypeVar("R")


class RunOptions(TypedDict, total=False):
    """`seed`, which is below 2^64, fixes the result, whatever the `backend` and wherever the work
    is done: on `workers` cores (default: all), or on the cluster of `client`, a Dask client or the
    address of a scheduler. With a folder as `checkpoint`, which several runs may share, finished
    work is kept there and not done again. `progress` shows a bar. Ctrl-C raises a
    KeyboardInterrupt whose `partial` is the result so far, or None. So has a `VariantError`.
    """

    seed: int
    workers: int | None
    backend: str | None
    client: Any
    checkpoint: str | os.PathLike[str] | None
    progress: bool


class Options(RunOptions, total=False):
    """So many throwaway `keys` take turns. `key` and `messages` replace the throwaway ones. On your
    own key, whatever is not standard needs `experimental`, and a variant signs with new randomness
    in each run.
    """

    keys: int
    key: PrivateKey | None
    messages: Iterable[bytes] | None
    experimental: bool


@dataclass(frozen=True, kw_only=True)
class Run:
    """The `Options`, with their defaults."""

    seed: int = 0
    keys: int = DEFAULT_KEYS
    key: PrivateKey | None = None
    messages: Iterable[bytes] | None = None
    experimental: bool = False
    workers: int | None = None
    backend: str | None = None
    client: Any = None
    checkpoint: str | os.PathLike[str] | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if isinstance(self.messages, Iterator):  # several workloads may read them
            object.__setattr__(self, "messages", list(self.messages))

    def workload(
        self, scheme: Scheme | str, strategy: Rule | str | None = None, scenario: int = 2
    ) -> Workload:
        """What is to be signed. Raises ValueError if these options cannot serve it."""
        chosen, rule, key = schemes.scheme(scheme), as_rule(strategy), self.key
        variant, standard = (rule, FASTEST) if isinstance(rule, Variant) else (None, rule)
        resolve(standard, chosen)
        if variant and scenario != 2:
            raise ValueError("a variant is counted only in scenario 2, as it has no model")
        if key is not None:
            private_key_of(chosen, key).signer(rule, self.experimental)
        if key is not None and self.client is not None:
            raise ValueError("a private key is never sent to a cluster; leave out client, or key")
        if (hedged := bool(key and variant)) and self.checkpoint is not None:
            raise ValueError(
                "a variant signs anew each time on your own key, so it has no checkpoint"
            )
        code = None
        if standard.mask and type(standard.mask) not in MASKS.values():
            code = hashlib.sha256(repr(standard.mask.weights(chosen.beta)).encode()).hexdigest()
        work = Workload(
            chosen,
            standard,
            whole_number(self.seed, "seed", 0, MAX_SEED),
            1 if key else whole_number(self.keys, "keys", 1, MAX_KEYS),
            None if self.backend is None else choose_backend(self.backend),
            scenarios.checked(scenario, standard),
            variant,
            Own(key, self.messages, hedged) if key or self.messages is not None else None,
            code,
        )
        if self.checkpoint is not None and work.user_code:
            work.user_code.fix()
        return work

    @contextmanager
    def started(self, total: int | None, label: str) -> Iterator[Driver]:
        """A driver for any number of jobs, under one progress bar for `total` signatures."""
        folder = None if self.checkpoint is None else user_path(self.checkpoint)
        if self.client is not None and self.workers is not None:
            raise ValueError("workers counts local cores, so it cannot be used with a cluster")
        with (
            local(self.workers) if self.client is None else connected(self.client) as runner,
            _progress.progress(total, label, show=self.progress) as advance,
        ):
            yield Driver(runner, folder, advance)

    def result(
        self,
        work: Workload,
        signatures: int,
        job: Callable[[Workload], Job],
        result: Callable[[Workload, Tally], R],
    ) -> R:
        """The result of one job's tally."""
        with (
            keeping(lambda tally: tally and result(work, tally)),
            self.started(signatures, f"{work.scheme.name} {work.rule.name}") as driver,
        ):
            tally = driver.tally(job(work), signatures)
        return result(work, tally)


def with_options(function: Callable[P, R]) -> Callable[P, R]:
    """Spells out a function's `**options: Unpack[...]`, in its signature and in its help."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    (kind,) = typing.get_args(options.annotation)
    shared = [
        inspect.Parameter(f.name, options.KEYWORD_ONLY, default=f.default, annotation=f.type)
        for f in dataclasses.fields(Run)
        if f.name in kind.__annotations__
    ]
    signature = signature.replace(parameters=[*own, *shared])

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        if unknown := keywords.keys() - signature.parameters.keys():
            name = function.__name__
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        return function(*arguments, **keywords)

    described = [function, *dict.fromkeys([kind, RunOptions])]
    help_ = "\n\n".join(inspect.cleandoc(each.__doc__ or "") for each in described)
    checked.__doc__ = textwrap.indent(help_, "    ").lstrip()
    vars(checked)["__signature__"] = signature
    return checked
