"""Naming an export where the name cannot be erased. Exports get named after customers."""

import re

from rag_regression.privacy.lexicon import Kind, fold, kind_of

_PIECE = re.compile(r"(?P<suffix>\.[a-z]{2,7}(?=/|$))|(?P<personal>[^\s/@]++@[^\s/]+(?=\.)|\d{9,})|[^\W\d_]+")


def without_names(path: str) -> str:
    """Keeps everyday words, products, dates and extensions, which is enough to find the file by."""

    def shown(piece: re.Match[str]) -> str:
        is_plain = (
            piece["suffix"] or len(piece[0]) < 3 or kind_of(fold(piece[0])) in (Kind.ORDINARY, Kind.PRODUCT)
        )
        return piece[0] if is_plain and not piece["personal"] else "…"

    return _PIECE.sub(shown, path)
