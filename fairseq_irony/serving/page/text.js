// The pasted text: shading it as it is typed, rewriting it, and copying the result.

import { byId, element, say } from "./dom.js";
import { choices, shaded } from "./line.js";
import { Latest, results } from "./server.js";

const CANDIDATES = 3;
const PAUSE = 350; // milliseconds without typing, after which the text is read

const status = byId("status");
const [shading, rewriting] = [new Latest(status), new Latest(status)];
let chosen; // the models
let lines = []; // of {text, picked, source, below}: as typed, as chosen, and the elements for each
let pause;

export function setUpText() {
  byId("text").addEventListener("input", () => {
    forget();
    pause = setTimeout(read, PAUSE);
  });
  for (const button of document.querySelectorAll(".rewrite")) {
    button.addEventListener("click", () => rewrite(chosen.rewriter.styles[button.value]));
  }
  byId("copy").addEventListener("click", copy);
}

export function useForText(models) {
  chosen = models;
  byId("rewriting").hidden = !chosen.rewriter;
  for (const button of document.querySelectorAll(".rewrite")) {
    button.textContent = `Make it ${chosen.rewriter?.styles[button.value]}`;
  }
  read();
}

/** What is shown or awaited is about an older text. */
function forget() {
  clearTimeout(pause);
  shading.abort();
  rewriting.abort();
  lines = [];
  byId("outcome").hidden = true;
  say(status, "");
}

function read() {
  forget();
  lines = byId("text").value.toWellFormed().split("\n").map((text) => ({
    text,
    picked: text,
    source: element("p", { className: "source", dir: "auto" }, text),
    below: element("div"),
  }));
  const filled = lines.filter(({ text }) => text.trim());
  byId("lines").replaceChildren(...filled.map(({ source, below }) => element("li", {}, source, below)));
  byId("legend").hidden = true;
  if (filled.length && chosen.detector?.labels.length === 2) shade(filled);
}

function shade(filled) {
  const { name, labels } = chosen.detector;
  shading.run(async (signal) => {
    const records = await results("detect", { texts: textsOf(filled), model: name, sentences: true }, signal);
    records.forEach((record, index) => filled[index].source.replaceChildren(...shaded(record)));
    byId("legend").textContent = `The stronger a sentence's shade, the likelier it is to be ${labels[1]}.`;
    byId("legend").hidden = false;
  });
}

function rewrite(to) {
  if (!lines.length) read(); // the button came before the pause was over
  const filled = lines.filter(({ text }) => text.trim());
  if (!filled.length) return say(status, "Type or paste some text first.");

  say(status, "Rewriting…");
  const options = { to, model: chosen.rewriter.name, force: byId("force").checked, nbest: CANDIDATES };
  rewriting.run(async (signal) => {
    const records = await results("rewrite", { texts: textsOf(filled), ...options }, signal);
    records.forEach((record, index) => offer(filled[index], record, index + 1));
    showResult();
    const changed = records.filter(({ reason }) => !reason).length;
    say(status, `${changed} of ${records.length} ${records.length === 1 ? "line" : "lines"} made ${to}.`);
  });
}

function offer(line, record, number) {
  function pick(text) {
    line.picked = text;
    showResult();
  }
  line.picked = record.rewrite;
  line.below.replaceChildren(...choices(record, number, pick));
}

function textsOf(some) {
  return some.map(({ text }) => text);
}

function showResult() {
  byId("result").value = lines.map(({ picked }) => picked).join("\n");
  byId("outcome").hidden = false;
  say(byId("copied"), "");
}

async function copy() {
  try {
    await navigator.clipboard.writeText(byId("result").value);
    say(byId("copied"), "Copied.");
  } catch {
    // A browser lends its clipboard only to a page on localhost or HTTPS.
    byId("result").focus();
    byId("result").select();
    say(byId("copied"), "The text is selected: copy it with your keyboard or menu.");
  }
}
