"""The claims in an answer: its sentences, less citations, courtesies, questions and refusals."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from rag_regression.text.citation_marks import CITATION_MARK
from rag_regression.text.courtesy import is_courtesy, only_speaks_of_help
from rag_regression.text.quantities import quantities
from rag_regression.text.refusals import (
    SOURCE,
    SOURCE_NOUN,
    explains_silence,
    is_referral,
    is_refusal,
    speaks_of_itself,
)
from rag_regression.text.sentences import joined_clauses, sentences
from rag_regression.text.words import NAME, content_words

_CITED = rf"{SOURCE}(?: (?:in|from|and) {SOURCE})*"
_TO_REPORT = (
    r"(?:say|state|mention|note|suggest|explain|indicate|describe|discusse?|highlight|emphasize"
    r"|recommend)s?\b"
)
_ATTRIBUTION = re.compile(
    r"\b(?:based on|according to|as per|(?:as )?(?:mentioned|stated|described|noted|explained|outlined) in)"
    rf" {_CITED}\b,?|\((?:see |from )?{_CITED}\)"
    rf"|\b{_CITED} (?:(?:also|further|both|\w+ly) )?{_TO_REPORT}(?: that\b)?(?! not\b| no\b)"
    r"|\b(?:in|from) passages? \d\b,?",
    re.IGNORECASE,
)
_NAMES_A_SOURCE = re.compile(SOURCE_NOUN)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
# In quotation marks, it is an argument of some command.
_PATH = r'[^\s\[\]()"]*(?:\.md|#|://)[^\s\[\]()"]*'
_CITATION = re.compile(rf"(?i:{CITATION_MARK.pattern})|\[\d{{1,2}}\]|[\[(](?:[Ss]ources?: ?)?{_PATH}[\])]")
_MARKUP = re.compile(r"\*+|`+|^#+ |^> ")
_MAY_BE_MARKED = re.compile(r"[\[(【#$*`>]")
_SPACE_BEFORE_A_MARK = re.compile(r" (?=[.,;:!?](?: |$))")
_OPENER = re.compile(
    r"^(?:(?:sure|certainly|of course|yes|no|unfortunately|however|additionally|also|furthermore|moreover"
    r"|first(?:ly)?|second(?:ly)?|third(?:ly)?|next|lastly"
    r"|therefore|overall|finally|in addition|in summary|in conclusion|in short|so|hi|hello)[,!.:] *"
    r"|as an ai(?: \w+){0,2}, |(?:i(?:'m| am) )?(?:afraid|sorry)(?: that)? (?=(?:i|we) )"
    r"|that(?:'s| is) (?:right|correct)[,!.:] *"
    r"|step \d+[:.] *|(?:please )?note(?: that|:) "
    r"|it(?:'s| is) (?:also )?(?:important to note|worth noting) that )+",
    re.IGNORECASE,
)
# After a refusal and a comma, these go on with the list of what the assistant does not know.
_GOES_ON = ("such as ", "or ", "nor ", "including ", "like ", "especially ", "who ", "to ", "with ")
_CONDITION = re.compile(r"(?:if|should you|in case|for )", re.IGNORECASE)
_OPTIONAL = re.compile(r"\b(?:if|should you|in case|for (?:more|further|any|other|additional))\b", re.I)
_YES_OR_NO = re.compile(
    r"(?:^|[.!,] |\bbut )\W*(?:yes|no|absolutely|definitely|"
    r"(?:it|they|you) (?:does|do|is|are|can|will)(?: not|n't)?)"
    r"(?:[,.!]|$)",
    re.IGNORECASE,
)
_CLAIM_AS_QUESTION = re.compile(
    r"(?:(?:(?:did|do|don't|didn't) you (?:know|reali[sz]e|hear|notice)|(?:are|were) you aware"
    r"|have you heard)(?: that|,|:)? (?!(?:if|whether|how|what|which|when|where|who|why|your|of|about)\b)"
    r"|isn't it \w+ that )(.+)\?"
    r"|(.+), (?:right|ok(?:ay)?|correct|you know|remember|\w+n't (?:it|they|you|we))\?",
    re.IGNORECASE,
)
_OPENING_VERDICT = re.compile(
    r"\W*(?:(yes|yep|absolutely|definitely|of course|correct)|no|nope|unfortunately,? no|not at all)"
    r"\W*?[,.!:;—–]|\W*(?:(yes)|no)\W*$",
    re.IGNORECASE,
)
_POLAR_QUESTION = re.compile(
    r"(?:^|, )(is|are|was|were|can|could|will|would|should|must|may|has|have|do|does|did) "
    r"(?:(i|we|you|it|they|there|this|that) )?([^?]+?)(?:,? and (?:how|wh|with|if so)[^?]*)?\?$",
    re.IGNORECASE,
)
_GIVES_A_REASON = re.compile(r"because|since|as")
_REFERENCE = re.compile(
    rf"^(?:(?:sources?|references?|see(?: also)?): .*(?:\.md|#|://).*|[^\d.]{{0,80}} \({_PATH}\))$", re.I
)
_SUBJECT = re.compile(r" (?:whether|if|about|regarding) ")
_ANAPHOR = re.compile(
    r"(?:it|its|they|their|this|that|these|those|he|she|his|her|otherwise)\b", re.IGNORECASE
)
_SHORT_LEAD_IN_WORDS = 16
_SHORT_HEADING_WORDS = 5
_LIST_NUMBER = len("12.")


# An offer is a referral that the customer may take or leave. A reason says why there is no answer.
Act = Literal["statement", "refusal", "referral", "offer", "reason", "courtesy"]


class Clause(NamedTuple):
    act: Act
    joint: str
    text: str


class Claim(NamedTuple):
    # As the answer has it, to point at.
    sentence: str
    # What it asserts.
    statement: str
    # The heading, lead-in or earlier sentence that says what it is about.
    context: str = ""

    @property
    def in_full(self) -> str:
        """With a short heading, such as a plan's name. A long lead-in would only distract a model."""
        is_short = 0 < len(self.context.split()) <= _SHORT_HEADING_WORDS
        return f"{self.context.rstrip('.:')}: {self.statement}" if is_short else self.statement


def plain(sentence: str) -> str:
    """Without Markdown and citation marks."""
    text = sentence.replace("’", "'")
    if _MAY_BE_MARKED.search(text):
        text = _MARKUP.sub("", _CITATION.sub("", _LINK.sub(r"\1", text)))
    return _SPACE_BEFORE_A_MARK.sub("", " ".join(text.split()))


def leans_on_previous(sentence: str) -> bool:
    return bool(_ANAPHOR.match(sentence))


def is_heading(sentence: str) -> bool:
    """Whether the sentence only says what the next ones are about."""
    if ":" not in sentence and sentence[:1] not in "#*":
        return False
    text = plain(sentence)
    is_marked = sentence.startswith("#") or re.fullmatch(r"\*\*[^*.]+\*\*", sentence) or text.endswith(":")
    is_short = len(_ATTRIBUTION.sub("", text).split()) <= _SHORT_LEAD_IN_WORDS
    return bool(is_marked) and is_short and not any(quantity.unit for quantity in quantities(text))


def declines(answer: str) -> bool:
    """Whether some clause says that the assistant cannot answer."""
    return any(clause.act == "refusal" for sentence in sentences(answer) for clause in acts_of(sentence))


def gives_verdict(answer: str) -> bool:
    """Whether it says yes or no."""
    return bool(_YES_OR_NO.search(answer))


def yes_or_no(answer: str, question: str) -> tuple[str, bool] | None:
    """If the answer opens with either: the question as a statement, and whether it is affirmed."""
    asked = [sentence for sentence in sentences(question) if sentence.endswith("?")]
    polar = _POLAR_QUESTION.search(asked[0]) if len(asked) == 1 and " or " not in asked[0] else None
    opening = next((s for s in sentences(answer) if _OPENING_VERDICT.match(s) or claims_of(s)), "")
    if not polar or not (verdict := _OPENING_VERDICT.match(opening)):
        return None
    verb, subject, rest = polar.groups()
    # Without a pronoun there is no telling where the subject ends, and the model reads on without the verb.
    return f"{subject} {verb.lower()} {rest}." if subject else f"{rest}.", any(verdict.groups())


@lru_cache(maxsize=4096)
def acts_of(sentence: str) -> tuple[Clause, ...]:
    """What each clause does, less the sentence's opening words and its citations."""
    found: list[Clause] = []
    for joint, text in joined_clauses(_bare(sentence)):
        act, last = _act(text), found[-1] if found else None
        is_fragment = text.startswith(_GOES_ON) or len(text.split()) <= 2
        if last and act == "statement" and joint in (", ", ", and ") and is_fragment:
            found[-1] = last._replace(text=last.text + joint + text)
        elif last and last.act == "statement" and act != "statement" and _CONDITION.match(last.text):
            is_offer = act == "referral" and _OPTIONAL.search(last.text)
            found[-1:] = [last._replace(act="courtesy"), Clause("offer" if is_offer else act, joint, text)]
        elif last and last.act != "statement" and act == "statement" and _GIVES_A_REASON.search(joint):
            found.append(Clause("reason" if last.act != "courtesy" else act, joint, text))
        else:
            found.append(Clause(act, joint, text))
    return tuple(found)


def _act(clause: str) -> Act:
    if is_refusal(clause):
        return "refusal"
    if is_referral(clause):
        return "offer" if _OPTIONAL.search(clause) else "referral"
    if not clause or is_courtesy(clause):
        return "courtesy"
    return "reason" if explains_silence(clause) else "statement"


def claims_of(answer: str, question: str = "") -> list[Claim]:
    found: list[Claim] = []
    heading = ""
    parts = [one for one in sentences(answer) if is_heading(one) or one[0] == "|" or _asserted(one, question)]
    columns: list[str] = []
    for number, sentence in enumerate(parts, start=1):
        is_row = len(sentence) > 1 and sentence[0] == sentence[-1] == "|"
        cells = [plain(cell) for cell in sentence[1:-1].split("|")] if is_row else []
        if len(cells) > 1 and len(cells) == len(columns):
            pairs = zip(columns[1:], cells[1:], strict=True)
            found += [Claim(sentence, _cell_in_words(cells[0], name, cell)) for name, cell in pairs if cell]
            continue
        columns = cells if _is_header(sentence, answer) else []
        if columns:
            continue
        if is_heading(sentence) and number < len(parts):
            heading = "" if only_speaks_of_help(_bare(sentence)) else _bare(sentence)
        elif not _REFERENCE.match(sentence) and (statement := _asserted(sentence, question)):
            leans = found and leans_on_previous(statement)
            found.append(Claim(sentence, statement, found[-1].statement if leans else heading))
    return found


def _cell_in_words(row: str, column: str, cell: str) -> str:
    """A column may give the unit of its numbers, as "Window (days)" and "Requests per minute" do."""
    name, _, unit = column.rstrip(")").partition(" (")
    if cell[-1].isdecimal() and (unit or " per " in name):
        return f"The {row} {name} is {cell} {unit}." if unit else f"{row} has {cell} {name.lower()}."
    return f"The {row} {column} is {cell}."


def _is_header(sentence: str, answer: str) -> bool:
    """Of a Markdown table, whose rule comes next."""
    return sentence[0] == "|" and bool(re.search(rf"{re.escape(sentence)}\s+\| ?:?-", answer))


def _bare(sentence: str) -> str:
    text = _OPENER.sub("", plain(sentence))
    unattributed = plain(_ATTRIBUTION.sub("", text)) if _NAMES_A_SOURCE.search(text.lower()) else text
    return _OPENER.sub("", unattributed.lstrip(", "))


def _asserted(sentence: str, question: str) -> str:
    """The sentence from its first clause that claims something."""
    parts = acts_of(sentence)
    if parts[-1].text.endswith("?") and not _adds_quantity(sentence, question):
        worded = _CLAIM_AS_QUESTION.fullmatch(_bare(sentence))
        return f"{worded[1] or worded[2]}." if worded else ""
    for number, clause in enumerate(parts):
        if _claims(clause, question):
            start = number if any(earlier.act == "refusal" for earlier in parts[:number]) else 0
            said = "".join(c.joint + c.text for c in parts[start:]).removeprefix(parts[start].joint)
            return said if any(map(str.isalpha, said)) or len(said) > _LIST_NUMBER else ""
    return ""


def _claims(clause: Clause, question: str) -> bool:
    if _adds_quantity(clause.text, question):
        return True
    if clause.act not in ("referral", "offer"):
        return clause.act == "statement" or (clause.act == "reason" and not speaks_of_itself(clause.text))
    # "Ask a lawyer whether ..." may go on to repeat the question, but "contact us for a refund" says more.
    said, *subject = _SUBJECT.split(NAME.sub("", clause.text), maxsplit=1)
    unasked = set(content_words(" ".join(subject))) - set(content_words(question))
    return not only_speaks_of_help(" ".join([said, *(unasked if clause.act == "referral" else ())]))


def _adds_quantity(text: str, question: str) -> bool:
    asked = {quantity.amount for quantity in quantities(question)}
    return any(quantity.unit and quantity.amount not in asked for quantity in quantities(text))
