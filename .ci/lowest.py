"""Print the lowest version that pyproject.toml admits of each library that users install."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in (*project["dependencies"], *project["optional-dependencies"]["web"]):
    print(re.sub(r">=([^,]+).*", r"==\1", requirement))
