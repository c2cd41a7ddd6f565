// Drawing one line: its sentences, its rewrites, and why it stayed.

import { diff } from "./diff.js";
import { element } from "./dom.js";

const REASONS = {
  "another language": "it does not seem to be English",
  "not prose": "it is code or markup, or has no word to edit",
  "off limits": "turning it round could be hurtful or unsafe",
  "already in style": "it already reads that way",
  "no good rewrite": "none was both grammatical and true to the facts",
};

/** The nodes of a text whose sentences are shaded by their probabilities. */
export function shaded({ text, sentences }) {
  const characters = Array.from(text); // spans count code points, and a string's own indices count UTF-16 units
  const between = (start, end) => characters.slice(start, end).join("");
  const nodes = [];
  let done = 0;
  for (const { start, end, probability } of sentences) {
    const mark = element("mark", {}, between(start, end));
    mark.style.setProperty("--probability", probability);
    mark.dataset.percent = `${Math.round(100 * probability)}%`;
    nodes.push(between(done, start), mark);
    done = end;
  }
  return [...nodes, between(done)];
}

/** The nodes that go under line `number`. `pick` is called with the text that the user chooses. */
export function choices({ source, rewrite, reason, candidates }, number, pick) {
  function choice(text, label) {
    const radio = element("input", { type: "radio", name: `line-${number}`, checked: text === rewrite });
    radio.addEventListener("change", () => pick(text));
    return element("label", {}, radio, label);
  }

  const nodes = [];
  if (reason) nodes.push(element("p", { className: "reason note" }, `Unchanged (${reason}): ${REASONS[reason]}.`));

  const rewrites = candidates.filter(({ text }) => text !== source);
  if (rewrites.length) {
    const offered = rewrites.map(({ text }) => choice(text, edits(source, text)));
    const asTyped = choice(source, element("span", { className: "note" }, "Keep it as typed"));
    nodes.push(element("fieldset", { ariaLabel: `Rewrites of line ${number}` }, ...offered, asTyped));
  }
  return nodes;
}

function edits(source, rewrite) {
  const shown = element("span", { className: "diff", dir: "auto" });
  for (const { kept, removed, added } of diff(source, rewrite)) {
    shown.append(kept);
    if (removed) shown.append(element("del", {}, removed));
    if (added) shown.append(element("ins", {}, added));
  }
  return shown;
}
