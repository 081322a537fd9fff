"""Variants that leak, and small sets on which they do so soon."""

import dilithium_lab as dl

SMALL = "ML-DSA-44(k=1,l=1,eta=1,tau=39,gamma1=2^13,gamma2=16368,d=10)"


def _later_checks(a):
    return (a["norm_ct0"] < a.scheme.gamma2) & (a["hint_weight"] <= a.scheme.omega)


def loose_r0(a):
    s = a.scheme
    return (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2) & _later_checks(a)


def no_z_check(a):
    return (a["norm_u"] < a.scheme.gamma2 - a.scheme.beta) & _later_checks(a)


def off_by_one(a):
    s = a.scheme
    return (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] <= s.gamma2 - s.beta) & _later_checks(a)


LOOSE, NO_Z, OFF_BY_ONE = (
    dl.Variant(accept.__name__, accept=accept) for accept in (loose_r0, no_z_check, off_by_one)
)
