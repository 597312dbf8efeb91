import { Queue, act, ask, call, el, empty, heading, list, notify, passage, show } from "./page.js";

const queue = new Queue();
const labelled = []; // By this tab, which may therefore label them again.
let others = [];

const undoing = {
  key: "u",
  label: "Label the last one again",
  run: () => act(() => {
    queue.returnTo(labelled.at(-1));
    return showCurrent();
  }),
};

async function showCurrent() {
  const test_id = queue.current;
  const undo = labelled.length > 0 && undoing;
  if (!test_id) {
    const rest = others.length > 0 && `A label cannot settle these; their autopsies say what is missing: ${others.join(", ")}.`;
    return show([empty("No answers are waiting for a label.", "They come from runs in which the judge could not decide.", rest)], [undo]);
  }
  const view = await call("verdicts/show", { test_id });
  const at = view.doubted ? view.answer.indexOf(view.doubted) : -1;
  const answer = at < 0 ? view.answer : [view.answer.slice(0, at), el("mark", {}, view.doubted), view.answer.slice(at + view.doubted.length)];
  const { expected } = view;
  const expectations = expected && [
    ...expected.must_include_facts.map((fact) => `Says: ${fact}`),
    ...expected.must_not_include_facts.map((fact) => `Does not say: ${fact}`),
    ...(expected.should_abstain === null ? [] : [expected.should_abstain ? "Hands over to a person" : "Answers"]),
  ];

  const labelAs = (label) => async () => {
    const meets = expected && (await ask("Does it do what the case expects?", ["Yes", "No"]));
    if (meets === null) return;
    act(async () => {
      if (queue.current !== test_id) return;
      const meets_case = expected ? meets === "Yes" : null;
      await call("verdicts/label", { test_id, label, meets_case, digest: view.digest, again: labelled.includes(test_id) });
      labelled.push(test_id);
      queue.remove(test_id);
      notify(`Labelled ${label}.`, "pass");
      await showCurrent();
    });
  };
  const move = (steps) => () => act(() => {
    queue.move(steps);
    return showCurrent();
  });
  show([
    el("section", {}, heading("Does the evidence support this answer?", queue.place),
      passage("Question", view.query), passage("Answer", answer),
      view.open.length > 0 && [el("h3", {}, "What is undecided"), list(view.open)],
      expected && [el("h3", {}, "What the case expects"), list(expectations)]),
    el("section", {}, heading("Evidence"), view.evidence.map((text) => el("p.text", {}, text)),
      !view.evidence.length && el("p.quiet", {}, "The assistant showed no evidence.")),
  ], [
    { key: "y", label: "Supported", run: labelAs("faithful") },
    { key: "n", label: "Not supported", run: labelAs("unfaithful") },
    undo,
    { key: "j", label: "Next", run: move(1) },
    { key: "k", label: "Previous", run: move(-1) },
  ]);
}

export const verdicts = {
  name: "verdicts",
  title: "Verdicts",
  queue,
  async load() {
    const loaded = await call("verdicts/queue");
    queue.fill(loaded.ids);
    others = loaded.others;
  },
  show: showCurrent,
};
