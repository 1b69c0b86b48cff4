import json
import os
import re
import subprocess
import sys

import pytest
from jupyter_server.auth import passwd
from traitlets.config import Config

from gamelab._checksum import stamped
from gamelab._files import bundled
from gamelab.commands._kernel import OwnKernel
from gamelab.commands._token import TokenAlwaysOn
from gamelab.commands.lab import copy_manual, copy_notebooks

#: Runs `gamelab lab` with no socket and no kernel, and prints what it would have used.
DRY_RUN = """
import json
from jupyter_server.serverapp import ServerApp
from gamelab.cli import main

def describe(server):
    kernel = server.kernel_manager.kernel_manager_factory(parent=server.kernel_manager)
    print(json.dumps({
        "address": [server.ip, server.port, server.sock],
        "kernel": [kernel.ip, type(server.kernel_spec_manager).__name__],
        "any host": server.web_app.settings["allow_remote_access"],
        "gateway": server.gateway_config.gateway_enabled,
        "folder": server.contents_manager.root_dir,
        "browser": server.open_browser,
        "token": len(server.identity_provider.token) >= 32,
    }))

ServerApp.init_httpserver, ServerApp.start = lambda server: None, describe
main(["lab", "games", "--port=8765", "--no-browser"])
"""
SETTINGS = """
app = c.{}
app.ip, app.port, app.sock, app.token, app.open_browser = "*", 8700, "lab.sock", "", True
app.notebook_dir = app.root_dir = "."
app.identity_provider_class = "jupyter_server.auth.identity.IdentityProvider"
app.kernel_spec_manager_class = "jupyter_client.kernelspec.KernelSpecManager"
c.KernelManager.ip = c.MappingKernelManager.KernelManager.ip = "127.0.0.2"
"""


def test_copies_what_is_missing_and_keeps_edits(tmp_path):
    folder = tmp_path / "my games" / "lab"
    assert "start" in copy_notebooks(folder)
    (folder / "start.ipynb").write_text("mine")
    (folder / "ecw.ipynb").unlink()
    assert copy_notebooks(folder) == ["ecw"]
    assert (folder / "start.ipynb").read_text() == "mine"
    copy = (folder / "ecw.ipynb").read_bytes().replace(b"](manual/", b"](../docs/")
    assert copy == (bundled("notebooks") / "ecw.ipynb").read_bytes()


def test_links_between_notebooks_and_the_manual_stay_inside_the_folder(tmp_path):
    copy_notebooks(tmp_path)
    copy_manual(tmp_path)
    links = {
        (page.parent / link).resolve()
        for page in tmp_path.rglob("*.*")
        for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text("utf-8"))
    }
    assert (
        {tmp_path / "manual/ecw.md", tmp_path / "vietnam.ipynb"} <= links <= {*tmp_path.rglob("*")}
    )


def test_the_manual_is_renewed_unless_it_was_edited(tmp_path):
    copy_manual(tmp_path)
    stale, edited = tmp_path / "manual/dice.md", tmp_path / "manual/cards.md"
    fresh = stale.read_bytes()
    stale.write_bytes(stamped("# From an older release", "manual"))
    edited.write_bytes(mine := b"My note\n" + edited.read_bytes())
    copy_manual(tmp_path)
    assert (stale.read_bytes(), edited.read_bytes()) == (fresh, mine)


def test_settings_cannot_turn_the_token_off():
    provider = TokenAlwaysOn(config=Config({"IdentityProvider": {"token": ""}}))
    assert len(provider.token) >= 32


@pytest.mark.parametrize("text", ["", "\n"])
def test_an_empty_token_file_does_not_turn_the_token_off(tmp_path, monkeypatch, text):
    (tmp_path / "token").write_text(text)
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    monkeypatch.setenv("JUPYTER_TOKEN_FILE", str(tmp_path / "token"))
    assert len(TokenAlwaysOn().token) >= 32


def test_a_password_works_beside_the_token():
    provider = TokenAlwaysOn(hashed_password=passwd("knucklebones", "sha256"))
    assert len(provider.token) >= 32
    assert provider.passwd_check("knucklebones")


def test_the_users_own_token_is_kept(monkeypatch):
    monkeypatch.setenv("JUPYTER_TOKEN", "knucklebones")
    assert TokenAlwaysOn().token == "knucklebones"


@pytest.mark.parametrize(
    ("file", "section"), [("notebook", "NotebookApp"), ("lab", "LabApp"), ("server", "ServerApp")]
)
def test_settings_cannot_move_the_server(tmp_path, file, section):
    (tmp_path / f"jupyter_{file}_config.py").write_text(SETTINGS.format(section))
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    env = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
    env |= dict.fromkeys(homes, str(tmp_path)) | {"JUPYTER_GATEWAY_URL": "http://127.0.0.1:8765"}
    done = subprocess.run(
        [sys.executable, "-c", DRY_RUN], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {
        "address": ["127.0.0.1", 8765, ""],
        "kernel": ["127.0.0.1", "OwnKernel"],
        "any host": False,
        "gateway": False,
        "folder": str(tmp_path.resolve() / "games"),
        "browser": False,
        "token": True,
    }


def test_another_python3_kernel_is_not_used(tmp_path, monkeypatch):
    other = tmp_path / "kernels" / "python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text(json.dumps({"argv": ["other"], "display_name": "Other"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert OwnKernel().get_kernel_spec("python3").argv[0] == sys.executable
