import os
import shutil

import nbformat
import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def write_notebook():
    """Writes a notebook; a cell that starts with "md:" is Markdown."""

    def write(path, *sources):
        cells = [
            nbformat.v4.new_markdown_cell(source[3:])
            if source.startswith("md:")
            else nbformat.v4.new_code_cell(source)
            for source in sources
        ]
        kernel = {"name": "someone-elses", "display_name": "Other", "language": "python"}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write


BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        stop = pytest.fail if os.environ.get("GAMELAB_REQUIRE_BROWSER") else pytest.skip
        stop(f"This test needs a browser on PATH: one of {', '.join(BROWSERS)}.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield browser
        browser.close()
