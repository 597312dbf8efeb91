import { act, ask, call, el, heading, list, notify, passage, show } from "./page.js";

const question = el("textarea.tall", { name: "question" });
const constraints = ["plan", "region", "product"].map((name) => el("input", { name }));
const answer = el("textarea.tall", { name: "answer" });
const verdict = el("div");
const sources = el("div", { id: "sources" }, el("p.quiet", {}, "The sections that a draft rests on appear here."));
let draft = null;
let kept = "";

const hasUnsaved = () => answer.value !== kept;
const plain = (name) => name?.replaceAll("_", " ");

function source({ title, url, text }) {
  const name = /^https?:\/\//.test(url ?? "") ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, title) : title;
  return el("article.whole", {}, el("h4", {}, name), el("p.text", {}, text));
}

async function write() {
  if (hasUnsaved() && !(await ask("Your edit of the last draft is not saved.", ["Discard it"]))) return;
  act(async () => {
    const given = constraints.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value.trim()]);
    draft = await call("drafts/write", { text: question.value, constraints: Object.fromEntries(given) });
    answer.value = draft.answer ?? "";
    kept = answer.value;
    const { fallback, precedents } = draft;
    const facts = [`Type: ${plain(draft.issue_type)}, ${draft.severity}`, `Route to: ${plain(draft.route_to)}`, `Action: ${plain(draft.recommended_action)}`];
    verdict.replaceChildren(el("div", {},
      (fallback || draft.escalate) && el("p.warning", {}, `A person should decide this one${fallback ? `: ${plain(fallback.reason)}` : ""}.`),
      el("h3", {}, "Triage"), list(facts)));
    const found = [...draft.sources, ...(fallback?.articles ?? []), ...(fallback?.hand_off?.evidence ?? [])];
    sources.replaceChildren(el("div", {},
      [...new Map(found.map((each) => [each.id, each])).values()].map(source),
      !found.length && el("p.quiet", {}, "No section fits."),
      precedents.length > 0 && heading("Similar tickets", "for you, not for the customer"),
      precedents.map(({ subject, problem, resolution }) =>
        el("article.whole", {}, el("h4", {}, subject), el("p.text", {}, problem), passage("Resolved with", resolution)))));
    notify("");
    answer.focus();
  });
}

const keep = () => act(async () => {
  if (!draft) return notify("Draft a reply first.");
  const text = answer.value;
  await call("drafts/keep", { id: draft.id, text });
  kept = text;
  notify(await navigator.clipboard?.writeText(text).then(() => "Saved and copied.", () => null) ?? "Saved.", "pass");
});

export const drafts = {
  name: "drafts",
  title: "Draft a reply",
  hasUnsaved,
  show: () => show([
    el("section", {}, heading("Question"), el("label", {}, "What the customer wrote", question),
      el("div.row", {}, constraints.map((input) => el("label", {}, input.name[0].toUpperCase() + input.name.slice(1), input))), verdict),
    el("section", {}, heading("Reply"), el("label", {}, "Edit it as you would send it", answer)),
    el("section", {}, heading("Sources"), sources),
  ], [
    { key: "Ctrl+Enter", label: "Draft a reply", run: write },
    { key: "Ctrl+s", label: "Save and copy", run: keep },
    { key: "e", label: "Type a question", run: () => question.select() },
  ]),
};
