"""Inputs for fuzzing, and the rule that they must meet: a result or a `SymstatError`, in good time.

For a long run: python tests/product/fuzzing.py SECONDS [FIRST_SEED]
"""

import faulthandler
import json
import random
import re
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

import symstat

CASES = Path(__file__).parents[1] / "cases"
TOKEN = re.compile(r"\\?[A-Za-z]+|\d+\.?\d*|\s+|.", re.DOTALL)
SPARE = TOKEN.findall(
    r"0 1 2 0.5 1e3 - + * / ^ ! ( ) [ ] { } | , ; = < > ≈ ± ... _ ' inf e pi x "
    r"n theta X Xbar exp log sqrt abs Gamma sum int E P Var \frac \hat $ \\ & √ ² θ̂"
)
SLOW_SECONDS = 35


def cases(name):
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


DERIVE, CHECK, PROPERTIES = cases("derive"), cases("check"), cases("properties")


def formula(rng, letters, depth=3):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([*letters, *letters, "0", "1", "2", "1/2", "pi"])
    shape = rng.choice(
        [
            "({}+{})",
            "({}-{})",
            "{}*{}",
            "{}/({})",
            "({})^({})",
            "exp({})",
            "log({})",
            "sqrt({})",
            "abs({})",
            "Gamma({})",
            "sin({})",
            "({})!",
        ]
    )
    return shape.format(formula(rng, letters, depth - 1), formula(rng, letters, depth - 1))


def mutated(rng, text, letters):
    """Most changes swap like for like, so that the text still parses and reaches the mathematics."""
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        operands = [i for i, token in enumerate(tokens) if token in letters or token[:1].isdigit()]
        at, choice = rng.randrange(len(tokens)), rng.random()
        if choice < 0.6 and operands:
            tokens[rng.choice(operands)] = f"({formula(rng, letters, rng.randrange(3))})"
        elif choice < 0.9:
            tokens[at : at + rng.randrange(2)] = [rng.choice(SPARE)]
        else:
            tokens[at] = rng.choice(["", tokens[at] * 2, chr(rng.randrange(1, 0x2300))])
    return "".join(tokens)


def job(seed):
    """A verb with its arguments."""
    rng = random.Random(seed)
    kind = seed % 5
    if kind == 0:
        return (
            symstat.derive,
            [mutated(rng, rng.choice(DERIVE)["model"], ["x", "theta"])],
            {"method": rng.choice(["moments", "moments", "likelihood"])},
        )
    if kind == 1:
        shape = rng.choice(["{}", "E[{}]", "P({} > 1)", "Var({})"])
        options = rng.choice(
            [{"targets": [shape.format(formula(rng, ["X", "theta"], 2))]}, {"moments": [formula(rng, ["x"], 2)]}]
        )
        return symstat.derive, [rng.choice([case["model"] for case in DERIVE if "theta" in case["model"]])], options
    if kind == 2:
        case = rng.choice(PROPERTIES)
        return (
            symstat.properties,
            [case["model"], mutated(rng, case["statistic"], ["Xbar", "X_i", "n", "X_1"])],
            {"target": case["target"]},
        )
    case = rng.choice(CHECK)
    return (
        symstat.check,
        [mutated(rng, case["text"], ["theta", "n", "X", "mu"])],
        {key: case.get(key) for key in ("model", "data", "counts")},
    )


def run(seed):
    verb, arguments, options = job(seed)
    with suppress(symstat.SymstatError):
        result = verb(*arguments, **options)
        return json.dumps(result.to_dict()), str(result), result.render("latex")


def main(seconds, first=0):
    end, seed, faults = time.monotonic() + seconds, first, 0
    while (start := time.monotonic()) < end:
        # If this input hangs, the last line names it and the stack follows.
        print(seed, end="\r", file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(2 * SLOW_SECONDS, exit=True)
        try:
            run(seed)
            fault = f"took {time.monotonic() - start:.0f} s" if time.monotonic() - start > SLOW_SECONDS else None
        except Exception as error:
            frames = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
            ]
            fault = f"{error!r:.150} at " + " < ".join(
                f"{Path(each.filename).name}:{each.lineno}" for each in frames[:-4:-1]
            )
        if fault:
            verb, arguments, options = job(seed)
            print(f"{seed}: {fault}\n    {verb.__name__} {arguments} {options}", flush=True)
        seed, faults = seed + 1, faults + bool(fault)
    faulthandler.cancel_dump_traceback_later()
    print(f"{seed - first} inputs, {faults} faults")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
