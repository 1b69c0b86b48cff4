"""Keeps JupyterLab's token on."""

import secrets
from typing import Any

from jupyter_server.auth.identity import PasswordIdentityProvider
from traitlets import validate


class TokenAlwaysOn(PasswordIdentityProvider):
    """Replaces an empty token, which the user's Jupyter settings may ask for, by a random one."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # A default is not validated, and is empty given a password or an empty JUPYTER_TOKEN_FILE.
        self.token = self.token

    @validate("token")
    def _never_empty(self, proposal: Any) -> str:
        if proposal.value.strip():
            return proposal.value
        self.token_generated = True
        return secrets.token_hex(24)
