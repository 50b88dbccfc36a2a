"""The cost of a class's worth of variants of the example sheet, against that of one. Each run is a new process."""

import subprocess
import sys
import tempfile
from pathlib import Path

SHEET = Path(__file__).parents[1] / "examples" / "sheet.toml"
VARIANTS = 100
REPEATS = 2

# The command itself, followed by the CPU time of its whole process, imports included.
COMMAND = """
import sys, time
from symstat.cli.main import main
main(sys.argv[1:], standalone_mode=False)
print(time.process_time())
"""


def seconds(variants: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["sheet", str(SHEET), "--variants", str(variants), "--seed", "1", "-o", folder]
        done = subprocess.run([sys.executable, "-c", COMMAND, *arguments], capture_output=True, check=True)
        return float(done.stdout.split()[-1])


def main() -> None:
    one = min(seconds(1) for _ in range(REPEATS))
    many = seconds(VARIANTS)
    print("| example sheet as LaTeX: questions, solutions and key | CPU time | ratio | aim |")
    print("| --- | ---: | ---: | ---: |")
    print(f"| 1 variant, cold | {one:.1f} s | 1 | |")
    print(f"| {VARIANTS} variants, cold | {many:.1f} s | {many / one:.1f} | under 10 |")


if __name__ == "__main__":
    main()
