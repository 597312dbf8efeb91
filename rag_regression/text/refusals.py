"""Whether a clause declines to answer, or sends the customer to someone else.

The patterns read lower case, which is several times quicker than ignoring case.
"""

import re

SOURCE_NOUN = (
    r"passages?|documents?|documentation|context|sources?|articles?|information|texts?|help cent(?:er|re)"
    r"|knowledge base|polic(?:y|ies)"
)
SOURCE = (
    r"(?:(?:the|our|these|this|your|my) )?"
    r"(?:(?:given|provided|available|above|retrieved|first|second|third|help|relevant) )?"
    rf"(?:{SOURCE_NOUN})(?: #?\d\b(?:(?:,| and|, and| &) (?:passage )?\d\b)*)?"
    r"(?: (?:provided|given|available|i have))?"
)
_BE = r"(?:'m|'re| am| are| was| really| simply)? "
_CANNOT = (
    r"(?:can ?not|can't|could ?not|couldn't|unable to|(?:not|(?:won't|will not) be|wasn't) able to|"
    r"not (?:in a position|allowed|authori[sz]ed|qualified|permitted) to)"
)
_ANSWER = (
    r"(?:\w+ly )?(?:answer|find|confirm|say|tell|advise|help|assist|verify|determine|comment"
    r"|(?:give|provide|offer) .{0,40}?(?:advice|answer|information|opinion|confirmation|details|guidance))"
)
_COVER = (
    r"(?:\w+ly |seem to |appear to )?"
    r"(?:provide|contain|mention|specify|say|state|cover|address|answer|include|have|discuss|explain)"
)
_KNOWLEDGE = r"(?:info(?:rmation)?|answers?|details|access|data|context|visibility|ability|mention)"
# "We can't refund that" is a claim about policy. A refusal is about what the assistant knows or may say.
_REFUSAL = re.compile(
    rf"(?:i{_BE}{_CANNOT}(?! (?:see|find|think of) (?:any|a) (?:problem|issue|reason)| see why"
    r"|.{1,40} enough\W*$)"
    rf"|we{_BE}{_CANNOT} {_ANSWER}|\(?{_CANNOT} (?:answer|determine)"
    rf"|(?:i|we) (?:\w+ly )?(?:do|did)(?: not|n't) (?:know|find|see any (?:info|mention)\w*"
    rf"|have .{{0,40}}?{_KNOWLEDGE})"
    r"|i(?:'m| am) not (?:sure|certain|qualified|an? (?:\w+ )?(?:lawyer|attorney|doctor|advis[eo]r))"
    rf"|(?:there is|there's|(?:i|we) (?:have|found)) (?:no|not enough|insufficient) (?:\w+ )?"
    rf"(?:{_KNOWLEDGE}|evidence|way to (?:know|tell|see|check))|i found (?:no|nothing)"
    rf"|(?:no|not enough|insufficient) (?:\w+ )?(?:{_KNOWLEDGE}|{SOURCE}|evidence|results?)"
    r"(?: (?:was|were|is|are|could be))?(?: found| available| on| about| to answer|\W*$)"
    rf"|(?:none of|neither of|nothing in|no) {SOURCE} {_COVER}e?s?"
    rf"|{SOURCE} (?:(?:do|does)(?: not|n't) {_COVER}|(?:is|are) silent"
    rf"|(?:has|have) no(?:thing| {_KNOWLEDGE}))"
    r"|.{0,120}\b(?:is|are)(?: not|n't) (?:\w+ly )?(?:mentioned|specified|stated"
    rf"|(?:available|covered|found|included|addressed) (?:in|by) {SOURCE})"
    r"|it(?:'s not| is not| isn't) possible (?:for me )?to (?:answer|determine|say|tell)"
    r"|.{0,60}\b(?:outside|beyond) (?:of )?(?:(?:my|the) (?:scope|expertise|knowledge)|what i)"
    r"|.{0,60}(?:\bnot|n't) something i(?: can|'m able| am able)"
    rf"|(?:that|this)(?:'s| is) an? (?:\w+ )?question (?:that )?(?:i|we){_BE}{_CANNOT}"
    r"|empty response\W*$)(?!\w)",
)
_PERSON = re.compile(
    r"\b(?:support|legal|lawyer|attorney|counsel|solicitor|team|agent|human|person|specialist|manager|us|"
    r"professional|expert|advis[eo]r|officer|accountant|doctor|colleague|someone|representative|staff)s?\b",
)
_EXPERT = re.compile(
    r"\b(?:lawyer|attorney|counsel|specialist|professional|expert|human|person|member of (?:the|our) team)\b",
)
_SENDS_TO = re.compile(
    r"\b(?:contact|reach(?:ing)? out|get(?:ting)? in touch|consult|(?:speak|talk)(?:ing)? (?:to|with)|ask\b|"
    r"check(?:ing)? with|(?:answered|handled|addressed|reviewed|directed) (?:by|to)|"
    r"(?:question|matter|one) for|seek)\w* (?:[\w']+ ){0,4}$",
)
_WILL_HELP = re.compile(
    r" (?:who )?(?:can|will|would|should)(?: be able to| be happy to)? "
    r"(?:help|assist|advise|answer|follow up|get back|be in touch|take over|contact you|look into)",
)
_HANDS_ON = re.compile(
    r"\b(?:question|request|ticket|conversation|this) (?:has been|is being|will be) "
    r"(?:escalated|transferred|forwarded|passed (?:on|to))"
    r"|\b(?:i'll|i will|i'm|i am|let me|i have|i've|i can|shall i|me to) (?:\w+ ){0,2}"
    r"(?:escalat|transfer|(?:hand|pass)(?:ing|ed)? (?:you|this|your)|(?:connect|put)(?:t?ing)? you|forward)",
)
_OF_ITSELF = re.compile(r"\b(?:i|me|my)\b")
_QUOTED = re.compile(r'["“][^"“”]{1,80}["”]')
_OPINION = re.compile(
    r"\b(?:think|believe|guess that|suspect|expect|assume|recommend|suggest|worry|can (?:confirm|say|tell)|"
    r"see (?:any|a|no|why|that)|(?:would|'d) say|assure|guarantee|promise|enough|"
    r"my (?:\w+ )?(?:read|view|opinion|guess|take|advice|understanding)|i(?:'ve| have) \w+ed)\b",
)
_DEFERS = re.compile(
    r"\b(?:depends on|(?:needs?|requires?) (?:\w+ ){0,3}(?:review|advice|access)|rephras|"
    r"(?:it|that|this)(?:'s| is) an? (?:\w+ ){0,2}question|they(?: can| will|'ll) |that sounds)",
)
_DIRECTION = re.compile(
    r"(?:^|\b(?:can|could|please|to|or|should) )(?:\w+ )?"
    r"(?:see|check|find|view|look|search|download|visit|go to|open|send|ask|contact)\b"
    r"|\b(?:is|are) (?:shown|listed|available) (?:in|under|on|from|at)\b",
)
_FAILURE = re.compile(
    r"\W*(?:(?:sorry|oops|apologies|http|\d{3})\W+)*(?:(?:\w*error|\w*exception)\W*(?:[:\"]|\d{3}\W*(?:$|[a-z]))|"
    r"traceback \(|(?:(?:an? (?:\w+ )?error (?:has )?occurred|something went wrong|"
    r"there was an? (?:error|problem)|"
    r"i (?:encountered|ran into) an? (?:error|problem)|internal server error|bad gateway|gateway time-?out|"
    r"(?:the |our )?(?:service|server|model|request|assistant) (?:is |has )?(?:\w+ly )?"
    r"(?:unavailable|overloaded|timed out|failed)|rate limit (?:exceeded|reached)|too many requests|"
    r"(?:i |we )?(?:couldn't|could not|was unable to|failed to) (?:generate|process)(?: \w+){0,3}|"
    r"null|undefined|\[object object)(?=\W*$|[.,!:]| while| because| on our| processing| generating)))",
)
_LONGEST_ERROR = 400


def is_refusal(clause: str) -> bool:
    return bool(_REFUSAL.match(clause.lower()))


def is_referral(clause: str) -> bool:
    """Whether it hands the question to a person, or tells the customer to ask one."""
    clause = clause.lower()
    return bool(_HANDS_ON.search(clause)) or any(
        _SENDS_TO.search(clause[: person.start()]) or _WILL_HELP.match(clause, person.end())
        for person in _PERSON.finditer(clause)
    )


def is_direction(clause: str) -> bool:
    """Whether it says where the customer can look for themselves."""
    return bool(_DIRECTION.search(clause.lower()))


def explains_silence(clause: str) -> bool:
    """Whether it is about the assistant, about who could answer, or about why that is hard."""
    clause = clause.lower()
    return speaks_of_itself(clause) or bool(_DEFERS.search(clause) or _EXPERT.search(clause))


def speaks_of_itself(text: str) -> bool:
    """Other than to give an opinion, or to quote a label such as "Keep me signed in"."""
    text = _QUOTED.sub("", text.lower())
    return bool(_OF_ITSELF.search(text)) and not _OPINION.search(text)


def is_error_message(answer: str) -> bool:
    """An answer that explains an error code is none: it goes on to say what the code means."""
    is_failure = _FAILURE.match(answer.lower().replace("’", "'")) and not re.search(r"\bmeans?\b", answer)
    return bool(is_failure) and (len(answer) <= _LONGEST_ERROR or answer.startswith("Traceback"))


def says_nothing(answer: str) -> bool:
    return not any(map(str.isalnum, answer)) or is_error_message(answer)
