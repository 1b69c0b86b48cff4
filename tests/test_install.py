"""The wheel, used outside the checkout, with this environment's dependencies and no network."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
PINS = (ROOT / "constraints.txt").read_text().splitlines()
#: From pip-freeze.txt in googlecolab/backend-info, August 2026.
COLAB = """
beautifulsoup4==4.13.5 charset-normalizer==3.4.9 cloudpickle==3.1.2 filelock==3.32.3
ipykernel==6.17.1 ipywidgets==7.7.1 jinja2==3.1.6 joblib==1.5.3 jupyter-client==7.4.9
jupyter-core==5.9.1 jupyter-server==2.20.0 lark==1.3.1 matplotlib==3.10.0 mistune==3.3.4
nbclient==0.10.4 nbformat==5.11.1 networkx==3.6.1 numba==0.61.2 numpy==2.1.3 openpyxl==3.1.5
pandas==2.2.3 platformdirs==4.11.3 psutil==5.9.5 scipy==1.16.3 tqdm==4.67.3
traitlets==5.7.1
"""
#: For each platform, the first releases that have no wheel there, or need a package with none.
NO_WHEELS = {
    ("linux", "x86_64"): "",
    ("linux", "aarch64"): "",
    ("darwin", "arm64"): "",
    ("darwin", "x86_64"): "numba==0.63 argon2-cffi-bindings==26.2 nbconvert==7.18",
    ("win32", "AMD64"): "",
    ("win32", "ARM64"): "nbconvert==7.18",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in ("gamelab", "notebooks", "data", "docs"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    checkpoints = source / "notebooks" / ".ipynb_checkpoints"
    checkpoints.mkdir(exist_ok=True)
    (checkpoints / "start-checkpoint.ipynb").write_text("{}")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=source, check=True)
    [wheel] = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        path
        for path in paths
        if not {".ipynb_checkpoints", "__pycache__", "docs"} & set(path.parts)
    }


def test_notebooks_data_and_manual_ship_without_checkpoints(site):
    for name in ("notebooks", "data"):
        assert files_in(site / "gamelab/_bundled" / name) == files_in(ROOT / name)
    assert files_in(site / "gamelab/_bundled/docs") == {
        Path(x.name) for x in ROOT.glob("docs/*.md")
    }
    assert not list(site.rglob(".ipynb_checkpoints"))


def test_exports_a_bundled_notebook(site, tmp_path, write_notebook):
    write_notebook(tmp_path / "where.ipynb", "import gamelab\nprint(gamelab.__file__)")
    subprocess.run(
        [sys.executable, "-m", "gamelab", "export", "start", "where.ipynb", "--to", "out"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        check=True,
    )
    assert str(site) in (tmp_path / "out/where.html").read_text("utf-8")
    assert "<figure" in (tmp_path / "out/start.html").read_text("utf-8")
    assert list(tmp_path.glob("out/start/*.svg"))


def applying(lines, system, machine, python):
    """The requirements whose markers hold on this platform."""
    where = {"sys_platform": system, "platform_machine": machine}
    where |= {"python_version": python, "python_full_version": f"{python}.9"}
    return [x for x in map(Requirement, lines) if not x.marker or x.marker.evaluate(where)]


def versions(pins):
    return dict(pin.split("==") for pin in pins.split())


def test_installing_on_colab_upgrades_nothing():
    installed = versions(COLAB)
    needed = applying(DEPENDENCIES, "linux", "x86_64", "3.13")
    assert not [x for x in needed if x.name in installed and installed[x.name] not in x.specifier]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("platform", NO_WHEELS, ids="-".join)
def test_each_platform_has_one_pin_of_each_dependency(platform, python):
    pins, needed = (applying(lines, *platform, python) for lines in (PINS, DEPENDENCIES))
    pinned = versions(" ".join(f"{pin.name}{pin.specifier}" for pin in pins))
    assert len(pinned) == len(pins)
    assert not [x for x in needed if pinned[x.name] not in x.specifier]
    for name, first in versions(NO_WHEELS[platform]).items():
        assert any(x.name == name and first not in x.specifier for x in needed)
    assert ("turbohtml" in pinned) == ("nbconvert" not in NO_WHEELS[platform])
