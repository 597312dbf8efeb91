import { act, el, isBusy, listen, notify } from "./page.js";
import { drafts } from "./drafts.js";
import { proposals } from "./proposals.js";
import { repairs } from "./repairs.js";
import { verdicts } from "./verdicts.js";

// A page has a title, and may load() a queue, show() itself, leave(), and say that it hasUnsaved() work.
const pages = [proposals, verdicts, repairs, drafts];
let current = pages.find((page) => `#${page.name}` === location.hash) ?? proposals;

function drawTabs() {
  const tabs = pages.map((page) =>
    el("button", { onclick: () => open(page), ariaCurrent: page === current ? "page" : null },
      page.title, page.queue && ` (${page.queue.items.length})`),
  );
  document.querySelector("nav").replaceChildren(...tabs, el("span.quiet.row", {}, el("kbd", {}, "["), el("kbd", {}, "]")));
}

function open(page) {
  act(async () => {
    await current.leave?.();
    await page.load?.();
    current = page;
    history.replaceState(null, "", `#${page.name}`);
    notify("");
    await page.show();
  });
}

const step = (by) => () => open(pages.at((pages.indexOf(current) + by) % pages.length));
listen({ "]": step(1), "[": step(-1) });
new MutationObserver(drawTabs).observe(document.querySelector("main"), { childList: true });
addEventListener("beforeunload", (event) => {
  if (isBusy() || pages.some((page) => page.hasUnsaved?.())) event.preventDefault();
});

open(current);
act(() => Promise.all(pages.filter((page) => page !== current).map((page) => page.load?.())).finally(drawTabs));
