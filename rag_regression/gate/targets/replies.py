"""From whatever a target returned to a trace."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from rag_regression.errors import UserError
from rag_regression.gate.targets.chunks import items, read_chunk, read_citations
from rag_regression.gate.targets.events import OWN_ERROR, check_success, is_aside, thinking_after
from rag_regression.gate.targets.streams import DONE
from rag_regression.gate.targets.target import TargetError
from rag_regression.gate.targets.vendors import Translation, translate
from rag_regression.settings.gate import TargetSettings
from rag_regression.text.reasoning import without_reasoning
from rag_regression.trace import Trace

MAX_CHUNKS = 1000
_FIELDS = frozenset(Trace.model_fields)
_CONTENT = frozenset(
    ["chunks", "context_ids", "prompt_context", "answer", "citations", "abstained", "triage"]
)
_MAP_IT = "map it with [target.reply] in settings"


def compile_jmespath(expression: str, key: str) -> Callable[[Any], Any]:
    import jmespath
    from jmespath.exceptions import JMESPathError

    try:
        compiled = jmespath.compile(expression)
    except (JMESPathError, RecursionError):
        raise UserError(f"{key} in settings is not valid JMESPath: {expression!r}. Correct it.") from None

    def search(value: Any) -> Any:
        try:
            return compiled.search(value)
        except (JMESPathError, TypeError, ValueError) as error:
            raise TargetError(f"{key} in settings does not fit the data ({type(error).__name__})") from None

    return search


class ReplyReader:
    """A field is read as `[target.reply]` maps it, else as a known API has it, else under its own name."""

    def __init__(self, settings: TargetSettings) -> None:
        self._mapped = {
            name: compile_jmespath(path, f"target.reply.{name}") for name, path in settings.reply.items()
        }
        self._maps_answer = "answer" in self._mapped or "answer_delta" in self._mapped

    def read(self, reply: object) -> Trace:
        fields, _ = self._fields(reply)
        if "answer_delta" in fields:
            fields = {"answer": fields["answer_delta"], **fields}
        if _CONTENT.isdisjoint(fields) and reply != {} and not (fields and _FIELDS.issuperset(fields)):
            raise TargetError(f"the reply has none of the protocol's fields; {_MAP_IT}")
        return _trace(fields)

    def read_stream(self, events: Iterable[object]) -> Trace:
        """Pieces of the answer are joined, and so are lists. For any other field the last event wins."""
        merged: dict[str, Any] = {}
        deltas: list[object] = []
        answers: list[object] = []
        is_thinking = awaits_end = has_ended = False
        for event in events:
            if event is DONE:
                has_ended = True
                continue
            fields, known = ({"answer_delta": event}, None) if isinstance(event, str) else self._fields(event)
            delta = fields.get("answer_delta", fields.get("delta", fields.get("token")))
            is_thinking = thinking_after(event, is_thinking)
            if known and known.replaces and (whole := fields.get("answer", delta)):
                deltas, answers = [whole], []
            elif not is_thinking and not is_aside(event):
                deltas += [] if delta is None else [delta]
                answers += [] if fields.get("answer") is None else [fields["answer"]]
            if known:
                awaits_end, has_ended = not self._maps_answer, has_ended or known.is_last
            _merge(merged, fields)
        if awaits_end and not has_ended:
            raise TargetError("the stream stopped before its last event", "passing")
        if deltas or answers:
            merged["answer"] = _whole_answer(deltas, answers)
        if _CONTENT.isdisjoint(merged):
            raise TargetError(f"the stream has none of the protocol's fields; {_MAP_IT}")
        return _trace(merged)

    def _fields(self, reply: object) -> tuple[Mapping[str, Any], Translation | None]:
        if not isinstance(reply, Mapping) and not (self._mapped and isinstance(reply, list)):
            raise TargetError(f"the reply is a {type(reply).__name__}, not an object; {_MAP_IT}")
        fields: Mapping[str, Any] = reply if isinstance(reply, Mapping) else {}
        if not self._mapped and fields.keys() <= _FIELDS:
            return fields, None
        check_success(fields)
        found = dict(fields)
        if known := translate(fields):
            for name, value in known.fields.items():
                if not (self._maps_answer and name.startswith("answer")):
                    found[name] = value if name != "chunks" or found.get(name) is None else found[name]
        found |= {str(name): search(reply) for name, search in self._mapped.items()}
        if found.get("error"):
            raise TargetError(OWN_ERROR)
        return {name: value for name, value in found.items() if value is not None}, known


def _merge(merged: dict[str, Any], fields: Mapping[str, Any]) -> None:
    for name in _FIELDS.intersection(fields) - {"answer"}:
        old, new = merged.get(name), fields[name]
        is_more = isinstance(old, list) and isinstance(new, list) and new[:1] != old[:1]
        if new is not None:
            merged[name] = [*old, *new] if old and is_more else new
        if name == "kb_release" and old and new and old != new:
            raise TargetError("the stream names two KB releases")


def _whole_answer(deltas: list[object], answers: list[object]) -> str:
    pieces = [piece for piece in deltas or answers if isinstance(piece, str)]
    if len(pieces) < len(deltas or answers):
        raise TargetError(f"a streamed piece of the answer is not text; {_MAP_IT}")
    if deltas:
        return answers[-1] if answers and isinstance(answers[-1], str) and answers[-1] else "".join(pieces)
    # Some streams end with the whole answer, and some repeat all of it so far in every event.
    *earlier, last = [piece for piece in pieces if piece] or [""]
    grows = [*map(str.startswith, [*earlier[1:], last], earlier)]
    # The last repetition may differ, as when citation marks are put into it.
    is_revised = len(set(earlier)) > 1 and all(grows[:-1]) and len(last) >= len(earlier[-1])
    return last if last.startswith("".join(earlier)) or all(grows) or is_revised else "".join(pieces)


def _trace(found: Mapping[str, Any]) -> Trace:
    fields = dict(found)
    if isinstance(answer := fields.get("answer"), str):
        # RAGFlow's way to report a failed model call.
        if "**ERROR**: " in answer:
            raise TargetError(OWN_ERROR)
        fields["answer"] = without_reasoning(answer)
    if isinstance(chunks := fields.get("chunks"), list | tuple):
        if len(chunks) > MAX_CHUNKS:
            raise TargetError(f"the reply has over {MAX_CHUNKS:,} chunks; return about top_k of them")
        fields["chunks"] = [read_chunk(chunk) for chunk in chunks]
        if None in fields["chunks"]:
            raise TargetError(f"the reply has the wrong shape: a chunk has no id, source or text; {_MAP_IT}")
    if isinstance(citations := fields.get("citations"), str | list):
        listed = [citations] if isinstance(citations, str) else citations
        fields["citations"] = list(read_citations(listed, len(items(fields, "chunks"))))
    try:
        return Trace.model_validate(fields)
    except ValidationError as error:
        problem = error.errors(include_input=False, include_url=False)[0]
        place = ".".join(map(str, problem["loc"]))
        wanted = problem["msg"].replace("tuple", "list").removeprefix("Input ")
        raise TargetError(f"the reply has the wrong shape: {place} {wanted}; {_MAP_IT}") from None
