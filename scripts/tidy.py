"""Run clang-tidy on the project's files in the given build folders, skipping those that passed.

A file is checked again when its preprocessed text, the checks or clang-tidy have changed.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE_FOLDERS = ("src", "bindings", "tests", "benchmarks", "examples")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "graphmetry" / "tidy"
TIDY = "clang-tidy-22"
VERSION = subprocess.check_output([TIDY, "--version"])


def fingerprint(file: Path, entry: dict[str, str]) -> str:
    arguments = shlex.split(entry["command"])
    arguments[arguments.index("-o") + 1] = "-"
    # Comments stay in, since they may silence a check.
    text = subprocess.check_output([*arguments, "-E", "-P", "-C"], cwd=entry["directory"])
    settings = b"".join(
        path.read_bytes() for folder in file.parents for path in folder.glob(".clang-tidy")
    )
    return hashlib.sha256(VERSION + settings + text.replace(bytes(ROOT), b"")).hexdigest()


def passes(file: Path, entry: dict[str, str]) -> bool:
    stamp = CACHE / fingerprint(file, entry)
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", "-p", entry["directory"], "--extra-arg=-w", file]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    entries = {
        Path(entry["file"]).resolve(): entry
        for folder in reversed(sys.argv[1:])
        for entry in json.loads((Path(folder) / "compile_commands.json").read_text())
    }
    files = sorted(file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*.cpp"))
    if unbuilt := [str(file) for file in files if file not in entries]:
        sys.exit(f"no compile command for {', '.join(unbuilt)}")
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(lambda file: passes(file, entries[file]), files))
    print(f"clang-tidy accepts {passed} of {len(files)} files")
    sys.exit(passed < len(files))


if __name__ == "__main__":
    main()
