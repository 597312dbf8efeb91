"""Sentence and clause boundaries in support prose and Markdown."""

import re

_BOUNDARY = re.compile(
    r"[ \t](?<=[.!?].)(?<!\be\.g\..)(?<!\bi\.e\..)(?<!\bvs\..)(?<!\bMr\..)(?<!\bDr\..)(?<!\bU\.S\..)[ \t]*"
)
_LIST_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")

CONJUNCTIONS = ("but", "however", "though", "although", "because", "since", "so", "while", "whereas")
_JOINT = rf"[;:] | [-–—] |—|,? \b(?:{'|'.join(CONJUNCTIONS)}),? |, (?:and |as |which )?"
_CLAUSE_END = re.compile(rf"({_JOINT}| and (?=(?:i|we|you|your|it|the|there)\b))", re.IGNORECASE)
_PHRASE_END = re.compile(rf'({_JOINT}| and |[()\[\]"])', re.IGNORECASE)


def sentences(text: str) -> list[str]:
    """Each sentence verbatim. A line break ends one, and a list marker is not part of it."""
    found = []
    for line in map(str.strip, text.splitlines()):
        marker = _LIST_MARKER.match(line)
        found += _BOUNDARY.split(line[marker.end() :] if marker else line)
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


def clauses(sentence: str, *, finely: bool = False) -> list[str]:
    """`finely` also cuts at brackets and at every "and", to tell whose a number or a negation is."""
    return (_PHRASE_END if finely else _CLAUSE_END).split(sentence)[::2]


def joined_clauses(sentence: str) -> list[tuple[str, str]]:
    """Each clause, after the words or the mark that join it to the one before."""
    parts = ["", *_CLAUSE_END.split(sentence)]
    return list(zip(parts[::2], parts[1::2], strict=True))
