"""Phrases that show what happened in a ticket. DuckDB runs these too, so they keep to RE2's syntax."""

# An agent takes back an earlier answer, their own or the assistant's.
CORRECTION = (
    r"(?i)\b(?:(?:disregard|ignore) "
    r"(?:what (?:i|we|the (?:assistant|bot))|(?:my|our|the|that) (?:previous|earlier|last|first) "
    r"(?:answer|reply|response|message|advice)|(?:our|the) (?:assistant|bot|chatbot))"
    r"|(?:answer|reply|response|advice|assistant|bot|chatbot|colleague|information (?:i|we) gave)"
    r"(?: you| gave| given| got| received| earlier| above| before){0,3} (?:was|were|got (?:it|that|this)) "
    r"(?:wrong|incorrect|mistaken|inaccurate|out of date|outdated|not (?:right|correct))"
    r"|(?:i|we) (?:was|were) (?:wrong|mistaken)|i misspoke|correction:"
    r"|(?:gave|told) you (?:the )?(?:wrong|incorrect)"
    r"|correct (?:my|our|the) (?:previous|earlier|last|assistant's) (?:answer|reply|response|message))"
)

# The customer quotes what the product said, or its code. "I made an error" is not that.
ERROR_MESSAGE = (
    r"(?i:\b(?:error|exception|fehler|erreur)(?: (?:message|code|msg|number))?s?"
    r"(?: ?[:#=] ?\S| ?[\"“‘(]\S| '\S| (?:that )?(?:says|saying|reads|reading|stating)\b"
    r"| [a-z]{0,4}[-_]?\d{2,})"
    r"|\b(?:http|status(?: code)?) [45]\d\d\b"
    r"|\b[45]\d\d (?:error|bad|unauthori|forbidden|not found|too many|internal|service|gateway)"
    r"|\b0x[0-9a-f]{6,}|traceback \(most|stack ?trace|[\"”’] error\b"
    r"|\b(?:permission|access) denied|\bconnection (?:refused|reset|timed out)"
    r"|\ban? (?:\w+ )?error (?:has )?occurred"
    r"|\b(?:get|gets|getting|got|see|seeing|shows?|receiv\w+|gives?|throws?) (?:me )?(?:an?|this|the) "
    r"(?:\w+ )?error\b)"
    r"|\b(?:[A-Z][a-z]+)+(?:Error|Exception)\b|\b(?:ERR|[A-Z]+_ERROR)_[A-Z_]+|\bE-?\d{3,5}\b|\bECONN[A-Z]+"
)
