"""Passwords, tokens, cards and machines' addresses. No checksums: a mistyped card is still someone's."""

import ipaddress
import re

from rag_regression.privacy.finders.patterns import IS, Rule, count_digits, is_no_word

_PASSWORD = r"(?:pass ?(?:word|code|phrase)|passwd|pwd)"
_SECRET = (
    rf"(?<![a-z])(?:{_PASSWORD}|pass|pw|secret|token|(?:api|access|secret|licen[sc]e|product)[ _-]?key)[\"']?"
)
_STATED_SECRET = (
    rf"{_SECRET} {{0,3}}(?:(?:is|was) {{0,3}}:?|[:=]) {{0,3}}[\"']?(?P<value>[^\s\"']{{3,200}}[^\s\"'.,;])"
)
_SECRET_WORDS = "pass|pw|secret|token|key"
_TOKEN_PREFIX = r"[a-z]{2,8}_(?:live|test|key|pat)|[spr]k|gh[pousr]|glpat|xox[abprs]|whsec|hf|npm|shpat"
_IBAN_GROUP = r"(?-i:[A-Z]{4})|(?=[a-z]{0,3}\d)[a-z0-9]{4}|[a-z]{4}(?= \d)"
# Four small numbers are a version, or a public resolver such as 8.8.8.8.
_VERSION = re.compile(r"\d\.\d\.\d\.\d+|(?!10\.)\d+\.0\.\d\.\d")


def _is_random(value: str) -> bool:
    changes = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d", value))
    return changes >= len(value) / 5 and value != value.lower() and count_digits(value) > 0


def _is_host_address(value: str) -> bool:
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    return not (
        address.is_loopback or address.is_unspecified or _VERSION.fullmatch(value) or value[:4] == "255."
    )


_SECRETS = (
    Rule(
        "SECRET",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----[\w+/=\s:,]*+(?:-----END [A-Z ]{0,40}-----)?",
        needs="-----",
    ),
    # A JSON Web Token.
    Rule("SECRET", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)?", needs="eyj"),
    Rule(
        "SECRET",
        rf"(?<![\w-])(?:(?:{_TOKEN_PREFIX})[_-][\w-]{{10,}}+|(?-i:AKIA|ASIA|AIza)[\w-]{{16,}}+)",
        needs=r"[_-]\w{4}|akia|asia|aiza",
        accepts=lambda value: bool(re.search(r"\d|[a-z][A-Z]", value)),
    ),
    Rule("SECRET", r"(?<![\w+=-])[\w+-]{24,}+={0,2}", needs=r"\w{16}", accepts=_is_random, sure=False),
    Rule(
        "SECRET",
        r"\b(?:bearer|authorization: basic) (?P<value>[\w.+/=~-]{8,}+)",
        needs="bearer|basic",
        accepts=is_no_word,
    ),
    # https://jo:hunter2@host
    Rule("SECRET", r"://(?P<value>[^\s:/@]{0,64}+:[^\s/@]{1,128}+)@", needs="://"),
    # curl -u jo:hunter2
    Rule(
        "SECRET", r" (?:-u|--user)[ =][\"']?(?P<value>[a-z][\w.@+-]{0,80}+:[^\s\"']{1,200}+)", needs=" --?u"
    ),
    # Where passwords are the topic, the way that people make one: "the old one was Winter2025!".
    Rule(
        "SECRET",
        r"(?<![\w-])(?-i:[A-Z][a-z]{3,20}+)(?:\d{2,6}+[!@#$%&*]{1,3}+|[!@#$%&*]\d{1,6}+)(?!\w)",
        needs=_PASSWORD,
        sure=False,
    ),
    # My password is hunter2. With letters alone, it could be a misspelt "incorrect".
    Rule(
        "SECRET", _STATED_SECRET, _SECRET_WORDS, lambda value: count_digits(value) > 0 and is_no_word(value)
    ),
    Rule("SECRET", _STATED_SECRET, _SECRET_WORDS, is_no_word, sure=False),
    Rule("SECRET", rf'\b{_PASSWORD}{IS}"(?P<value>[^"\n]{{4,60}})"', needs="pass|pwd", sure=False),
    # I changed the password to hunter2, but not: password 12 characters, password 2FA.
    Rule(
        "SECRET",
        rf"{_SECRET}(?: (?:is|was|to))?[:=]? {{1,3}}[\"']?"
        rf"(?P<value>(?=[^\s\d]{{0,40}}\d)[^\s\"']{{2,200}}[^\s\"'.,;?)])"
        r"(?! (?:char|digit|time|day|hour|min|letter))",
        needs=_SECRET_WORDS,
        accepts=lambda value: not re.fullmatch(r"(?i)\d{1,3}(?:-\w+|[a-z]{1,2})|oauth2", value),
        sure=False,
    ),
    # At the end of a line even a word counts: "password: sunshine", "password is bill 849".
    Rule(
        "SECRET",
        rf"\b{_PASSWORD}(?: ?[:=] ?|(?: is)? (?=[a-z]{{1,20}}+ \d))(?!(?:is|on|in|for|to|since|error|code)\b)"
        r"(?P<value>\w{2,40}+(?: \d{1,8}+(?: [a-z]{1,3})?)?) {0,3}$",
        needs="pass|pwd",
        sure=False,
    ),
    Rule(
        "SECRET",
        rf"\b(?:pin|cvv|cvc|otp|(?:security|verification|recovery|backup|one-time) code)"
        rf"(?: code| number)?{IS}"
        r"(?P<value>\d{3,8}+(?:[ -]\d{3,5}+){0,3})\b",
        needs="pin|cv[vc]|otp|code",
    ),
)

_ACCOUNTS = (
    Rule(
        "IBAN",
        rf"\b[a-z]{{2}}\d\d(?:[a-z0-9]{{11,30}}+|(?:[ -](?:{_IBAN_GROUP})){{2,7}}"
        rf"(?:[ -]\d[a-z0-9]{{0,3}})?)\b",
        needs=r"\b[a-z]{2}\d\d",
        accepts=lambda value: count_digits(value) >= 10 and not re.fullmatch("[0-9a-f-]{16,}", value),
    ),
    Rule(
        "CARD",
        r"(?<![\w.-])(?:\d{4}(?:[ .-]{1,3}\d{3,6}+){2,4}(?:[ -]\d{1,2}+)?|[3-6]\d{12,18}+)(?![\w-])",
        needs=r"\d{4}",
        accepts=lambda value: 13 <= count_digits(value) <= 20,
    ),
    Rule(
        "CARD",
        rf"\bexp(?:iry|ires|iration)?(?: date)?\.?{IS}(?P<value>[01]?\d ?/ ?(?:20)?\d\d)\b(?!/)",
        "exp",
    ),
    # **** **** **** 4242
    Rule("CARD", r"(?<![\w*•])(?:[x*•]{4}[ -]?){1,3}(?P<value>\d{4})\b", needs=r"[x*•]{4}"),
    Rule("ID", rf"\bsort code{IS}(?P<value>\d\d[ -]?\d\d[ -]?\d\d)\b", needs="sort code"),
    Rule(
        "IBAN",
        rf"\b(?:bic|swift)(?: code)?{IS}(?P<value>(?-i:[A-Z]{{6}}[A-Z\d]{{2,5}}))\b",
        "bic|swift",
        is_no_word,
    ),
    # A US social security number.
    Rule("ID", r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])", needs=r"\d-\d"),
    # A UUID.
    Rule("ID", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", needs=r"-\w{4}-", sure=False),
)

_MACHINES = (
    Rule(
        "IP",
        r"(?<![\w.])(?<!version )(?<!build )\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
        needs=r"\d\.\d",
        accepts=_is_host_address,
    ),
    Rule(
        "IP",
        r"(?<![\w:])[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])",
        needs=r"[0-9a-f]{3}:[0-9a-f:]",
        accepts=_is_host_address,
    ),
    # The server in a Windows share's path.
    Rule("URL", r"(?<![^\s\"'(])\\\\(?P<value>\w[\w.-]{1,80}+)\\\w", needs=r"\\\\", sure=False),
    # A MAC address.
    Rule(
        "ID", r"(?<![\w:-])[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}(?![\w:-])", needs=r"[:-]\w\w[:-]"
    ),
)

CREDENTIAL_RULES = (*_SECRETS, *_ACCOUNTS, *_MACHINES)
