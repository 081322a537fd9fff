"""Ravi et al.'s scenarios: what is computed before the message arrives.

1: nothing, so each signature expands the key. 2: the expanded key. 3: also a pool of attempts.
"""

from dilithium_lab._checks import whole_number
from dilithium_lab.core.choices.strategies import Strategy


def why_no_pool(strategy: Strategy) -> str | None:
    """The reason that a strategy cannot sign in scenario 3, if there is one."""
    if strategy.nonce != "fresh":
        return "nonce reuse has no offline pool: what an attempt keeps depends on the message"
    if strategy.memory != "full":
        return "a streaming signer has no offline pool, which would need the expanded key"
    return None


def checked(scenario: int, strategy: Strategy | None = None) -> int:
    """The scenario's number, if the strategy can sign in it."""
    number = whole_number(scenario, "scenario", 1, 3)
    if number == 3 and strategy and (reason := why_no_pool(strategy)):
        raise ValueError(reason)
    return number
