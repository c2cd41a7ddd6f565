// Calling the server.

import { say } from "./dom.js";

/** The response. A refusal is thrown, with the server's own words. */
export async function call(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(refusal.error);
}

export async function results(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await call(route, { method: "POST", headers, body: JSON.stringify(body), signal });
  return (await response.json()).results;
}

/** Runs one task at a time. A new one aborts the last, so a slow answer never covers a newer one. */
export class Latest {
  #controller = new AbortController();

  constructor(status) {
    this.status = status;
  }

  abort() {
    this.#controller.abort();
  }

  async run(task) {
    this.abort();
    const { signal } = (this.#controller = new AbortController());
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) say(this.status, error.message, true);
    }
  }
}
