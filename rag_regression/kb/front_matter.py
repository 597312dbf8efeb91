"""What an article says about itself. Site generators add keys of their own, so unknown ones are ignored."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Literal

import yaml
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rag_regression.errors import UserError, explain_invalid

DIMENSIONS = ("product", "plan", "region", "language", "channel", "tier")

MAX_FRONT_MATTER_CHARACTERS = 20_000

_FENCED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIRST_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*[\"']?[\w -]+[\"']?[ \t]*[:=]")
_RETIRED = frozenset({"superseded", "deprecated", "archived", "obsolete", "retired"})
_LIMITING = (*DIMENSIONS, "effective_from", "effective_to", "effective_date", "superseded", "superseded_by")
_EVERYONE = frozenset({"all", "any", "global", "*"})
# BaseLoader leaves every value as text: the region `no` is Norway, not false.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def _as_list(value: object) -> object:
    return (
        [part.strip() for part in re.split("[,;]", value) if part.strip()]
        if isinstance(value, str)
        else value
    )


def _as_date(value: object) -> object:
    spelled = re.match(
        r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)", str(value) if isinstance(value, str | date) else ""
    )
    if not spelled:
        raise ValueError("write the date as YYYY-MM-DD")
    return date(*map(int, spelled.groups()))


def _if_text(value: object) -> object:
    return value if isinstance(value, str) else None


def _as_name(value: object) -> object:
    return ", ".join(v for v in value if isinstance(v, str)) if isinstance(value, list) else value


_Values = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
_Date = Annotated[date, BeforeValidator(_as_date)]


class FrontMatter(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    title: str | None = None
    url: str | None = Field(default=None, validation_alias=AliasChoices("url", "canonical_url", "permalink"))
    slug: str | None = None
    id: Annotated[str | None, BeforeValidator(_if_text)] = None
    aliases: _Values = Field(default=(), validation_alias=AliasChoices("aliases", "redirect_from"))
    owner: Annotated[str | None, BeforeValidator(_as_name)] = None
    kind: str | None = None
    draft: bool = False
    status: str = ""
    product: _Values = Field(default=(), validation_alias=AliasChoices("product", "products"))
    plan: _Values = Field(default=(), validation_alias=AliasChoices("plan", "plans"))
    region: _Values = Field(default=(), validation_alias=AliasChoices("region", "regions"))
    language: _Values = Field(default=(), validation_alias=AliasChoices("language", "languages", "locale"))
    channel: _Values = Field(default=(), validation_alias=AliasChoices("channel", "channels"))
    tier: _Values = Field(default=(), validation_alias=AliasChoices("tier", "tiers", "customer_tier"))
    effective_from: _Date | None = Field(
        default=None, validation_alias=AliasChoices("effective_from", "effective_date")
    )
    effective_to: _Date | None = Field(
        default=None, validation_alias=AliasChoices("effective_to", "effective_until")
    )
    superseded: bool = False
    superseded_by: str | None = None

    @property
    def is_draft(self) -> bool:
        return self.draft or self.status.lower() == "draft"

    @property
    def stated_kind(self) -> Literal["article", "policy"] | None:
        if self.kind is None:
            return None
        return "policy" if self.kind.lower() == "policy" else "article"

    @property
    def successor(self) -> str | None:
        retired = self.superseded or self.status.lower() in _RETIRED
        return self.superseded_by or ("(not named)" if retired else None)

    @property
    def applies_to(self) -> dict[str, tuple[str, ...]]:
        stated = {name: tuple(value.casefold() for value in getattr(self, name)) for name in DIMENSIONS}
        return {name: values for name, values in stated.items() if values and _EVERYONE.isdisjoint(values)}


def validate_front_matter(values: Mapping[str, object], source: object) -> FrontMatter:
    """Keys may be in any case, with hyphens or spaces. An empty value is an absent one."""
    if isinstance(scope := values.get("applies_to"), dict):
        values = {**values, **scope}
    keyed = {re.sub(r"[-\s]+", "_", str(key).strip().lower()): value for key, value in values.items()}
    for key in keyed:
        if meant := _misspelt(key):
            raise UserError(f"{source}: unknown key '{key}' (did you mean '{meant}'?). Correct or rename it.")
    try:
        return FrontMatter.model_validate(
            {k: v for k, v in keyed.items() if v not in (None, "", "null", "~")}
        )
    except ValidationError as error:
        raise UserError(f"{source}: {explain_invalid(error, FrontMatter)}. Correct that value.") from None


@lru_cache(maxsize=256)
def _misspelt(key: str) -> str:
    """The key that was meant. If it were ignored, `regoin: eu` would have a policy cited to all."""
    is_known = key.removesuffix("s") in (*_LIMITING, "supersede")
    return "" if is_known else "".join(get_close_matches(key, _LIMITING, 1, cutoff=0.83))


def front_matter_values(text: str, source: object) -> tuple[dict[str, object], str]:
    """A Markdown file's YAML, TOML or JSON front matter, and the rest of it."""
    if re.match(r'\{\s*\n\s*"[\w-]+"\s*:', text):
        # Text that only starts so, such as a sample of JSON with a gap in it, is the page's own.
        with suppress(ValueError, RecursionError):
            stated, end = json.JSONDecoder().raw_decode(text[:MAX_FRONT_MATTER_CHARACTERS])
            if "title" in stated:
                return stated, text[end:]
    opening = re.match(r"\s*(?:---|\+\+\+)[ \t]*\n", text)
    if not opening or not _FIRST_KEY.match(text, opening.end()):
        return {}, text
    fenced = _FENCED.match(text[:MAX_FRONT_MATTER_CHARACTERS])
    if not fenced:
        raise UserError(
            f"{source}: the front matter does not end within {MAX_FRONT_MATTER_CHARACTERS:,} characters. "
            f"Close it with a line of {opening[0].strip()}."
        )
    try:
        values = tomllib.loads(fenced[2]) if fenced[1] == "+++" else yaml.load(fenced[2], _LOADER)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 2}" if mark else source
        raise UserError(
            f"{place}: the front matter cannot be read ({getattr(error, 'problem', error)}). "
            "Correct it; a value that holds a colon needs quotes."
        ) from None
    if not isinstance(values, dict):
        raise UserError(
            f"{source}: the front matter is not `key: value` lines. Put a space after each colon."
        )
    return values, text[fenced.end() :]
