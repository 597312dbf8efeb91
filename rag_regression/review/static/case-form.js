// The editable part of a proposal.
import { el } from "./page.js";

const lines = { write: (items) => items.join("\n"), read: (text) => text.split("\n").map((line) => line.trim()).filter(Boolean) };
const commas = { write: (items) => items.join(", "), read: (text) => lines.read(text.replaceAll(",", "\n")) };
const words = { write: (text) => text ?? "", read: (text) => text.trim() || null };
const pairs = {
  write: (values) => commas.write(Object.entries(values).map(([key, value]) => `${key}: ${value}`)),
  read: (text) =>
    Object.fromEntries(commas.read(text).map((pair) => {
      const found = pair.match(/^([^:]+?)\s*:\s*(.+)$/);
      if (!found) throw new Error('Write each constraint as "plan: pro".');
      return found.slice(1);
    })),
};
const ABSTAIN = { Answer: false, "Hand over to a person": true, Either: null };
const abstention = { write: (value) => Object.keys(ABSTAIN).find((key) => ABSTAIN[key] === value), read: (text) => ABSTAIN[text] };

const FIELDS = [
  { name: "query", label: "Question", tag: "textarea", ...words },
  { name: "must_include_facts", part: "expected_answer", label: "The answer must say (one a line)", tag: "textarea", ...lines },
  { name: "must_not_include_facts", part: "expected_answer", label: "It must not say", tag: "textarea", ...lines },
  { name: "should_abstain", part: "expected_answer", label: "The assistant should", tag: "select", options: Object.keys(ABSTAIN), ...abstention },
  { name: "severity", label: "Severity", tag: "select", options: ["low", "medium", "high", "critical"], ...words },
  { name: "context_constraints", label: "Constraints", tag: "input", ...pairs },
  { name: "tags", label: "Tags", tag: "input", ...commas },
  { name: "owner", label: "Owner", tag: "input", ...words },
];
const holder = (testCase, field) => (field.part ? testCase[field.part] : testCase);

export class CaseForm {
  constructor(testCase, onchange) {
    this.inputs = FIELDS.map(({ tag, name, options = [] }) =>
      el(tag, { name, onchange }, options.map((option) => el("option", {}, option))));
    const labels = FIELDS.map((field, n) => el("label", {}, field.label, this.inputs[n]));
    this.element = el("div", {}, labels.slice(0, 3), el("div.row", {}, labels.slice(3, 5)), labels[5], el("div.row", {}, labels.slice(6)));
    this.shown = [];
    this.update(testCase);
  }

  // Takes up a stored case. What was typed after `sent` was read stays.
  update(testCase, sent) {
    FIELDS.forEach((field, n) => {
      const input = this.inputs[n];
      const isTypedSince = sent && input.value !== (sent.find((edit) => edit.field === field)?.text ?? this.shown[n]);
      const typed = input.value;
      const stored = field.write(holder(testCase, field)[field.name]);
      if (input.value !== stored) input.value = stored;
      // As the browser holds it, which may differ in line ends.
      this.shown[n] = input.value;
      if (isTypedSince) input.value = typed;
    });
  }

  edits() {
    return FIELDS.map((field, n) => ({ field, text: this.inputs[n].value })).filter(({ text }, n) => text !== this.shown[n]);
  }

  retype(edits) {
    for (const { field, text } of edits) this.inputs[FIELDS.indexOf(field)].value = text;
  }

  focus(name) {
    this.inputs.find((input) => input.name === name).focus();
  }
}

export function applyEdits(testCase, edits) {
  const edited = structuredClone(testCase);
  for (const { field, text } of edits) holder(edited, field)[field.name] = field.read(text);
  return edited;
}
