"""Fixtures for the outside programs that look at our pictures."""

import shutil

import pytest
from servers import missing


@pytest.fixture(scope="session")
def program():
    """The path of a program. Without it a test skips, or fails in CI."""
    return lambda name: shutil.which(name) or missing(f"{name} is not installed")


@pytest.fixture(scope="module")
def chromium(program):
    """Headless, and unable to find any host but loopback."""
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
