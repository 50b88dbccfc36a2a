"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from pathlib import Path

from symstat.errors import SymstatError


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Write beside the file, then rename. Missing folders are made; a link is followed and permissions are kept."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    draft = target.with_name(f".symstat-{secrets.token_hex(6)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise SymstatError("bad-data", f"Cannot write {path}: it is a folder or a device. Give a file's name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise SymstatError("bad-data", f"Cannot write {path}: the file is read-only.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SymstatError("bad-data", f"Cannot write {path}: {error.strerror or error}.") from error
