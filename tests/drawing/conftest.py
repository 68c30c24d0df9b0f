import os
import shutil

import pytest

from fcagraph.context import Context
from fcagraph.mining.mine import mine


@pytest.fixture(scope="session")
def awkward():
    """A lattice whose every name means something in some format, and stands alone at its node."""
    attributes = ["<script>", "a_b & 50%", "需要水", "\\N ${x}^~#", "&amp; --"]
    objects = ["</script><b>", '"it\'s" `x`', "青蛙", "\\input{x} ]]>", "x ≥ 3|é"]
    return mine(Context.from_dict({g: [m] for g, m in zip(objects, attributes, strict=True)}))


@pytest.fixture(scope="session")
def program():
    """The path of an outside program. Without it a test skips, or fails in CI."""

    def found(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
        return path

    return found


@pytest.fixture(scope="module")
def chromium(program):
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
