"""Kinds of value that several tables take."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

Severity = Literal["low", "medium", "high", "critical"]


def _key_variable(name: str) -> str:
    # Capitals only: some keys are valid variable names, and messages quote this name.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of an environment variable, in capitals, and never the key")
    return name


def _endpoint_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@?]+(/[^\s?]*)?", url):
        raise ValueError("give an http or https URL with no password or query; a key goes in api_key_env")
    return url


KeyVariable = Annotated[str, AfterValidator(_key_variable)]
EndpointUrl = Annotated[str, AfterValidator(_endpoint_url)]
