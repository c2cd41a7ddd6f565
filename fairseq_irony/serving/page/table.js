// Sending a table, and offering what comes back.

import { byId, element, say } from "./dom.js";
import { call, Latest } from "./server.js";

const [form, file, download, status] = ["table", "file", "download", "table-status"].map(byId);
const sending = new Latest(status);
let tasks = []; // of {label, options}

export function setUpTable() {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending.run(send);
  });
  file.addEventListener("change", () => form.requestSubmit());

  // Anywhere on the page, or a near miss would make the browser leave it for the file.
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, drag);
}

export function useForTable({ rewriter, detector }) {
  tasks = (rewriter?.styles ?? []).map((to) => ({
    label: `Make it ${to}`,
    options: { task: "rewrite", model: rewriter.name, to },
  }));
  if (detector) tasks.unshift({ label: "Detect", options: { task: "detect", model: detector.name } });
  byId("task").replaceChildren(...tasks.map(({ label }) => element("option", {}, label)));
}

function drag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").classList.toggle("over", event.type === "dragover");
  if (event.type === "drop") {
    file.files = event.dataTransfer.files;
    form.scrollIntoView({ block: "nearest" });
    form.requestSubmit();
  }
}

async function send(signal) {
  download.hidden = true;
  URL.revokeObjectURL(download.href);
  if (file.files.length > 1) throw new Error("Drop one table at a time.");

  const [table] = file.files;
  const suffix = table.name.split(".").pop();
  const { options } = tasks[byId("task").selectedIndex];
  const reading = { format: suffix.toLowerCase(), column: byId("column").value, encoding: byId("encoding").value };
  say(status, `Working on ${table.name}…`);
  const query = new URLSearchParams({ ...options, ...reading });
  const response = await call(`table?${query}`, { method: "POST", body: table, signal });

  download.href = URL.createObjectURL(await response.blob());
  download.download = `${table.name.slice(0, -suffix.length - 1)}-${options.to ?? "detected"}.${suffix}`;
  download.textContent = `Download ${download.download}`;
  download.hidden = false;
  const warnings = JSON.parse(response.headers.get("X-Warnings") ?? "[]");
  say(status, ["The table is ready.", ...warnings.map((warning) => `Warning: ${warning}`)].join("\n"));
}
