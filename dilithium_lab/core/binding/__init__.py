"""The way into C: the extensions, their limits and errors, arrays and back ends."""
