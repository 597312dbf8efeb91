"""Rules for personal data that has a shape, or a label before it.

Every repeat is bounded or possessive, and starts only at the edge of a word, so that time stays linear.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rag_regression.privacy.lexicon import Kind, fold, is_familiar, kind_of
from rag_regression.privacy.passage import Passage
from rag_regression.privacy.spans import Span

# What stands between a label and its value.
IS = r"(?: {0,3}(?:is|was|are|it's|its|[:=#-])){0,3} {0,3}"


@dataclass(frozen=True)
class Rule:
    """Removes the group named `value`, else the whole match. Case is ignored, and `$` ends a line."""

    type: str
    pattern: str
    # A cheap pattern that the lower-cased text must match first, which spares most texts most rules.
    needs: str = ""
    accepts: Callable[[str], bool] = bool
    sure: bool = True

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.I | re.M)


class PatternFinder:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [(rule, re.compile(rule.needs)) for rule in rules]

    def __call__(self, passage: Passage) -> Iterator[Span]:
        lowered = passage.text.lower()
        for rule, needs in self._rules:
            if needs.search(lowered):
                pattern = rule.compiled
                group = pattern.groupindex.get("value", 0)
                for match in pattern.finditer(passage.text):
                    if match[group] and rule.accepts(match[group]):
                        yield Span(*match.span(group), rule.type, rule.sure)


def count_digits(value: str) -> int:
    return sum(map(str.isdigit, value))


def is_no_word(value: str) -> bool:
    """Tells "my password is hunter2" from "my password is wrong"."""
    parts = filter(None, re.split(r"[-/']", fold(value).strip("\"'*()[]<>.,!?:;")))
    return not all(is_familiar(part) or kind_of(part) in (Kind.ORDINARY, Kind.PRODUCT) for part in parts)
