"""Cheap stand-ins for what makes a reproduction slow. `.ci/install` runs a whole one without."""

import dataclasses

import pytest

import dilithium_lab as dl
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.microcontroller import measuring
from dilithium_lab.results import style
from dilithium_lab.timing import worker


@pytest.fixture
def small(monkeypatch):
    """A tenth of the quick scale's signatures."""
    simulate = Lab.simulate
    monkeypatch.setattr(Lab, "simulate", lambda lab, s, n, *rest: simulate(lab, s, n // 10, *rest))


@pytest.fixture
def in_process(monkeypatch):
    """Timings start no fresh processes."""
    monkeypatch.setattr("dilithium_lab.timing.contest._in_fresh_process", worker.rounds)


@pytest.fixture
def drawn(monkeypatch):
    """The names of the figures that were drawn. They are not rendered."""
    names = set()
    monkeypatch.setattr(style, "save", lambda figure, stem: names.add(stem.name) or b"")
    return names


@pytest.fixture
def one_emulation(monkeypatch):
    """Every case has the footprint of one, for tests that no number is left without a value."""

    def footprints(cases, **_):
        one = dl.footprint("Dilithium2", "reference", kernels="portable", seed=1)
        return [dataclasses.replace(one, scheme=scheme) for scheme, _ in cases]

    monkeypatch.setattr(measuring, "footprints", footprints)
