"""Whose fact it is: the plan or product that the customer asks about, or another."""

import re
from collections.abc import Iterator, Sequence

from rag_regression.cases.case import Case
from rag_regression.text.facts import read, subject_words
from rag_regression.text.quantities import quantities
from rag_regression.text.sentences import clauses, sentences
from rag_regression.text.terms import may_hold
from rag_regression.text.words import NAME

# "Enterprise can be refunded after 30 days" does not give Enterprise 30 days.
_BEYOND = re.compile(r"\b(?:after|before|than|beyond|past|over|from|was|were)\b", re.IGNORECASE)
_FILLER = subject_words("get only just both same actually now up within plan tier customer user")


def is_given_to_another(case: Case, fact: str, answer: str, evidence: Sequence[str]) -> bool:
    """As in "Pro has 45 days and Enterprise has 30 days", when the evidence gives Enterprise the 45.

    A clause with a word that neither the question nor that evidence has may be about something else.
    """
    wanted = read(fact).quantities
    if len(wanted) != 1 or len(said := read(answer).quantities) < 2:
        return False
    if not (rivals := {q.amount for q in said if q.unit and q.rivals(wanted[0])}):
        return False
    known = _FILLER | subject_words(" ".join([case.query, *case.expected_answer.must_include_facts]))
    in_evidence = {quantity.amount for text in evidence for quantity in read(text).quantities}
    for name in _names(case):
        for clause, amounts in _clauses_about(name, answer):
            if not amounts <= rivals & in_evidence or _BEYOND.search(clause):
                continue
            given = [found for text in evidence for found in _clauses_about(name, text)]
            stating = " ".join(text for text, own in given if wanted[0].amount in own)
            is_backed = any(amounts <= own and wanted[0].amount not in own for _, own in given)
            new = subject_words(clause) - known - subject_words(stating)
            if stating and not is_backed and all(word.startswith("<") for word in new):
                return True
    return False


def is_the_other_kind(case: Case, fact: str, stated: Sequence[str]) -> bool:
    """As "standard refund window" is to an Enterprise customer who is told the "enterprise refund window".

    A right answer may well say that the other kind does not apply.
    """
    names, words = _names(case), subject_words(fact)
    if not names.isdisjoint(words) or quantities(fact):
        return False
    kinds = [own - names for own in map(subject_words, stated) if not names.isdisjoint(own)]
    return any(kind and kind < words and len(words - kind) == 1 for kind in kinds)


def _names(case: Case) -> set[str]:
    constraints = [value for value in case.context_constraints.values() if isinstance(value, str)]
    return subject_words(" ".join([*filter(str.isalpha, constraints), *NAME.findall(case.query)]))


def _clauses_about(name: str, text: str) -> Iterator[tuple[str, set[tuple[float, str | None]]]]:
    """Each clause that has the name and a quantity, with its amounts."""
    for sentence in sentences(text) if may_hold(text.casefold(), name) else ():
        for clause in clauses(sentence, finely=True):
            amounts = {quantity.amount for quantity in quantities(clause) if quantity.unit}
            if amounts and name in subject_words(clause) and not clause.endswith("?"):
                yield clause, amounts
