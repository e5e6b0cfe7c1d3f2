"""The command line that the examples share."""

import argparse
from pathlib import Path


def _parser(description: str, figure: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--out", type=Path, default=Path(figure))
    return parser


def parse_out(description: str, figure: str) -> Path:
    """The path of the figure, for an example that makes its own data."""
    return _parser(description, figure).parse_args().out


def parse(description: str, figure: str, optional: bool = False) -> tuple[Path, Path]:
    """The path of the data, and that of the figure."""
    parser = _parser(description, figure)
    parser.add_argument("data", type=Path, nargs="?" if optional else None)
    arguments = parser.parse_args()
    if arguments.data and not arguments.data.exists():
        parser.error(f"{arguments.data} does not exist")
    return arguments.data, arguments.out
