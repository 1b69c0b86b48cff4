"""The Jupyter kernel that can import this copy of gamelab."""

import os

from jupyter_client.kernelspec import KernelSpecManager
from traitlets import List

# Finding the kernel makes ipykernel 6.17 load its debugger, which would print a notice.
os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")


class OwnKernel(KernelSpecManager):
    """Offers only the running interpreter: a user's "python3" kernel may be any other Python."""

    kernel_dirs: List[str] = List([])
