// What every queue shares: building elements, calling the server, keys, notices and dialogs.
// Text enters the page only as text nodes, and the page's policy forbids anything else.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const list = (lines) => el("ul", {}, lines.map((line) => el("li", {}, line)));
export const heading = (title, aside) => el("h2", {}, title, el("span.quiet", {}, aside));
export const passage = (label, ...text) => [el("h3", {}, label), el("p.text", {}, text)];
export const empty = (title, ...hints) =>
  el("section.empty", {}, el("strong", {}, title), hints.map((hint) => hint && el("p.quiet", {}, hint)));

export async function call(action, body = {}) {
  const response = await fetch(`/api/${action}`, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer, and nothing was saved. Start it again, then retry.");
  });
  const reply = await response.json().catch(() => ({ error: "Sign in again in another tab, then retry." }));
  if (!response.ok || reply?.error) throw Object.assign(new Error(reply.error), { status: response.status });
  return reply;
}

export function notify(message, kind = "") {
  Object.assign(document.querySelector("#notice"), { textContent: message, className: kind });
}

// Actions run one after another, so that each sees the revision that the one before it left.
let last = Promise.resolve();
let waiting = 0;
export const isBusy = () => waiting > 0;
export function act(action) {
  document.body.ariaBusy = String(++waiting > 0);
  last = last
    .then(action)
    .catch((error) => notify(error.message, "error"))
    .finally(() => (document.body.ariaBusy = String(--waiting > 0)));
}

const main = document.querySelector("main");
const dialog = document.querySelector("dialog");
let keys = {};

// Each action is {key, label, run}. One with no label has a key and no button.
export function offer(actions) {
  const shown = actions.filter(Boolean);
  keys = Object.fromEntries(shown.map(({ key, run }) => [key, run]));
  const buttons = shown.filter(({ label }) => label).map(({ key, label, run }) =>
    // Pressing a button must not clear the selection that it is to redact.
    el("button", { onclick: run, onmousedown: (event) => event.preventDefault() }, el("kbd", {}, key), label),
  );
  document.querySelector("#actions").replaceChildren(...buttons);
}

export function show(sections, actions) {
  main.replaceChildren(...sections);
  main.focus();
  offer(actions);
}

export function listen(everywhere) {
  document.addEventListener("keydown", (event) => {
    if (dialog.open || event.isComposing) return;
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
    if (event.key === "Escape") return main.focus();
    const isChord = event.ctrlKey || event.metaKey;
    const key = event.altKey && !isChord ? `Alt+${event.code.replace("Key", "")}` : isChord ? `Ctrl+${event.key}` : event.key;
    const run = keys[key] ?? everywhere[key];
    if (!run || (isTyping && key === event.key)) return;
    event.preventDefault();
    // A key that is held down must not decide cases that nobody has read.
    if (!event.repeat) run();
  });
}

// Resolves to a choice or to typed words, or to null if the dialog is closed.
export function ask(title, choices, ownWords) {
  return new Promise((resolve) => {
    const finish = (answer) => {
      resolve(answer);
      dialog.close();
    };
    const input = el("input", { maxLength: 2000 });
    const buttons = choices.map((choice, n) => el("button", { onclick: () => finish(choice) }, el("kbd", {}, n + 1), choice));
    dialog.replaceChildren(heading(title, "Esc cancels"), ...buttons, ...(ownWords ? [el("label", {}, ownWords, input)] : []));
    dialog.oncancel = () => resolve(null);
    dialog.onkeydown = (event) => {
      const choice = !input.value && choices[Number(event.key) - 1];
      const typed = event.key === "Enter" && input.value.trim();
      if (choice || typed) {
        event.preventDefault();
        event.stopPropagation();
        finish(choice || typed);
      }
    };
    dialog.showModal();
    input.focus();
  });
}

// A list of ids with a place in it.
export class Queue {
  items = [];
  at = 0;
  get current() { return this.items[this.at]; }
  get place() { return `${this.at + 1} of ${this.items.length}`; }
  fill(items) {
    this.items = items;
    this.move(0);
  }
  move(steps) { this.at = Math.max(0, Math.min(this.items.length - 1, this.at + steps)); }
  remove(item) { this.fill(this.items.filter((other) => other !== item)); }
  returnTo(item) {
    if (!this.items.includes(item)) this.items.splice(this.at, 0, item);
    this.at = this.items.indexOf(item);
  }
}
