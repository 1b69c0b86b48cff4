"""`gamelab lab` as a designer meets it: real JupyterLab, in Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

from gamelab._files import bundled

PATIENCE = 180  # seconds; reached only when something is broken


@pytest.fixture
def page(browser):
    # Tall, since JupyterLab draws only the cells that are in view.
    with browser.new_context(viewport={"width": 1200, "height": 3000}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab") / "my games"


@pytest.fixture(scope="module")
def lab(folder):
    """The address, with its token, that `gamelab lab` prints."""
    tmp_path = folder.parent
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
    log = tmp_path / "lab.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "gamelab", "lab", "my games", "--no-browser", f"--port={port}"],
            cwd=tmp_path,
            env=env | {name: str(tmp_path / name) for name in homes},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"(http://127\.0\.0\.1\S+token=\w+)\s", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield found[1]
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def command(page, menu, name):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu [data-command='{name}']").click()


def run_all(page, address):
    page.goto(address)
    page.locator(".jp-Notebook .jp-Cell").first.wait_for()
    page.locator("#jp-main-statusbar").get_by_text("| Idle").wait_for()
    command(page, "Run", "runmenu:run-all")


@pytest.fixture
def run(page, lab, folder, write_notebook, request):
    """Runs these cells as a notebook of their own, and gives the address at which it is open."""

    def run(*cells):
        name = re.sub(r"\W", "", request.node.name)
        write_notebook(folder / f"{name}.ipynb", "import gamelab as gl", *cells)
        notebook = nbformat.read(folder / f"{name}.ipynb", 4)
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
        nbformat.write(notebook, folder / f"{name}.ipynb")
        parts = urlsplit(lab)
        address = parts._replace(path=f"/lab/workspaces/{name}/tree/{name}.ipynb").geturl()
        run_all(page, address)
        return address

    return run


def test_moving_a_slider_redraws_the_chart(page, lab):
    hosts = set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    run_all(page, lab)

    # Running everything scrolls to the end, so walk back to the first cell with sliders.
    cells = nbformat.read(bundled("notebooks") / "start.ipynb", 4).cells
    first = next(
        index
        for index, cell in enumerate(cells)
        if cell.cell_type == "code" and "explore(" in cell.source
    )
    cell = page.locator(f".jp-Cell[data-windowed-list-index='{first}']")
    slider = cell.get_by_role("slider").first
    chart = cell.locator("img.widget-image").first
    slider.scroll_into_view_if_needed()
    expect(chart).to_have_attribute("src", re.compile("."), timeout=PATIENCE * 1000)
    before = pixels(chart)
    at_top = slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax")
    slider.press("ArrowLeft" if at_top else "ArrowRight")
    deadline = time.monotonic() + PATIENCE
    while pixels(chart) == before:
        assert time.monotonic() < deadline, "the chart did not change"
        page.wait_for_timeout(200)

    assert hosts <= {"127.0.0.1", None}
    without_token = HTTPConnection(urlsplit(lab).netloc, timeout=PATIENCE)
    without_token.request("GET", "/api/contents")
    assert without_token.getresponse().status == 403
    without_token.close()


GATED = """
import time
from pathlib import Path

def damage(dice=1):
    while dice == 2 or (dice == 3 and not Path("go").exists()):
        time.sleep(0.01)
    return dice @ gl.d(6)

gl.explore(damage, {"dice": range(1, 5)})
"""


def test_a_slow_setting_is_marked_dropped_and_never_saved_as_the_new_one(page, run, folder):
    """Two dice never finish, and three wait for the test."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    run(GATED, "print('Not', 'blocked')")
    slider, chart = page.get_by_role("slider"), page.locator("img.widget-image")
    before = pixels(chart)
    slider.press("ArrowRight")
    see(page.get_by_text("Working out dice = 2"))
    expect(chart).to_have_css("opacity", "0.25", timeout=PATIENCE * 1000)
    slider.press("ArrowRight")
    see(page.get_by_text("Working out dice = 3"))
    page.get_by_role("button", name="Save chart").click()
    see(page.get_by_text("Saving…"))
    assert pixels(chart) == before and not list(folder.glob("damage*"))
    (folder / "go").touch()
    see(page.get_by_text(re.compile("Saved .*damage-dice-3.png")))
    expect(chart).to_have_css("opacity", "1", timeout=PATIENCE * 1000)
    assert pixels(chart) != before
    page.get_by_role("button", name="Copy setting").click()
    see(page.get_by_role("button", name="Copied"))
    assert page.evaluate("navigator.clipboard.readText()") == '{"dice": 3}'


def test_after_a_restart_a_saved_slider_shows_its_still(page, run):
    address = run('gl.explore(lambda dice=1: dice @ gl.d(6), {"dice": range(1, 5)})')
    see(page.get_by_role("slider"))
    still = page.locator(".gamelab-still img")
    expect(still).to_be_hidden()
    with page.expect_response(lambda x: x.request.method == "PUT" and "/contents/" in x.url):
        command(page, "File", "docmanager:save")
    command(page, "Kernel", "kernelmenu:restart")
    with page.expect_response(lambda x: "/restart" in x.url):
        page.locator(".jp-Dialog .jp-mod-accept").click()
    see(page.locator(".gamelab.jupyter-widgets-disconnected"))
    see(page.locator("img.widget-image"))
    page.goto(address)
    error = page.get_by_text("model not found")
    error.wait_for(state="attached")
    see(still)
    expect(error).to_be_hidden()


COUNTING = """
class Count(gl.Game):
    players = 1

    def start(self):
        return 0

    def step(self, count, play):
        return count + play.choose(0, (1, 100))

    def describe(self, count):
        return f"Total {count}"

gl.play(Count(), label=lambda view, seen, option: f"Add {option}")
"""


def test_a_double_click_plays_one_move_and_the_keyboard_goes_on(page, run):
    run(COUNTING)

    def total(count):
        see(page.get_by_text(f"Total {count}", exact=True))
        page.wait_for_timeout(700)  # a second move would show by now, and clicks count again
        assert page.get_by_text(f"Total {count}", exact=True).is_visible()

    def double_click(name, pause):
        # Sent from inside the page, so that the pause does not depend on the test's own speed.
        page.evaluate(
            """([name, pause]) => {
                const click = () => [...document.querySelectorAll(".gamelab button")]
                    .find(button => button.textContent == name).click();
                click();
                setTimeout(click, pause);
            }""",
            [name, pause],
        )

    total(0)
    for count, pause in enumerate((180, 300, 430), 1):
        double_click("Add 1", pause)
        total(count)
    expect(page.get_by_role("button", name="Add 1", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    total(4)
    double_click("Undo", 250)
    total(3)
    page.get_by_role("button", name="New game").click()
    see(page.get_by_text("Give up this game?"))
    total(3)
    page.get_by_role("button", name="Yes, start again").click()
    total(0)


def see(element):
    expect(element).to_be_visible(timeout=PATIENCE * 1000)


def pixels(image):
    """What the image shows; its address changes even when the picture does not."""
    return image.evaluate(
        """async image => {
            while (!image.complete || !image.naturalWidth)
                await new Promise(resume => setTimeout(resume, 50));
            const canvas = document.createElement("canvas");
            [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
            canvas.getContext("2d").drawImage(image, 0, 0);
            return canvas.toDataURL();
        }"""
    )


@pytest.mark.parametrize("link", ["manual/dice.md", "../docs/dice.md"], ids=["copy", "original"])
def test_a_link_opens_the_manual(page, run, folder, link):
    """Copies link in the first way, and the originals that `make lab` opens in the second."""
    shutil.copytree(folder / "manual", folder / "docs", dirs_exist_ok=True)
    run(f"md:[Read on]({link})")
    page.get_by_role("link", name="Read on").click()
    expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text("Dice", timeout=PATIENCE * 1000)
