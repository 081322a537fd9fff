"""How to sign: strategies, variants and scenarios, and their form in C."""
