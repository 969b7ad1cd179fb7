// Elements are built from nodes and never from markup, so that users' text stays text.
const SVG_TAGS = new Set(["svg", "g", "path", "line", "rect", "circle", "text", "polyline"]);

// `h("button.primary", { onclick }, "Grow")`. Properties and children that are false or null are left out.
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null && child !== "");

const typing = new WeakSet(); // the fields whose text has not been handed on yet

// Replace an element's content. The keyboard's focus returns to the control with the same `data-key`, or to the element.
// So does text that is being typed.
export function fill(element, ...children) {
  const active = element.getRootNode().activeElement;
  const hadFocus = element.contains(active);
  const wasTyping = hadFocus && typing.delete(active);
  element.replaceChildren(...present(children));
  if (!hadFocus) return;
  const same = element.querySelector(`[data-key="${CSS.escape(active.dataset.key)}"]:not(:disabled)`);
  focus(same ?? element);
  if (!same?.matches("input:not([type])")) return;
  if (wasTyping) (same.value = active.value), typing.add(same);
  same.setSelectionRange(active.selectionStart, active.selectionEnd);
}

export function focus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

export const button = (text, onclick, properties = {}) =>
  h("button", { type: "button", "data-key": text, onclick, ...properties }, text);

// Options are [value, text] pairs. The values may be of any type.
export function select(name, options, chosen, onchange, properties = {}) {
  const element = h(
    "select",
    { "aria-label": name, "data-key": name, onchange: () => onchange(options[element.selectedIndex][0]), ...properties },
    options.map(([value, text]) => h("option", { selected: value === chosen }, text)),
  );
  return element;
}

// The browser's own change event would miss text that `fill` has carried over.
export function input(name, value, onchange, properties = {}) {
  const handOn = ({ target }) => typing.delete(target) && onchange(target.value.trim());
  return h("input", {
    "aria-label": name,
    "data-key": name,
    dir: "auto",
    value: value ?? "",
    oninput: ({ target }) => typing.add(target),
    onblur: handOn,
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && handOn(event),
    ...properties,
  });
}

export const checkbox = (name, checked, onchange, properties = {}) =>
  h("input", { type: "checkbox", "aria-label": name, "data-key": name, checked, onchange: (event) => onchange(event.target.checked), ...properties });

export const field = (text, control, hint) => h("label.field", null, h("span", null, text), control, hint && h("small", null, hint));

export const mark = (text, title) => h("span.mark", { title }, text);

export const words = (text) => h("bdi", null, text);

export const bar = (share) => h("span.bar", null, h("span", { style: `width: ${100 * share}%` }));

// A table from `{ headings, rows }`, whose first `left` columns hold words and the rest figures.
export function table({ headings, rows }, left = 1) {
  const cell = (tag) => (text, at) => h(tag, { class: at >= left && "figure", dir: at < left && "auto" }, text);
  return h(
    "table",
    null,
    h("thead", null, h("tr", null, headings.map(cell("th")))),
    h("tbody", null, rows.map((row) => h("tr", null, row.map(cell("td"))))),
  );
}

// A box to find things in a long list with. `onfind` is given the test of a text against what has been typed.
export function finder(name, onfind) {
  const oninput = ({ target }) => onfind((text) => text.toLowerCase().includes(target.value.trim().toLowerCase()));
  return h("input", { type: "search", placeholder: name, "aria-label": name, dir: "auto", oninput });
}

// The line under a list that shows only its first `most` items.
export const cutShort = (count, most) => count > most && h("p.hint", null, `And ${(count - most).toLocaleString("en")} more. Type above to find them.`);

// A modal dialog. `content` is given the function that closes it. Enter in a field presses its main button.
export function dialog(parent, title, content) {
  const onkeydown = (event) => {
    const main = element.querySelector(".primary");
    if (event.key !== "Enter" || event.isComposing || !main || !event.target.matches("input:not([type=search])")) return;
    event.preventDefault();
    main.click();
  };
  const element = h("dialog", { "aria-label": title, onkeydown, onclose: () => element.remove() });
  const close = () => element.close();
  const head = h("header", null, h("h2", null, title), button("Close", close, { class: "quiet" }));
  element.append(head, ...present([content(close)]));
  parent.append(element);
  element.showModal();
  element.querySelector("input, select, [aria-current], .choices button, .primary")?.focus();
  return element;
}
