// The frame of a stage's pane.

import { element } from "./dom.js";

/** Makes the view a card, and gives its title bar, with `extras` at the right. */
export function heading(model, { root, watch }, ...extras) {
  const title = element("span.sl-title");
  const summary = element("span.sl-muted.sl-summary");
  const error = element("pre.sl-error");
  root.classList.add("sl-card", "sl-stage");
  watch("content", () => {
    const content = model.get("content");
    root.dataset.stage = content.kind;
    root.style.setProperty("--sl-lines", content.runs.length);
    title.textContent = content.title;
    summary.textContent = content.summary;
    error.textContent = content.error ?? "";
    error.hidden = !content.error;
  });
  return element("div", {}, element("div.sl-bar.sl-heading", {}, title, summary, ...extras), error);
}
