"""The sentences of a reply or an article that tell a customer something, and how far one backs another."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rag_regression.kb.search import SearchIndex
from rag_regression.mining.facts import without_links
from rag_regression.text.claims import claims_of, plain
from rag_regression.text.idf import weighted_overlap
from rag_regression.text.terms import terms
from rag_regression.text.words import STOP_WORDS

_LEAST_TERMS = 2
_REPLY_STATEMENTS = 20
# A point may be spread over this many sentences of an article.
_NEIGHBOURS = 3
# A word that no article has would otherwise outweigh the rest of its sentence.
_MOST_RARITY = 4.0

_COMMANDS = """add adjust change check choose clear click close copy create delete disable download drag edit
    enable ensure enter follow get go hover install locate make mark move open paste press quit reload remove
    reset restart review right-click run save scroll select set sign start tap tick transfer try turn type
    uncheck untick update use verify""".split()  # noqa: SIM905
_COMMAND = "|".join(_COMMANDS)
INSTRUCTS = re.compile(
    rf"(?:^|[,:)] |\b(?:you (?:can|must|should|need to)(?: also)?|then|please) )(?:{_COMMAND})\b"
    r"|\byou(?:'ll| will)? (?:have|need) to \w",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"^([ \t]*)(?:[-*+•]|\d{1,3}[.)])[ \t]+(.+)", re.MULTILINE)

# Exports often lose the break after a paragraph or a heading.
_OPENING_WORDS = "|".join(sorted(word.title() for word in STOP_WORDS if word != "i"))
_RUN_ON = re.compile(r"(?<=[a-z)'\"”][.!?:])(?=[A-Z][a-z]+[ :,])|(?<=\S)(?=(?:Note|Tip|Important)s?:)")
# A command may also end a name, as in "WordPress".
_HEADINGS_END = re.compile(
    rf"[a-z]{{3}}(?=(?:{_OPENING_WORDS}) \w)|\b[a-z]{{3,}}(?=(?:{_COMMAND.title()}) \w)"
)
_LINK_IN_BRACKETS = re.compile(r" ?\((?:see |[^()]*(?:https?://|www\.))[^()]*\)", re.IGNORECASE)
# Without its address, such a sentence is broken.
_NEEDS_ITS_LINK = re.compile(
    r"(?:\b(?:at|to|from|on|in|use|using|try|visit|is)| -) https?://|https?://\S+ [a-z]"
)
# As in the name of a menu item.
_ELLIPSIS = re.compile(r"\.\.\.(?=\W{0,3} [a-z])")
_ONLY_A_LINK = re.compile(r"^\W*\[[^\[\]\n]*\]\([^()\s]*\)\W*$", re.MULTILINE)
_MARKUP = re.compile(r"</?(?:u|b|i|br|sup|sub|kbd)/?>|\\(?=[^\w\s])|(?<=\]) (?=\(\S+\))")
_BRACKETED = re.compile(r"\[(?![A-Z_]+_\d+\])([^\[\]]+)\](?:\(\[URL_\d+\]\))?")
_TELLS_NOTHING = re.compile(
    # It says where to read on.
    r"\b(?:articles?|documentation|faqs?|tutorials?|blog|screen ?shots?)\b"
    r"|\b(?:this guide|our guide|this page (?:provides|lists|shows)|following links?)\b"
    r"|\b(?:this|these|that) (?:link|page|url)s? (?:may|might|should|will|explains?|describes?|has)\b"
    r"|\b(?:is|are) (?:a|the|some) links?\b|\b(?:more|further|additional) (?:info|details)"
    r"|(?:^\W*|, )(?:(?:also|please|perhaps|maybe) )*(?:see|read|refer|learn|find out|check out)\b"
    r"|\b(?:see|at|here|also)\W*$|\blearn (?:more|how)\b|\b(?:listed|below) (?:below|are)\b"
    r"|^how to\b|^/ |\b(?:steps|instructions|described|explained) below\b"
    # It asks the customer for something.
    r"|^(?:did|do|have|are|can|could) you\b|^(?:please )?(?:post|provide|attach|paste) (?:a|the|your|us)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Statement:
    text: str
    terms: frozenset[str]
    # For the first item of a list, the words that say what the list is of.
    lead_in: str = field(default="", compare=False)
    # It says what to do, or is an item of a list.
    is_step: bool = field(default=False, compare=False)
    # How far its list item is indented.
    indent: int = field(default=0, compare=False)

    @property
    def words(self) -> int:
        return len(self.text.split())


@lru_cache(maxsize=1024)
def statements_of(text: str) -> tuple[Statement, ...]:
    """Without courtesies, questions, links, and sentences that only say where to read on."""
    text = _ELLIPSIS.sub("…", _MARKUP.sub("", _ONLY_A_LINK.sub("", text)))
    found: list[Statement] = []
    last_lead_in = ""
    items = _LIST_ITEM.findall(text)
    for claim in claims_of(parted(text)):
        if _NEEDS_ITS_LINK.search(_LINK_IN_BRACKETS.sub("", claim.statement)):
            continue
        said, lead_in = (_without_links(part) for part in (claim.statement, claim.context))
        if _TELLS_NOTHING.search(said) or len(held := frozenset(terms(said))) < _LEAST_TERMS:
            continue
        if lead_in == last_lead_in or not lead_in.endswith(":") or _TELLS_NOTHING.search(lead_in):
            lead_in = ""
        last_lead_in = lead_in or last_lead_in
        spaces, item = next((one for one in items if claim.sentence in one[1]), ("", ""))
        is_step = bool(INSTRUCTS.search(said)) or item.startswith(claim.sentence)
        said = said[0].upper() + said[1:] if said.split()[0].islower() else said
        found.append(Statement(said, held, lead_in, is_step, len(spaces)))
    return tuple({(one.lead_in, one.text): one for one in found}.values())


def parted(text: str) -> str:
    """With the lost breaks put back. Words that ran into a sentence with no stop are marked as a heading."""
    lines = []
    for line in _RUN_ON.sub("\n", text).splitlines():
        *unended, last = _HEADINGS_END.sub("\\g<0>\n", line).split("\n")
        for part in unended:
            before, stop, heading = part.rpartition(". ")
            lines += [before + stop, f"# {heading}"]
        lines.append(last)
    return "\n".join(lines)


def _without_links(text: str) -> str:
    return plain(_BRACKETED.sub(r"\1", without_links(_LINK_IN_BRACKETS.sub("", text))))


def reply_statements(reply: str) -> tuple[Statement, ...]:
    return statements_of(reply)[:_REPLY_STATEMENTS]


class Backing:
    """How much of what someone says a part of the KB says too, by words weighted for their rarity."""

    def __init__(self, index: SearchIndex) -> None:
        self._kb, self._passages = index.kb, index.wording.passages
        self._rarity = lru_cache(maxsize=None)(lambda term: min(self._passages.rarity(term), _MOST_RARITY))

    def statements(self, id_: str) -> list[Statement]:
        chunks = self._kb.find(id_)
        whole = [chunk for chunk in chunks if not chunk.is_step] or chunks
        return [statement for chunk in whole for statement in statements_of(chunk.body)]

    def is_known(self, term: str) -> bool:
        return bool(len(self._passages.rows_with(term)))

    def share(self, said: Iterable[str], held: frozenset[str]) -> float:
        return weighted_overlap({term: self._rarity(term) for term in said}, held)

    def of_each(self, said: Sequence[Statement], id_: str) -> list[float]:
        """For each statement, its share in the few neighbouring sentences that hold most of it."""
        known = self.statements(id_) if said else []
        windows = [
            frozenset[str]().union(*(statement.terms for statement in known[start : start + _NEIGHBOURS]))
            for start in range(len(known))
        ]
        weights = [{term: self._rarity(term) for term in statement.terms} for statement in said]
        return [max((weighted_overlap(own, window) for window in windows), default=0) for own in weights]

    def of_all(self, said: Sequence[Statement], id_: str) -> float:
        sizes = [len(statement.terms) for statement in said]
        shares = self.of_each(said, id_)
        return sum(size * share for size, share in zip(sizes, shares, strict=True)) / (sum(sizes) or 1)
