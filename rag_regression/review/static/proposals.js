import { CaseForm, applyEdits } from "./case-form.js";
import { Queue, act, ask, call, el, empty, heading, list, notify, offer, passage, show } from "./page.js";

const KINDS = { answer: "Expects an answer", abstention: "Expects a hand-over", knowledge_gap: "No article fits" };
// A reviewer who pages on does not need the assistant's result for every case passed.
const TRIAL_DELAY_MS = 250;

const queue = new Queue();
const decided = []; // The ids on which this tab has decided something, newest last.
const revisions = new Map();
let reasons = [];
let view, form, trial, hits, parts;
let upcoming = null; // The next case, fetched while this one is read. A decision on a stale one is refused.

const seen = () => ({ test_id: view.case.test_id, revision: view.revision });

// Ties an action to the case that is on the screen when the key is pressed.
const onThisCase = (action) => () => {
  const id = view.case.test_id;
  act(() => id === view?.case.test_id && action());
};

async function showCurrent(known) {
  if (!queue.current) {
    view = form = null;
    const hint = "New ones arrive with the weekly mining job.";
    return show([empty("No proposals are waiting.", hint)], [decided.length > 0 && undoing]);
  }
  const fetched = upcoming?.case.test_id === queue.current ? upcoming : null;
  upcoming = null;
  const next = known ?? fetched ?? (await call("proposals/show", { test_id: queue.current }));
  if (next?.status !== "proposed") {
    // Someone else has decided it, or it was erased.
    queue.remove(queue.current);
    return showCurrent();
  }
  hits = [];
  form = new CaseForm(next.case, () => act(() => save()));
  parts = Object.fromEntries(["ticket", "flags", "trial", "history", "sections"].map((name) => [name, el("div", { id: name })]));
  const search = el("input", { type: "search", name: "search" });
  search.addEventListener("keydown", (event) => event.key === "Enter" && find(search.value));
  show([
    el("section", {}, heading("Ticket", queue.place), parts.ticket, parts.history),
    el("section", {}, parts.title = el("div"), parts.flags, form.element, parts.trial),
    el("section", {}, heading("Evidence", "1 to 9 choose"), el("label", {}, "Search the knowledge base", search), parts.sections),
  ], []);
  draw(next);
  drawHistory(next.history ?? []);
  const [shown, test_id] = [form, queue.items[queue.at + 1]];
  if (test_id) call("proposals/show", { test_id }).then((ahead) => form === shown && (upcoming = ahead), () => {});
}

function draw(next) {
  view = next;
  trial = null;
  revisions.set(view.case.test_id, view.revision);
  const marked = (pieces) => pieces.map(([text, isRedacted]) => (isRedacted ? el("mark", {}, text) : text));
  parts.ticket.replaceChildren(el("div", {},
    view.ticket.map(([label, pieces]) => passage(label, marked(pieces))),
    !view.ticket.length && el("p.quiet", {}, "This case is synthetic: it comes from no ticket."),
    el("h3", {}, "Why it was picked"), list(view.why),
  ));
  parts.title.replaceChildren(
    heading("Case", `${KINDS[view.kind]} · version ${view.case.version}`),
    ...view.doubts.map((doubt) => el("p.warning", {}, doubt)),
  );
  parts.flags.replaceChildren();
  parts.trial.replaceChildren(el("h3", {}, "The assistant today"), el("p.quiet", {}, "Asking…"));
  drawSections();
  drawActions();
  setTimeout(() => view === next && examine(next), TRIAL_DELAY_MS);
}

function drawHistory(history) {
  const lines = history.map(({ who, action, decided_at, changes }) =>
    `${decided_at.slice(0, 16).replace("T", " ")} UTC, ${who}: ${action} ${changes.map(({ field }) => field).filter((field) => field !== "version").join(", ")}`);
  parts.history.replaceChildren(...(lines.length ? [el("h3", {}, "History"), list(lines)] : []));
}

const listed = () => [...hits, ...view.sections.filter(({ id }) => !hits.some((hit) => hit.id === id))];

function drawSections() {
  const { must_include, must_not_include } = view.case.expected_retrieval;
  const cards = listed().map(({ id, title, text, superseded }, n) => {
    const role = must_include.includes(id) ? "required" : must_not_include.includes(id) ? "forbidden" : "";
    const notes = [view.linked.includes(id) && "linked by the agent", superseded && "superseded"].filter(Boolean);
    return el(`article.${role}`, {}, el("h4", {}, title), el("p.text", {}, text),
      el("div.row", {},
        el("button.require", { onclick: toggle(id, "must_include"), ariaPressed: role === "required" }, n < 9 && el("kbd", {}, n + 1), role === "required" ? "✓ Required" : "Require"),
        el("button.forbid", { onclick: toggle(id, "must_not_include"), ariaPressed: role === "forbidden" }, role === "forbidden" ? "✓ Forbidden" : "Forbid"),
        el("span.quiet", {}, notes.join(", "))));
  });
  parts.sections.replaceChildren(...cards);
}

function drawActions() {
  const known_failure = trial?.outcome === "fail";
  offer([
    { key: "a", label: known_failure ? "Approve as a known failure" : "Approve", run: onThisCase(() => decide("approve", { known_failure })) },
    { key: "r", label: "Reject", run: reject },
    { key: "e", label: "Edit question", run: () => form.focus("query") },
    { key: "f", label: "Edit facts", run: () => form.focus("must_include_facts") },
    { key: "/", label: "Search", run: () => document.querySelector("[name=search]").select() },
    { key: "x", label: "Redact", run: redact },
    { key: "Alt+X", run: redact },
    undoing,
    { key: "j", label: "Next", run: () => move(1) },
    { key: "k", label: "Previous", run: () => move(-1) },
    ...listed().slice(0, 9).flatMap(({ id }, n) => [
      { key: String(n + 1), run: toggle(id, "must_include") },
      { key: `Alt+Digit${n + 1}`, run: toggle(id, "must_not_include") },
    ]),
  ]);
}

async function examine(asked) {
  await drawFlags(asked).catch(() => {}); // Approving scans again, and says so if that fails.
  if (view !== asked) return;
  const result = await call("proposals/trial", seen()).catch((error) => ({ outcome: "error", lines: [error.message] }));
  if (view !== asked) return;
  trial = result;
  const verdict = { pass: "Passes", fail: `Fails: ${result.cause}`, unknown: "Undecided", error: "No result" }[result.outcome] ?? "Not run";
  parts.trial.replaceChildren(el("div", {}, el("h3", {}, "The assistant today"),
    el(`strong.${result.outcome.replace(" ", "-")}`, {}, verdict), list(result.lines), result.answer && el("p.text.quiet", {}, result.answer)));
  drawActions();
}

async function drawFlags(asked) {
  const found = await call("proposals/findings", seen());
  if (view !== asked) return;
  parts.flags.replaceChildren(...found.map((text) =>
    el("div.warning.row", {}, "This looks personal:", el("strong", {}, text),
      el("button", { onclick: onThisCase(() => change("redact", { text })) }, "Redact"),
      el("button", { onclick: () => dismiss(text) }, "It is not"))));
}

async function dismiss(text) {
  const reason = await ask("Why is this not personal?", ["It is a product or feature", "It is a public address"], "Or in your words");
  if (reason) act(() => call("proposals/dismiss", { text, reason }).then(() => drawFlags(view)));
}

// Sends a decision. If another tab got there first, shows what it did and keeps what was typed here.
async function send(action, body) {
  try {
    const next = await call(`proposals/${action}`, { ...seen(), ...body });
    if (next.revision !== view.revision) decided.push(next.case.test_id);
    revisions.set(next.case.test_id, next.revision);
    return next;
  } catch (error) {
    if (error.status === 422) await drawFlags(view);
    if (error.status === 409) await showTheirs();
    throw error.status === 422 ? new Error("Not approved: redact what looks personal first.") : error;
  }
}

async function showTheirs() {
  const mine = form.edits();
  const theirs = await call("proposals/show", seen());
  form.update(theirs.case);
  draw(theirs);
  drawHistory(theirs.history);
  if (!mine.length) return;
  const useMine = onThisCase(() => {
    form.retype(mine);
    return save();
  });
  parts.title.append(el("div.warning", { id: "unsaved" }, el("strong", {}, "Your edit was not saved"),
    mine.map(({ field, text }) => passage(field.label, text)), el("button", { onclick: useMine }, "Use mine instead")));
}

async function save(alter = () => {}) {
  if (!form) return;
  const edits = form.edits();
  const edited = applyEdits(view.case, edits);
  alter(edited);
  if (JSON.stringify(edited) === JSON.stringify(view.case)) return;
  const next = await send("edit", { case: edited });
  form.update(next.case, edits);
  draw(next);
  notify(`Saved as version ${next.case.version}.`);
}

const toggle = (id, chosen) => onThisCase(() => save(({ expected_retrieval: retrieval, expected_answer: answer }) => {
  const wasChosen = retrieval[chosen].includes(id);
  for (const name of ["must_include", "must_not_include"]) retrieval[name] = retrieval[name].filter((other) => other !== id);
  if (!wasChosen) retrieval[chosen].push(id);
  // The first evidence for a knowledge gap turns it into a question to answer.
  if (!wasChosen && chosen === "must_include" && view.kind === "knowledge_gap") Object.assign(answer, { should_abstain: false, requires_citation: true });
}));

async function change(action, body) {
  await save();
  const next = await send(action, body);
  form.update(next.case, []);
  draw(next);
  notify("Redacted.");
}

async function decide(action, body) {
  await save();
  const next = await send(action, body);
  notify(`${next.status === "approved" ? "Approved" : "Rejected"}. Press u to take it back.`, "pass");
  queue.remove(next.case.test_id);
  await showCurrent();
}

async function reject() {
  const reason = await ask("Why is it rejected?", reasons, "Or in your words, then Enter");
  if (reason) onThisCase(() => decide("reject", { reason }))();
}

async function redact() {
  const field = document.activeElement;
  const selected = field.value?.slice(field.selectionStart, field.selectionEnd) || getSelection().toString();
  const text = selected.trim() || (await ask("Redact", [], "The words to remove, then Enter"));
  if (text) onThisCase(() => change("redact", { text }))();
}

const undoing = {
  key: "u",
  label: "Undo",
  run: () => act(async () => {
    await save();
    const test_id = decided.pop();
    if (!test_id) return notify("There is nothing to undo in this tab.");
    const restored = await call("proposals/undo", { test_id, revision: revisions.get(test_id) });
    queue.returnTo(test_id);
    await showCurrent(restored);
    notify("Undone.");
  }),
};

const move = (steps) => act(async () => {
  await save();
  queue.move(steps);
  notify("");
  await showCurrent();
});

function find(text) {
  onThisCase(async () => {
    hits = text.trim() ? await call("proposals/search", { text }) : [];
    document.querySelector("main").focus();
    drawSections();
    drawActions();
  })();
}

export const proposals = {
  name: "proposals",
  title: "Proposals",
  queue,
  async load() {
    const loaded = await call("proposals/queue");
    queue.fill(loaded.ids);
    reasons = loaded.reasons;
    document.querySelector("#who").textContent = `Reviewing as ${loaded.who}`;
    document.querySelector("#project").textContent = loaded.project;
  },
  show: () => showCurrent(),
  async leave() {
    await save();
    view = form = upcoming = null;
  },
  hasUnsaved: () => form?.edits().length > 0,
};
