"""The settings described for people: the file that `init` writes, which is also the manual's reference."""

import json
import textwrap
from collections.abc import Iterator

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from rag_regression.settings import Settings


def commented_settings() -> str:
    """Every key at its default, commented out, under what it means."""
    intro = "# Every key is shown at its default. Remove the # before a key to change it."
    return "\n".join([intro, *_describe(Settings, path=())]) + "\n"


def _describe(section: type[BaseModel], path: tuple[str, ...]) -> Iterator[str]:
    if path:
        yield f"\n[{'.'.join(path)}]"
        yield from _comment((section.__doc__ or "").split("\n\n")[0])
    tables = {}
    for name, field in section.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(default, BaseModel):
            tables[name] = type(default)
            continue
        yield ""
        yield from _comment(field.description or "")
        yield f"# {name} = {_toml(to_jsonable_python(default))}" if default is not None else f"# {name} ="
    for name, table in tables.items():
        yield from _describe(table, (*path, name))


def _comment(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), 100, initial_indent="## ", subsequent_indent="## ")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {_toml(inner)}" for key, inner in value.items() if inner is not None)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
