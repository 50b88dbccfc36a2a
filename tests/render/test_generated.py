import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_family_has_a_fresh_solution():
    fresh = dict(runpy.run_path(str(ROOT / "examples" / "rebuild.py"))["solutions"]())
    stored = {
        f"solutions/{path.name}": path.read_text(encoding="utf-8")
        for path in (ROOT / "generated" / "solutions").iterdir()
    }
    stale = sorted(name for name in {*fresh, *stored} if fresh.get(name) != stored.get(name))
    assert stale == [], "run: python examples/rebuild.py"
