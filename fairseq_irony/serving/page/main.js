// Starting the page: which models there are, and which the user has chosen.

import { byId, element, say } from "./dom.js";
import { call } from "./server.js";
import { setUpTable, useForTable } from "./table.js";
import { setUpText, useForText } from "./text.js";

function start({ rewriters, detectors }) {
  function choose() {
    const chosen = {
      rewriter: rewriters[byId("rewriter").selectedIndex],
      detector: detectors[byId("detector").selectedIndex],
    };
    useForText(chosen);
    useForTable(chosen);
  }

  for (const [select, models] of [[byId("rewriter"), rewriters], [byId("detector"), detectors]]) {
    select.append(...models.map(({ name }) => element("option", {}, name)));
    select.parentElement.hidden = models.length < 2;
    select.addEventListener("change", choose);
  }
  setUpText();
  setUpTable();
  choose();
}

try {
  start(await (await call("health")).json());
} catch (error) {
  say(byId("status"), error.message, true);
}
