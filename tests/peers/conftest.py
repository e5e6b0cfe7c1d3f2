import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def run_page():
    """Runs the blocks of a page that need a peer, and gives the names that they define."""

    def run(page):
        text = (DOCS / page).read_text(encoding="utf-8")
        names = {}
        exec("\n".join(re.findall(r"```py\n(.*?)```", text, re.DOTALL)), names)
        return names

    return run
