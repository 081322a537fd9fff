"""Whether a shortcut skews the signatures, and what it saves."""
