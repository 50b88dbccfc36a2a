"""One notation for models, targets, statistics and hand derivations: text to tokens to a tree to SymPy."""
