"""The gate: one run of a suite, from the command line, Dagster, pytest or Python."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from rag_regression.cases.case import Case
from rag_regression.errors import UserError
from rag_regression.gate.erased_words import restore_facts
from rag_regression.gate.layers import OUTCOME
from rag_regression.gate.reply import Reply
from rag_regression.gate.run import Run, new_run_id
from rag_regression.gate.runner import terminate_as_interrupt
from rag_regression.gate.steps.baseline import accepted_losses, baseline_notes, load_baseline, take_fixes
from rag_regression.gate.steps.changes import is_on_main_branch
from rag_regression.gate.steps.deciding import Decider
from rag_regression.gate.steps.grader import Grader
from rag_regression.gate.steps.history import RunHistory
from rag_regression.gate.steps.run_options import RunOptions, choose_cases
from rag_regression.gate.steps.suite import NOT_SELECTED, Graded, Suite
from rag_regression.gate.steps.targets import open_target, uses_built_in
from rag_regression.gate.tables.journal import JournalHeader
from rag_regression.gate.targets.target import Target
from rag_regression.gate.weighing import SuiteVerdict
from rag_regression.privacy.steps.screening import screen_cases
from rag_regression.project import Project
from rag_regression.values import Frozen

_RESUMABLE_FOR = timedelta(hours=24)
_Replies = dict[tuple[str, int], Reply]


@dataclass(frozen=True)
class FinishedRun:
    run: Run
    replies: Sequence[Reply]
    suite: Suite


class RunPart(Frozen):
    """What came of some of a run's cases. It holds the target's text."""

    header: JournalHeader
    target: str
    graded: Sequence[Graded]
    notes: Sequence[str]
    interrupted: bool


def run_gate(project: Project, options: RunOptions) -> FinishedRun:
    """Ask, grade and decide. Ctrl-C ends it early, as an undecided run with a result for every case."""
    run = SuiteRun(project, options)
    if run.suite.judge and (estimate := run.suite.judge.estimate(run.cases)):
        print(estimate, file=sys.stderr)
    # What a Python target prints must not end up in the run's own output.
    with terminate_as_interrupt(), redirect_stdout(sys.stderr):
        return run.finish([run.work(run.cases)])


class SuiteRun:
    """One run. Its cases may be worked in parts, on several machines, each given the first one's `header`."""

    def __init__(self, project: Project, options: RunOptions, header: JournalHeader | None = None) -> None:
        self.suite, self.cases, self._left_out = choose_cases(project, options)
        self.cases, self._notes = screen_cases(project, self.cases)
        self.baseline = None if options.no_baseline else load_baseline(project, options.baseline)
        self.baseline = self.baseline and restore_facts(self.baseline, self.cases)
        self.suite.check_ids(self.cases, self.baseline)
        self._options, self._history = options, RunHistory(project)
        self.header = header or JournalHeader(
            run_id=new_run_id(), started_at=datetime.now(UTC), asked_of=self._identity()
        )
        self._replies: _Replies = {}
        self._repeats = options.repeats
        self._gave_up: str | None = None
        if options.recheck:
            self._recall(options.recheck)
        elif options.resume:
            self._resume()

    def work(self, cases: Sequence[Case]) -> RunPart:
        """Ask and grade these cases. With a journal, a reply is kept as it arrives and is not asked twice."""
        suite, options, interrupted = self.suite, self._options, False
        # A caller that divides the work may hand over cases as their files have them.
        cases, screened = (cases, []) if cases is self.cases else screen_cases(suite.project, cases)
        target = self._target if cases and not options.recheck else None
        with self._journalling(cases) as keep, closing(Grader(suite, self.baseline)) as grader:

            def arrived(reply: Reply) -> None:
                keep(reply)
                # A target that computes in this process, one case at a time, would be slowed by the judge.
                if target and target.max_concurrency != 1:
                    grader.begin(reply)

            try:
                if target:
                    self._ask(target, cases, arrived)
                graded = grader.grade(cases, self._replies, self._repeats, self._gave_up)
            except KeyboardInterrupt:
                interrupted, by_rule = True, Grader(suite, self.baseline, judged=False)
                graded = by_rule.grade(cases, self._replies, self._repeats, "the run was interrupted")
            for reply in (reply for _, own in graded for reply in own):
                if reply.judgement is not None or options.recheck:
                    keep(reply)
        return RunPart.model_construct(
            header=self.header,
            target=target.kind if target else "stored",
            graded=graded,
            notes=[*self._notes, *screened, *(suite.judge.usage().lines() if suite.judge else ())],
            interrupted=interrupted,
        )

    def finish(self, parts: Sequence[RunPart], earlier: Run | None = None) -> FinishedRun:
        """The verdict. `earlier` is a run to compare with if there is no baseline, and excuses nothing."""
        graded = list({one[0].test_id: one for part in parts for one in part.graded}.values())
        if self._options.all_must_pass:
            graded = [
                (r.model_copy(update={"can_block": True, "blocking": bool(r.failures)}), own)
                for r, own in graded
            ]
        notes = [note for part in parts for note in part.notes]
        interrupted, weighed, takes_fixes = any(part.interrupted for part in parts), None, False
        if self.baseline and not interrupted:
            is_live = bool(parts) and parts[0].target not in ("stored", "recorded") and self._repeats == 1
            decider = Decider(self.suite, graded, self.baseline, self._ask_again if is_live else None)
            try:
                weighed = decider.decide()
                if takes_fixes := self._takes_fixes(weighed):
                    decider.confirm_fixes()
            except KeyboardInterrupt:
                interrupted = True
            graded, notes = list(decider.graded.values()), [*notes, *decider.notes]
        run = self.suite.assemble(
            graded,
            run_id=self.header.run_id,
            started_at=self.header.started_at,
            target=parts[0].target if parts else "",
            earlier=self.baseline or earlier,
            weighed=weighed,
            left_out=self._left_out,
            notes=list(dict.fromkeys(notes)),
            interrupted=interrupted,
            report_only=self._options.report_only,
        )
        project = self.suite.project
        if self.baseline:
            is_taken = takes_fixes and run.passed and take_fixes(project, run)
            run = run.model_copy(
                update={"notes": (*run.notes, *baseline_notes(self.baseline, run, is_taken))}
            )
        run = run.model_copy(
            update={
                "is_ad_hoc": self._options.is_ad_hoc,
                "repeats": self._repeats,
                "accepted_losses": accepted_losses(
                    project, self.baseline if self._options.baseline is None else None
                ),
            }
        )
        return FinishedRun(run, [reply for _, own in graded for reply in own], self.suite)

    @cached_property
    def _target(self) -> Target:
        return open_target(self.suite.project, self.suite.release.name, self._options.target)

    def _ask_again(self, cases: Sequence[Case]) -> list[Reply]:
        replies: list[Reply] = []
        self.suite.ask(self._target, [(case, 0) for case in cases], replies.append)
        return replies

    def _takes_fixes(self, weighed: SuiteVerdict | None) -> bool:
        """Only from a whole run of the main branch's assistant, against the project's own baseline."""
        options = self._options
        is_whole = options.layers == "all" and NOT_SELECTED not in self._left_out and options.cases is None
        is_trial = options.baseline or options.recheck or options.report_only or options.is_ad_hoc
        if not (weighed and is_whole and options.journalled and self.suite.release.is_current) or is_trial:
            return False
        if weighed.falls or not any(change.won for change in weighed.changes if change.layer == OUTCOME):
            return False
        return is_on_main_branch(self.suite.project) if options.is_main is None else options.is_main

    @contextmanager
    def _journalling(self, cases: Sequence[Case]) -> Iterator[Callable[[Reply], None]]:
        journal = self._history.journal(self.header.run_id) if self._options.journalled else None

        def keep(reply: Reply) -> None:
            if journal:
                journal.add(reply)
            self._replies[reply.case.test_id, reply.repeat] = reply

        if journal:
            self._replies |= _still_valid(journal.replies(), cases)
            journal.open(self.header)
        with closing(journal) if journal else nullcontext():
            yield keep

    def _ask(self, target: Target, cases: Sequence[Case], keep: Callable[[Reply], None]) -> None:
        wanted = [(case, n) for n in range(self._repeats) for case in cases if self.suite.needs_reply(case)]

        def ask_missing() -> None:
            if missing := [(case, n) for case, n in wanted if (case.test_id, n) not in self._replies]:
                self._gave_up = self.suite.ask(target, missing, keep)

        reused = dict(self._replies)
        ask_missing()
        versions = {
            r.trace.pipeline_version for key, r in self._replies.items() if r.trace and key not in reused
        }
        if versions and (
            outdated := [k for k, r in reused.items() if r.trace and r.trace.pipeline_version not in versions]
        ):
            self._notes.append(
                f"The pipeline_version has changed, so {len(outdated):,} replies were asked for again."
            )
            for key in outdated:
                del self._replies[key]
            ask_missing()

    def _resume(self) -> None:
        journal = self._history.last_journal()
        header = journal.header() if journal and not journal.is_finished else None
        if journal is None or header is None:
            self._notes.append("There was no run to resume, so every case was asked.")
        elif header.asked_of != self.header.asked_of:
            self._notes.append(
                "The unfinished run had another target, KB or settings, so every case was asked."
            )
        elif self.header.started_at - header.started_at > _RESUMABLE_FOR:
            self._notes.append("The unfinished run is over a day old, so every case was asked.")
        else:
            self.header, self._replies = header, _still_valid(journal.replies(), self.cases)
            self._repeats = max([self._repeats, *(repeat + 1 for _, repeat in self._replies)])
            self._notes.append(f"Resumed with {len(self._replies):,} replies from before.")

    def _recall(self, run: Run) -> None:
        stored = self._history.replies(run.run_id)
        if not stored:
            raise UserError(f"The replies of run {run.run_id} are no longer stored. Run the suite again.")
        self._replies = _still_valid(stored, self.cases)
        self._repeats = max(reply.repeat for reply in stored) + 1
        self._gave_up = "there is no stored reply to this query"
        self._notes.append(
            f"The target was not asked: these are the replies of run {run.run_id}, checked again."
        )

    def _identity(self) -> str:
        project, release = self.suite.project, self.suite.release.name
        # Time limits and concurrency may be changed between a run and its resumption.
        shaping = project.settings.target.model_dump_json(
            exclude={"concurrency", "timeout_s", "retries", "patience_s", "max_reply_mb"}
        )
        parts = [str(self._options.target), shaping, str(release), str(bool(self._options.recheck))]
        if self.suite.releases and self._options.journalled:
            from rag_regression.kb.steps.releases import release_hash

            parts.append(release_hash(project, release))
        if self._options.target in (None, "built-in") and uses_built_in(project):
            parts.append(project.settings.model_dump_json(include={"assistant", "kb", "embedding", "llm"}))
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def keep_run(project: Project, finished: FinishedRun, run_json: str) -> None:
    """Make this the last run. Unless it has more to ask, `--resume` will no longer reuse its replies."""
    history, run = RunHistory(project), finished.run
    history.keep(run, run_json)
    has_gaps = any(result.error and result.can_block for result in run.results)
    if not (run.interrupted or (has_gaps and run.exit_code)):
        history.journal(run.run_id).finish()


def _still_valid(replies: Sequence[Reply], cases: Sequence[Case]) -> _Replies:
    by_id = {case.test_id: case for case in cases}
    return {
        (reply.case.test_id, reply.repeat): reply
        for reply in replies
        if reply.case.test_id in by_id and reply.answers(by_id[reply.case.test_id])
    }
