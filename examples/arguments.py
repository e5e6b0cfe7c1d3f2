"""The command line that the examples share."""

import argparse
from pathlib import Path


def parse(description: str, figure: str, optional: bool = False) -> tuple[Path, Path]:
    """The path of the data, and that of the figure."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?" if optional else None)
    parser.add_argument("--out", type=Path, default=Path(figure))
    arguments = parser.parse_args()
    if arguments.data and not arguments.data.exists():
        parser.error(f"{arguments.data} does not exist")
    return arguments.data, arguments.out
