"""Reads a notebook, and runs it in memory."""

import json
import os
import re
import subprocess
import textwrap
import warnings
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from gamelab.commands._kernel import OwnKernel
from gamelab.commands.export import capture

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class _Client(AsyncKernelClient):
    """It has no heartbeat, whose thread can hang for good if the kernel dies as it starts."""

    def start_channels(self, *args: Any, **options: Any) -> None:
        super().start_channels(hb=False)


def plain(text: str) -> str:
    """Text without a terminal's colour codes."""
    return _COLOURS.sub("", text)


def read(path: Path) -> NotebookNode:
    """The notebook at `path`, without its stored outputs."""
    try:
        # Given bytes, json finds the encoding and skips a byte-order mark.
        text = json.dumps(json.loads(path.read_bytes()))
    except ValueError as error:
        raise ValueError(f"not a notebook, as it is not valid JSON ({error}).") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            stored = nbformat.convert(nbformat.reader.reads(text), 4)
            # Stored outputs and cell ids are not needed, so faults in them should not matter.
            cells = [_fresh(cell) for cell in stored.cells if cell.cell_type != "raw"]
        language = stored.metadata.get("kernelspec", {}).get("language", "python").lower()
    except (nbformat.ValidationError, ValueError, AttributeError, KeyError, TypeError):
        raise ValueError("not a notebook: it is JSON, but not as Jupyter saves it.") from None
    if not language.startswith("python"):
        raise ValueError(f"its language is {language}, and only Python can be run.")
    notebook = nbformat.v4.new_notebook()
    notebook.cells = cells
    return notebook


def _fresh(cell: NotebookNode) -> NotebookNode:
    metadata = {"tags": list(dict.fromkeys(cell.get("metadata", {}).get("tags", ())))}
    if cell.cell_type == "code":
        return nbformat.v4.new_code_cell(cell.source, metadata=nbformat.from_dict(metadata))
    if cell.cell_type == "markdown":
        return nbformat.v4.new_markdown_cell(cell.source, attachments=cell.get("attachments", {}))
    raise ValueError(cell.cell_type)


def execute(notebook: NotebookNode, folder: Path, label: str, variables: dict[str, str]) -> None:
    """Fill in the outputs, running in `folder`. A ValueError names the first cell that fails.

    `variables` are added to the kernel's environment.
    """
    # Windows' default event loop cannot watch the kernel's sockets.
    ensure_event_loop(prefer_selector_loop=True)
    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(
            kernel_name="python3", kernel_spec_manager=OwnKernel(), client_factory=_Client
        ),
        extra_arguments=[f"--IPKernelApp.extra_extensions={capture.__name__}"],
        startup_timeout=180,
        record_timing=False,
        coalesce_streams=True,
    )
    kernel = client.setup_kernel(
        cleanup_kc=True,
        cwd=str(folder),
        env=os.environ
        | {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "TQDM_DISABLE": "1"}
        | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    code = [index for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    try:
        with (
            kernel,
            tqdm(
                code,
                desc=label,
                unit="cell",
                leave=False,
                disable=capture.MARK in variables or None,
            ) as progress,
        ):
            for number, index in enumerate(progress, 1):
                cell = notebook.cells[index]
                if problem := _run_cell(client, cell, index):
                    raise ValueError(f"code cell {number} ({_opening(cell)}) failed: {problem}")
                _drop_echo(cell)
    except RuntimeError as error:
        raise ValueError(f"Python could not be started in {folder}: {error}") from None


def _run_cell(client: NotebookClient, cell: NotebookNode, index: int) -> str | None:
    """Run a cell, and return what went wrong if anything did."""
    raised = []
    try:
        client.execute_cell(cell, index)
    except CellExecutionError as error:
        raised.append(error)
    except DeadKernelError:
        return "Python stopped, perhaps for lack of memory."
    # The error of a chart that cannot be drawn is named only among the outputs.
    errors = [output for output in cell.outputs if output.output_type == "error"] + raised
    if errors and "raises-exception" not in cell.metadata.tags:
        return plain(f"{errors[0].ename}: {errors[0].evalue}")
    return None


def _drop_echo(cell: NotebookNode) -> None:
    """A cell that ends with a pyplot figure shows it twice: as its result, and when it closes."""
    figures = [out.get("data", {}).get(capture.CHART, {}).get("figure") for out in cell.outputs]
    cell.outputs = [
        output
        for index, (output, figure) in enumerate(zip(cell.outputs, figures, strict=True))
        if not (
            figure and output.output_type == "execute_result" and figure in figures[index + 1 :]
        )
    ]


def _opening(cell: NotebookNode) -> str:
    lines = (line.strip() for line in cell.source.splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    return f"`{textwrap.shorten(first, 60, placeholder=' ...')}`"
