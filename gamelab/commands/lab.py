"""Copy the notebooks and the manual into a working folder and open it in JupyterLab."""

import argparse
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from gamelab._checksum import is_unedited, stamped
from gamelab._files import atomic_write, bundled
from gamelab.commands import bundled_notebooks, make_folder

_OPTIONS = [
    "--LabApp.default_url=/lab/tree/start.ipynb",
    # These would otherwise reach other machines.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--GatewayClient.url=",
]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path("gamelab-notebooks"),
        help="the working folder; notebooks already in it are kept (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=_port, help="default: the first free port from 8888")


def run(args: argparse.Namespace) -> int:
    folder = args.folder.expanduser().resolve()
    copied = copy_notebooks(folder)
    with suppress(PermissionError):  # notebooks in a read-only folder can still be read and run
        copy_manual(folder)
    print(f"Notebooks are in {folder} ({len(copied)} new). Ctrl-C stops JupyterLab.", flush=True)

    from jupyterlab.labapp import LabApp

    # Jupyter applies these last. As options, they would lose to c.NotebookApp and c.LabApp.
    LabApp.serverapp_config = LabApp.serverapp_config | _server_settings(folder, args)
    server = LabApp.initialize_server(argv=_OPTIONS + ["--no-browser"] * args.no_browser)
    _forget_addresses(server.config)
    # Jupyter drops its check of the Host header if the settings ever gave a public address.
    remote = server.config.ServerApp.get("allow_remote_access", False)
    server.web_app.settings["allow_remote_access"] = remote
    server.start()
    return 0


def copy_notebooks(folder: Path) -> list[str]:
    """Copy in the bundled notebooks that `folder` lacks, and return their names."""
    make_folder(folder)
    copied = []
    for name, source in bundled_notebooks().items():
        if not os.path.lexists(folder / source.name):
            relinked = source.read_bytes().replace(b"](../docs/", b"](manual/")
            atomic_write(folder / source.name, relinked)
            copied.append(name)
    return copied


def copy_manual(folder: Path) -> None:
    """Put the manual where the notebooks' links lead, and renew its unedited pages."""
    # The originals link to ../docs. JupyterLab cannot leave its folder, and reads that as docs.
    manual = folder / ("docs" if folder.samefile(bundled("notebooks")) else "manual")
    if os.path.lexists(manual) and not manual.is_dir():
        return
    make_folder(manual)
    for source in bundled("docs").glob("*.md"):
        page = stamped(source.read_text("utf-8").replace("](../notebooks/", "](../"), "manual")
        path = manual / source.name
        old = path.read_bytes() if path.is_file() else b""
        if not os.path.lexists(path) or (old != page and is_unedited(old)):
            atomic_write(path, page)


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to 65535, not {text!r}")
    return int(text)


def _server_settings(folder: Path, args: argparse.Namespace) -> dict[str, Any]:
    settings = {
        "root_dir": str(folder),
        "preferred_dir": str(folder),
        "ip": "127.0.0.1",
        "sock": "",
        # Root is the only user in most containers.
        "allow_root": True,
        "identity_provider_class": "gamelab.commands._token.TokenAlwaysOn",
        "kernel_spec_manager_class": "gamelab.commands._kernel.OwnKernel",
    }
    if args.no_browser:
        settings["open_browser"] = False
    if args.port:
        settings |= {"port": args.port, "port_retries": 0}
    return settings


def _forget_addresses(config: dict[str, Any]) -> None:
    """Kernels have ports of their own, which stay on 127.0.0.1 if no section gives an `ip`."""
    config.pop("ip", None)
    for name, section in config.items():
        if name[0].isupper():
            _forget_addresses(section)
