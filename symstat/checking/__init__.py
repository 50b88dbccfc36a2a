"""A verdict for each step of a hand derivation: correct by proof, wrong by counterexample, or else undecided."""
