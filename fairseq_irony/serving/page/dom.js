// Small helpers for the document.

export const byId = (id) => document.getElementById(id);

/** A string among the children becomes text, and never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(status, message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
}
