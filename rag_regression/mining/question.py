"""Trimming a ticket to its question, in the customer's own words. The cues are English."""

import re

from rag_regression.privacy.placeholders import PLACEHOLDER
from rag_regression.text.courtesy import is_courtesy
from rag_regression.text.sentences import sentences
from rag_regression.text.terms import stem
from rag_regression.text.words import content_words, words

_TARGET_WORDS = 45
_MAX_WORDS = 70
_MAX_CHARACTERS = 600
_MAX_SENTENCES = 3
_READ_CHARACTERS = 5000

_SLOT = r"\[[A-Z_]+_\d+\]"
_SLOTS = rf"{_SLOT}(?:(?:,| and| or|, and)? {_SLOT})*"
_WHO = r"\[(?:PERSON|ORG\w*|COMPANY|USERNAME)_\d+\]"
# What a sentence reads better without, once the personal data in it has gone.
_ASIDES = re.compile(
    rf"^(?:(?:I'm|I am|this is|my name is|it's) {_WHO}|{_WHO} here)(?:,? (?:from|at|of|with) {_SLOT})?"
    r"(?: here)?(?:[,.:;]| and\b)\s*"
    rf"|^{_WHO}[,:]\s+|^(?:hi|hello|hey)\b[,!]? "
    rf"| ?\([^()]{{0,40}}{_SLOT}[^()]{{0,40}}\)"
    rf"|, (?:of )?{_SLOTS}(?=[,.?!]|$)(?:,(?! of))?"
    rf"|(?<=[.?!]) {_SLOTS}$"
    r"|(?<=:) 1\.$| ?\(https?://[^\s()]+\)",
    re.IGNORECASE,
)
_SUBJECT_WRAPPING = re.compile(
    r"^(?:(?:re|fwd?|aw|wg|urgent|help|question)\s*[:!-]+\s*|\[[^\]_]{1,30}\]\s*)+", re.I
)
_EMPTY_WORDS = frozenset(
    """advice advise anybody anyone anything appreciate asap assist assistance else fix fixed go going got
    happen happened happening help helpful idea ideas issue know matter need now one possible problem question
    resolve solution solve somebody someone something suggest suggestion suggestions tell thoughts urgent way
    what's wrong get give make correct missing cause causing clue clues look see
    doesn't doesnt not subject untitled work working no""".split()  # noqa: SIM905
)
_ASKS = re.compile(
    r"\?|^(?:how|what|why|where|when|which|is there|can (?:i|we|you)|please)\b"
    r"|\b(?:(?:would|'d) like to|(?:want|need|wish|trying) to|wondering)\b",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"n['’]t\b|\b(?:not|no|cannot|cant|wont|unable|errors?|fail\w*|stopp?\w*|missing|lost|gone|disappear\w*|"
    r"keeps?|stuck|crash\w*|freez\w*|slow\w*|twice|wrong|says|blank|instead)\b",
    re.IGNORECASE,
)
_ALREADY_TRIED = re.compile(
    r"\b(?:(?:have|'ve|ve) (?:\w+ )?(?:tried|checked|searched|looked|read)|i (?:also )?(?:tried|checked)|"
    r"to no avail|no luck)\b",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"\b(?:it|this|that|these|those|them|they)\b", re.IGNORECASE)
_CARRIES_ON = re.compile(
    r"^(?:but|so|however|also|and|or|then|now|i\.e\.|if (?:so|not)|(?:i|we) also|"
    r"for example|which (?:says|is|means)|(?:is|does|will|can) (?:this|that|it)|"
    r"(?:after|before|since) (?:(?:i|we) \w+ )?(?:this|that|then)|"
    r"it|this|that|these|they|he|she|same)\b",
    re.I,
)
_SHOWS = re.compile(r"\b(?:attached|screen ?(?:shot|capture)s?|(?:see|shown) (?:above|below))\b|@|://", re.I)
_BARE_QUESTION = re.compile(r"(?:why|what|how|when|where|who|which)\b.{0,40}\?", re.IGNORECASE)


def question_of(subject: str | None, body: str | None) -> str:
    """The few sentences of a cleaned ticket that say what is asked, in their order. Empty if none does."""
    title = _tidy(_SUBJECT_WRAPPING.sub("", (subject or "")[:_READ_CHARACTERS]))
    said = list(dict.fromkeys(map(_tidy, sentences(_unwrapped((body or "")[:_READ_CHARACTERS])))))
    useful = [sentence for sentence in said if _is_useful(sentence)]
    if not useful and not _topic(title):
        useful = [
            sentence for sentence in said if _topic(sentence) and not is_courtesy(sentence, by_customer=True)
        ]
    kept = _best_sentences(useful, title)
    if _title_helps(title, kept, is_whole=len(words(" ".join(useful))) <= _TARGET_WORDS):
        kept = [title, *(sentence for sentence in kept if not _topic(sentence) <= _topic(title))]
    if kept and not any(map(_ASKS.search, kept)):
        kept += [sentence for sentence in said if _BARE_QUESTION.fullmatch(sentence)][:1]
    ended = [s if re.search(r"[.?!:…。？！][\"'”’)]?$", s) else f"{s}." for s in kept[:-1]]
    return _cut(" ".join([*ended, *kept[-1:]]))


def stands_alone(question: str) -> bool:
    """Whether it asks something or says what is wrong, and needs no picture or earlier message."""
    speaks = _ASKS.search(question) or _TROUBLE.search(question)
    return bool(speaks) and not (_CARRIES_ON.match(question) or _SHOWS.search(question))


def _title_helps(title: str, kept: list[str], is_whole: bool) -> bool:
    named, told = _topic(title), _topic(" ".join(kept))
    if not named - told:
        return False
    if len(told) < 5 or _leans_back(kept[0]):
        return True
    return len(named) >= 3 and len(named - told) > len(named) / 3 if is_whole else len(named) >= 2


def _best_sentences(useful: list[str], title: str) -> list[str]:
    named = _topic(title)
    if len(useful) <= _MAX_SENTENCES + 1 and len(words(" ".join([title, *useful]))) <= _TARGET_WORDS:
        return _without_small_talk(useful, named)

    def merit(position: int) -> float:
        sentence = useful[position]
        return (
            3 * bool(_ASKS.search(sentence) and len(_topic(sentence)) > 2)
            + 1.5 * bool(_TROUBLE.search(sentence))
            + min(3, len(_topic(sentence) & named))
            + 2.5 / (1 + position)
            - 2.5 * bool(_ALREADY_TRIED.search(sentence))
            - 2 * bool(PLACEHOLDER.search(sentence) or "://" in sentence)
            - len(words(sentence)) / 25
            - 0.1 * position
        )

    chosen: set[int] = set()
    for position in sorted(range(len(useful)), key=merit, reverse=True):
        first = position
        while first > 0 and _leans_back(useful[first]):
            first -= 1
        more = chosen | set(range(first, position + 1))
        length = len(words(" ".join([title, *(useful[n] for n in more)])))
        if chosen and (len(more) > _MAX_SENTENCES or length > _TARGET_WORDS or merit(position) < 1):
            continue
        if len(more) <= _MAX_SENTENCES and length <= _MAX_WORDS:
            chosen = more
    # Where no sentence fits whole, a telling title is better than half of one.
    return [useful[n] for n in sorted(chosen)] or ([] if len(named) > 3 else useful[:1])


def _without_small_talk(useful: list[str], named: set[str]) -> list[str]:
    """Drop a remark that asks nothing, reports nothing and shares no word, if the rest can stand alone."""
    kept = []
    for position, sentence in enumerate(useful):
        rest = named | _topic(" ".join(useful[:position] + useful[position + 1 :]))
        is_needed = any(map(_leans_back, useful[position : position + 2])) or any(map(str.isdigit, sentence))
        speaks = _ASKS.search(sentence) or _TROUBLE.search(sentence) or rest & _topic(sentence)
        if is_needed or speaks or len(rest) <= len(_topic(sentence)) or not sentence.isascii():
            kept.append(sentence)
    return kept or useful


def _leans_back(sentence: str) -> bool:
    """Whether the sentence means little without the one before it."""
    return bool(_CARRIES_ON.match(sentence) or (len(_topic(sentence)) < 5 and _POINTS_BACK.search(sentence)))


def _is_useful(sentence: str) -> bool:
    topic = _topic(sentence)
    if is_courtesy(sentence, by_customer=True) and not (
        len(topic) > 3 and (_TROUBLE.search(sentence) or "?" in sentence)
    ):
        return False
    if PLACEHOLDER.search(sentence) and not (_ASKS.search(sentence) or _TROUBLE.search(sentence)):
        return len(topic) >= 3
    return len(topic) >= (1 if _ASKS.search(sentence) or _TROUBLE.search(sentence) else 2)


def _topic(text: str) -> set[str]:
    return {stem(word) for word in content_words(PLACEHOLDER.sub(" ", text)) if word not in _EMPTY_WORDS}


def _unwrapped(text: str) -> str:
    """Join the lines of a sentence that a mail program broke, or that goes on after a colon."""
    return re.sub(r"(?<=[^\n]{50}[\w,])\n(?=[a-z])|(?<=:)\n+(?=[^\n-])", " ", text)


def _tidy(sentence: str) -> str:
    return " ".join(_ASIDES.sub("", sentence).split())


def _cut(text: str) -> str:
    short = " ".join(text.split()[:_MAX_WORDS])
    if len(short) > _MAX_CHARACTERS:
        short = short[:_MAX_CHARACTERS].rsplit(" ", 1)[0]
    return short if short == text else f"{short}…"
