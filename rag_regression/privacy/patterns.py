"""Personal data that has a shape, or a label before it. No checksums: a mistyped card is still someone's card.

Every repeat is bounded or possessive, and starts only at the edge of a word, so that time stays linear.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rag_regression.privacy.lexicon import Kind, fold, is_familiar, kind_of
from rag_regression.privacy.passage import Passage
from rag_regression.privacy.spans import Span


@dataclass(frozen=True)
class Rule:
    """Removes the group named `value`, else the whole match."""

    type: str
    pattern: str
    # The text must match this for the rule to be tried, which spares most texts most rules.
    needs: str = ""
    accepts: Callable[[str], bool] = bool
    sure: bool = True


def _digits(low: int, high: int) -> Callable[[str], bool]:
    return lambda value: low <= sum(map(str.isdigit, value)) <= high


def _is_phone(value: str) -> bool:
    return _digits(8, 18)(value) and not re.fullmatch(_NOT_A_PHONE, value)


def _is_host_address(value: str) -> bool:
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    # Four small numbers are a version, or a public resolver such as 8.8.8.8.
    is_version = re.fullmatch(r"\d\.\d\d?\.\d+\.\d+|\d+\.0\.\d\.\d", value) and not value.startswith("10.")
    return not (address.is_loopback or address.is_unspecified or is_version or value.startswith("255."))


def _is_no_word(value: str) -> bool:
    """Tells "my password is hunter2" from "my password is wrong"."""
    parts = re.split(r"[-/']", fold(value).strip("\"'*()[]<>.,!?:;"))
    return not all(not part or is_familiar(part) or kind_of(part) in _WORD_KINDS for part in parts)


def _is_random(value: str) -> bool:
    changes = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d", value))
    return changes >= len(value) / 5 and value != value.lower() and any(map(str.isdigit, value))


def _is_own_folder(value: str) -> bool:
    return not re.fullmatch(
        r"public|default|shared|all users|admin\w*|owner|me|runner|x+|(your|my)?[ _-]?(user)?[ _-]?(name)?",
        value,
        re.I,
    )


_WORD_KINDS = (Kind.ORDINARY, Kind.PRODUCT)
_NOT_A_PHONE = (
    r"(?:19|20)\d\d([-./ ])\d\d?\1\d\d?(?:[ -]\d{1,6})?|\d\d?([-./ ])\d\d?\2(?:19|20)\d\d(?: \d{1,4})?"  # a date
    r"|\d{1,3}(?:\.\d{1,3}){3}|[1-9]\d{0,2}\.\d{1,2}\.[\d.]+|\d+\.\d+"  # an IP address, a version, an amount
    r"|(?:19|20)\d\d[- ](?:19|20)\d\d|[1-9]\d{0,2}(?:[ .]\d00)+|\d+00-\d+00|\d{3}[ -]\d\.\d\.\d+"  # ranges, SMTP codes
)
_IS = r"(?: {0,3}(?:is|was|are|it's|its|[:=#-])){0,3} {0,3}"
_MAIL_HOSTS = r"g ?mail|gmal|gamil|googlemail|yahoo|ymail|hotmail|outlook|rediff|icloud|aol|proton"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    rf"\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}|(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? ?)?"
    r"(?:\d{4})?(?<! )|\d{4,8}"
)
_PASSWORD = r"pass ?(?:word|code|phrase)|passwd|pwd"

RULES = (
    Rule(
        "EMAIL",
        r"(?<![\w.+'-])'?(?P<value>\w[\w.+'-]{0,80}+(?:@ ?|%40| @ )[\w-]{1,63}+(?:[.,](?=\w)[\w-]{1,63}+){1,6})",
        "@|%40",
    ),
    Rule("EMAIL", r"(?<![\w.+-])\w[\w.+-]{0,80}+@[a-z][\w-]{1,63}+", "@", sure=False),
    Rule(
        "EMAIL",
        r"(?<![\w.+-])[\w.+-]{1,64}+(?: dot \w{1,30}+){0,3}(?: ?[(\[{<]at[)\]}>] ?[\w.-]{1,64}+(?<!\.)"
        r"(?: ?[(\[{<]?dot[)\]}>]? ?\w{1,30}+){0,3}| at [\w-]{1,64}+(?: [(\[]?dot[)\]]? \w{1,30}+){1,3})",
        r"at[)\]}>]|dot[ )\]]",
    ),
    # Voice and chat transcripts lose the "@" and the dots.
    Rule(
        "EMAIL",
        rf"\b(?:(?!(?:is|id|and|address|please|to)\b)[a-z]{{1,30}}+ (?:\d{{1,6}}+ (?:[a-z]{{1,20}} )??)?)??(?<![@.])\b(?:\w{{0,40}}(?:{_MAIL_HOSTS}|mail) ?co[mn]?"
        rf"(?:in|uk)?|\w{{3,40}}(?:{_MAIL_HOSTS})|\w{{8,40}}com)\b(?![@.]\w)",
        rf"co[mn]?(?:in|uk)?\b|\w(?:{_MAIL_HOSTS})\b",
        lambda value: _is_no_word(value.split()[-1]),
        sure=False,
    ),
    Rule(
        "SECRET",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----[\w+/=\s:,]*+(?:-----END [A-Z ]{0,40}-----)?",
        "-----",
    ),
    Rule("SECRET", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?", "eyj"),
    Rule(
        "SECRET",
        r"(?<![\w-])(?:(?:[a-z]{2,8}_(?:live|test|key|pat)|sk|pk|rk|gh[pousr]|glpat|xox[abprs]|whsec|hf|npm|shpat)[_-]"
        r"[\w-]{10,}+|(?-i:AKIA|ASIA|AIza)[\w-]{16,}+)",
        r"[_-]\w{4}|akia|asia|aiza",
        lambda value: bool(re.search(r"\d|[a-z][A-Z]", value)),
    ),
    Rule("SECRET", r"(?<![\w+=-])[\w+-]{24,}+={0,2}", r"\w{16}", _is_random, sure=False),
    Rule(
        "SECRET", r"\b(?:bearer|authorization: basic) (?P<value>[\w.+/=~-]{8,}+)", "bearer|basic", _is_no_word
    ),
    Rule("SECRET", r"://(?P<value>[^\s:/@]{0,64}+:[^\s/@]{1,128}+)@", "://"),
    Rule(
        "SECRET",
        rf"(?<![a-z])(?:{_PASSWORD}|pass|pw|secret|token|(?:api|access|secret|licen[sc]e|product)[ _-]?key)[\"']?"
        r" {0,3}(?:(?:is|was) {0,3}:?|[:=]) {0,3}[\"']?(?P<value>[^\s\"']{3,200}[^\s\"'.,;])",
        "pass|pw|secret|token|key",
        _is_no_word,
    ),
    Rule(
        "SECRET",
        rf"(?<![a-z])(?:{_PASSWORD}|pass|pw|secret|token|key)[\"']?(?: (?:is|was|to))?[:=]? {{0,3}}[\"']?"
        r"(?P<value>(?=[^\s\d]{0,40}\d)[^\s\"']{3,200})(?<![.,;?)])(?! (?:char|digit|time|day|hour|min|letter))",
        "pass|pw|secret|token|key",
        lambda value: not re.fullmatch(r"\d{1,3}(?:-\w+|[a-z]{1,2})|2fa|oauth2|\(?\d\d?\)?", value, re.I),
        sure=False,
    ),
    Rule(
        "SECRET",
        rf"\b(?:{_PASSWORD})(?: is:?|[:=]| ) {{0,3}}(?P<value>[a-z]{{1,20}}+ \d{{1,8}}+(?: [a-z]{{1,3}})?) {{0,3}}$",
        "pass|pwd",
        lambda value: (
            value.split()[0].lower() not in ("is", "on", "in", "for", "to", "since", "error", "code")
        ),
        sure=False,
    ),
    Rule("SECRET", rf"\b(?:{_PASSWORD}) ?[:=] ?(?P<value>\w{{3,40}}+) {{0,3}}$", "pass|pwd", sure=False),
    Rule(
        "SECRET",
        rf"\b(?:pin|cvv|cvc|otp|(?:security|verification|recovery|backup|one-time) code)(?: code| number)?{_IS}"
        r"(?P<value>\d{3,8}+(?:[ -]\d{3,5}+){0,3})\b",
        "pin|cv[vc]|otp|code",
    ),
    Rule(
        "IBAN",
        r"\b[a-z]{2}\d\d(?:[a-z0-9]{11,30}+|(?:[ -](?:(?-i:[A-Z]{4})|(?=[a-z]{0,3}\d)[a-z0-9]{4}|[a-z]{4}(?= \d))){2,7}"
        r"(?:[ -]\d[a-z0-9]{0,3})?)\b",
        r"\b[a-z]{2}\d\d",
        lambda value: _digits(10, 34)(value) and not re.fullmatch("[0-9a-f]{16,}", value),
    ),
    Rule(
        "CARD",
        r"(?<![\w.-])(?:\d{4}(?:[ .-]{1,3}\d{3,6}+){2,4}(?:[ -]\d{1,2}+)?|[3-6]\d{12,18}+)(?![\w-])",
        r"\d{4}",
        _digits(13, 20),
    ),
    Rule("CARD", r"(?<![\w*•])(?:\d{4,6}[ -]?)?(?:[x*•]{4}[ -]?){1,3}(?P<value>\d{4})\b", r"[x*•]{4}"),
    Rule(
        "IP",
        r"(?<![\w.])(?<!version )(?<!build )\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
        r"\d\.\d",
        _is_host_address,
    ),
    Rule(
        "IP",
        r"(?<![\w:])[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])",
        r"[0-9a-f]{3}:[0-9a-f:]",
        _is_host_address,
    ),
    Rule("ID", r"(?<![\w:-])[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}(?![\w:-])", r"[:-]\w\w[:-]"),
    Rule("ID", r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])", r"\d-\d"),
    Rule("ID", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", r"-\w{4}-", sure=False),
    Rule(
        "PHONE",
        r"(?<![\w+])(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d{1,12}+(?:[ .-]\d{1,8}+){0,5}"
        r"|(?<![.-])(?:1[ .-])?(?:\(\d{2,5}\) ?\d{3,4}[ .-]?|\d{3}[.-]\d{3}[.-])\d{3,4})(?: ?(?:x|ext\.?) ?\d{1,6})?(?!\w)",
        r"\d\d",
        _digits(8, 21),
    ),
    Rule(
        "PHONE",
        r"(?<![\w.,:/$€£-])(?<!port )(?<!ports )(?<!build )(?<!version )(?<!error )(?<!code )"
        r"(?:\(\d{1,5}\)[ -]?)?\d{1,8}+(?:[ .-]\d{2,8}+){1,5}(?:x\d{1,6})?(?![\w:/]|[.,]\d)",
        r"\d[ .-]\d",
        _is_phone,
        sure=False,
    ),
    Rule(
        "PHONE",
        r"\b(?:(?:tele)?phone|mobile|cell|tel|fax|desk|whatsapp|(?:call|text|reach) (?:me|us)(?: back)?(?: at| on)?)"
        rf"(?: number| no)?\.?{_IS}(?P<value>\(?\d[\d ().-]{{5,20}}\d)(?![\w:])",
        r"\d\d",
        lambda value: _digits(7, 18)(value) and not re.fullmatch(_NOT_A_PHONE, value),
    ),
    Rule(
        "USERNAME",
        r"(?:\b[a-z]:[\\/]{1,2}(?:users|documents and settings)|(?<![\w.])/(?-i:Users|home)|\\users)[\\/]{1,2}"
        r"(?P<value>\w[\w.'-]{0,40}+(?:(?: [\w.'-]{1,30}+){1,2}(?=[\\/]))?)",
        r"(?:users|home|settings)[\\/]",
        _is_own_folder,
    ),
    Rule(
        "USERNAME",
        r"(?<![\w@./\]])(?:@|/?u/)\w(?:[\w.-]{0,38}\w)(?![\w@/])",
        "@|u/",
        lambda v: _is_no_word(v[1:]) and "." not in v,
    ),
    Rule("USERNAME", r"(?<![\w@./\]])@(?!media|import|mention|namespace)[a-z][\w.]{1,38}\w", "@", sure=False),
    Rule(
        "USERNAME",
        r"\b(?:user ?(?:name|id)|login(?: name| id)?|handle|screen ?name|nickname|(?:logged|signed) in as|user(?= ?[:=]))"
        rf"\b{_IS}[\"']?(?P<value>\w[\w.\\-]{{1,40}}\w)(?![\w@])",
        "user|log|handle|name|signed",
        lambda value: _is_no_word(value) and not value.isdigit() and kind_of(fold(value)) is not Kind.TYPO,
        sure=False,
    ),
    Rule(
        "DATE",
        rf"\b(?:born|birth(?:day|date)?|dob|d\.o\.b)\b[^\d\n]{{0,16}}?(?P<value>{_DATE})\b",
        r"born|birth|d\.?o\.?b",
    ),
    # In a support ticket, a full date from the last century is a birthday.
    Rule(
        "DATE",
        r"(?<![\w./-])(?:\d\d?([-./])\d\d?\1(?:19\d\d|200\d)|(?:19\d\d|200\d)-\d\d-\d\d(?: [\d:]{8})?)\b",
        "19|200",
        sure=False,
    ),
    Rule(
        "AGE",
        r"\b(?P<value>\d\d?)[ -](?:(?:years?|yrs?)[ -]old\b(?! (?:pc|computer|laptop|account|profile|phone))|y/?o\b)",
        r"old|\d y",
        sure=False,
    ),
    Rule(
        "AGE",
        r"\b(?:turn(?:ed|s|ing)?|aged?:?|age of|(?:i am|i'm|s?he is|s?he's|s?he was|when (?:i was|they were))(?: now)?) "
        r"(?P<value>\d\d?)(?= {0,3}(?:$|[.,;!?](?!\d)|and\b|but\b))",
        r" \d",
        sure=False,
    ),
)
_FLAGS = re.IGNORECASE | re.MULTILINE


class PatternFinder:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [(rule, re.compile(rule.needs), re.compile(rule.pattern, _FLAGS)) for rule in rules]

    def __call__(self, passage: Passage) -> Iterator[Span]:
        lowered = passage.text.lower()
        for rule, needs, pattern in self._rules:
            if needs.search(lowered):
                group = pattern.groupindex.get("value", 0)
                for match in pattern.finditer(passage.text):
                    if match[group] and rule.accepts(match[group]):
                        yield Span(*match.span(group), rule.type, rule.sure)
