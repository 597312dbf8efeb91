import { Queue, act, ask, call, el, empty, heading, notify, passage, show } from "./page.js";

const queue = new Queue();
const COMPARED = { duplicate: ["This question", "The other question"], now_answerable: ["The question", "The section that answers it"] };

const lookAgain = {
  key: "l",
  label: "Look again",
  run: () => act(async () => {
    notify("Comparing the cases with the current release…");
    queue.fill(await call("repairs/look_again"));
    notify("");
    showCurrent();
  }),
};

const accept = (findings) => act(async () => {
  if (!findings.every((finding) => queue.items.includes(finding))) return;
  queue.fill(await call("repairs/accept", { ids: findings.map(({ id }) => id) }));
  notify(`Accepted ${findings.length}. Each case has a new version.`, "pass");
  showCurrent();
});

// Marks the words of `text` that `other` lacks.
function differing(text, other) {
  const shared = new Set((other ?? text).split(/\s+/));
  return text.split(/(\s+)/).map((word) => (word.trim() && !shared.has(word) ? el("mark", {}, word) : word));
}

function showCurrent() {
  const finding = queue.current;
  if (!finding) return show([empty("No stale tests are waiting.", "They are looked for at each KB release, and monthly.")], [lookAgain]);
  const { old_text, new_text, kind } = finding;
  const [before, after] = COMPARED[kind] ?? ["Before", `In ${finding.kb_release}`];
  const confident = queue.items.filter((each) => each.confident);
  const acceptAll = async () => (await ask(`Accept ${confident.length} repairs?`, ["Accept them"])) && accept(confident);
  const move = (steps) => () => {
    queue.move(steps);
    showCurrent();
  };
  show([
    el("section", {}, heading(finding.test_id, queue.place), passage("Question", finding.query),
      passage("What is stale", finding.problem), passage(finding.repair ? "The repair" : "What to do", finding.remedy),
      el("p.quiet", {}, finding.confident ? "The case will test the same thing as before." : "Read it before you decide: it may change what the case tests.")),
    el("section", {}, heading("The texts"),
      old_text && passage(before, differing(old_text, new_text)), new_text && passage(after, differing(new_text, old_text)),
      !old_text && !new_text && el("p.quiet", {}, "There is nothing to compare.")),
  ], [
    finding.repair && { key: "a", label: finding.repair.retire ? "Retire the case" : "Accept the repair", run: () => accept([finding]) },
    confident.length > 0 && { key: "c", label: `Accept all ${confident.length} confident ones`, run: acceptAll },
    { key: "j", label: "Next", run: move(1) },
    { key: "k", label: "Previous", run: move(-1) },
    lookAgain,
  ]);
}

export const repairs = {
  name: "repairs",
  title: "Repairs",
  queue,
  load: async () => queue.fill(await call("repairs/queue")),
  show: showCurrent,
};
