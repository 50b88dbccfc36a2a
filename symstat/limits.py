"""Every limit on input. Past one of them, symstat refuses with the code `limit`."""

MODEL_CHARACTERS = 20_000
NESTING = 60
DIGITS = 2_000
"""The most digits that an exact number may have, written or computed."""
TERMS = 20_000
"""The most terms that an expansion may produce."""
UNKNOWNS = 8
WORKER_SECONDS = 4.0
"""How long SymPy may search for one integral, sum, root or limit."""
