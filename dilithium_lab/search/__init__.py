"""Finding inputs that reach the rare paths of signing."""
