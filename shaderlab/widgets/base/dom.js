// Small helpers for all panes: making elements, and talking to the kernel.

import { keepKeys } from "./keys.js";

/** `element("div.a.b", { title, onclick }, ...children)`. Strings only ever become text. */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style" && typeof value === "object") Object.assign(node.style, value);
    else if (name.startsWith("aria-")) node.setAttribute(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

// Outlines on a grid of 16 by 16.
const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  rewind: "M4 3v10M13 3.5L7 8l6 4.5z",
  previous: "M10 3.5L5.5 8l4.5 4.5",
  next: "M6 3.5L10.5 8 6 12.5",
  over: "M2.5 9a5.5 5.5 0 0 1 10.5-1.5M13.5 4v3.8H9.7M8 12.5v.01",
  into: "M8 2v7.5M4.8 6.5L8 9.7l3.2-3.2M8 13.5v.01",
  out: "M8 10V2.5M4.8 5.5L8 2.3l3.2 3.2M8 13.5v.01",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  grid: "M2.5 2.5h11v11h-11zM8 2.5v11M2.5 8h11",
  mouse: "M4 2.5l8.5 5.5-4 1-1.5 4z",
  target: "M8 1.5v3M8 11.5v3M1.5 8h3M11.5 8h3M8 4a4 4 0 1 0 .01 0",
  steps: "M2 13h4V9.5h4V6h4V2.5",
};

export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "sl-icon");
  svg.setAttribute("aria-hidden", "true");
  svg
    .appendChild(document.createElementNS(svg.namespaceURI, "path"))
    .setAttribute("d", ICONS[name]);
  return svg;
}

/** `face` is the name of an icon, or else the button's text. */
export function button(face, title, action) {
  const onclick = (event) => event.currentTarget.ariaDisabled === "true" || action(event);
  const attributes = { type: "button", title, onclick };
  return Object.hasOwn(ICONS, face)
    ? element("button.sl-button", { ...attributes, "aria-label": title }, icon(face))
    : element("button.sl-button", attributes, face);
}

/** A sentence as nodes, with what stands in backticks as code. */
export const prose = (text) =>
  text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

export function setPressed(node, pressed) {
  node.setAttribute("aria-pressed", Boolean(pressed));
}

/** A disabled button would drop the focus, and the next key with it. So this one only looks it. */
export function setDisabled(node, disabled) {
  node.setAttribute("aria-disabled", disabled);
}

/** Replaces the choices of a `select` with `[value, label]` pairs. */
export function setOptions(select, choices, chosen) {
  select.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
  select.value = chosen;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Sets traits, and tells the kernel. */
export function commit(model, traits) {
  for (const [name, value] of Object.entries(traits)) model.set(name, value);
  model.save_changes();
}

// Some hosts deliver a DataView, and others an ArrayBuffer.
export const toBytes = (buffer) =>
  ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
    : new Uint8Array(buffer);

/** Calls the pane's `answer_NAME` in the kernel. A user's mistake comes back as `{ error }`. */
export function ask(model, name, args = {}) {
  const id = Math.random().toString(36).slice(2);
  return new Promise((resolve) => {
    const hear = (message, buffers) => {
      if (message.id !== id) return;
      model.off("msg:custom", hear);
      const binary = message.binary.map((key, index) => [key, toBytes(buffers[index])]);
      resolve({ ...message.answer, ...Object.fromEntries(binary) });
    };
    model.on("msg:custom", hear);
    try {
      model.send({ ask: name, id, arguments: args });
    } catch (error) {
      // The kernel has just gone. No answer comes, as for a question sent a moment sooner.
      model.off("msg:custom", hear);
      if (error.message !== "Cannot send") throw error;
    }
  });
}

/** Runs an async job at most once at a time. Calls made meanwhile become one more run. */
export function coalesce(job) {
  let running = false;
  let waiting = null;
  return async (...args) => {
    waiting = args;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await job(...next);
      }
    } finally {
      running = false;
    }
  };
}

/** Watches a node with a `ResizeObserver` or an `IntersectionObserver`, until the signal. */
export function observe(Observer, node, signal, callback) {
  let current = callback;
  const observer = new Observer((entries) => current?.(entries.at(-1)));
  observer.observe(node);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    current = null; // JupyterLab keeps old observers, and so all that their callbacks can reach.
  });
}

/**
 * Starts a view. `watch("a b", fn)` runs `fn` now and when one of those traits changes;
 * `signal` ends event listeners; and `dispose`, which `render` returns, ends them all.
 */
export function mount(el, model) {
  const controller = new AbortController();
  const { signal } = controller;
  const root = element("div.sl");
  keepKeys(root, signal);
  el.classList.add("sl-host");
  el.append(root);
  signal.addEventListener("abort", () => root.remove()); // ipywidgets keeps `el` with the model.
  function watch(names, update) {
    const listener = () => update();
    for (const name of names.split(" ")) {
      model.on(`change:${name}`, listener);
      signal.addEventListener("abort", () => model.off(`change:${name}`, listener));
    }
    update();
  }
  return { root, watch, signal, dispose: () => controller.abort() };
}
