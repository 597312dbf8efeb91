"""The reasoning that some models write into their reply, between tags."""

import re

# After a backtick, the tag is being talked about.
_TAG = re.compile(r"<(?<!`<)(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    """What the reader is shown. A block may be left open, or have been opened by the prompt's template."""
    first, *rest = _TAG.split(text)
    shown, is_open = [first], False
    for closes, following in zip(rest[::2], rest[1::2], strict=True):
        if closes:
            if not is_open:
                shown.clear()
            shown.append(following)
        is_open = not closes
    return "".join(shown).strip() if rest else text
