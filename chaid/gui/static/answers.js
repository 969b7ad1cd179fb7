// The dialogs on one column's answers: to correct them, and to choose some.
import { button, checkbox, cutShort, dialog, field, fill, finder, h, input, words } from "./dom.js";

const SHOWN = 100; // answers at a time

// Gives the function from a value of the column to what it is called.
export function labelsOf(column) {
  const labels = new Map(column?.value_labels);
  return (value) => labels.get(String(value)) ?? String(value);
}

// A list of answers, with a box to find them where they are many. `render` is given those to show.
function answerList(column, levels, render) {
  const labelOf = labelsOf(column);
  const list = h("div.scroll");
  let matches = () => true;
  const show = () => {
    const found = levels.filter((level) => matches(level) || matches(labelOf(level)));
    fill(list, render(found.slice(0, SHOWN)), cutShort(found.length, SHOWN));
  };
  show();
  return { show, elements: [levels.length > SHOWN && finder("Find an answer", (test) => ((matches = test), show())), list] };
}

export function pickAnswers(app, title, column, chosen, done) {
  const picked = new Set(chosen?.map(String));
  const labelOf = labelsOf(column);
  const box = (level) =>
    h("label.check", null, checkbox(labelOf(level), picked.has(level), (is) => (is ? picked.add(level) : picked.delete(level))), words(labelOf(level)));
  const use = (close) => () => (close(), done(column.levels.filter((level) => picked.has(level))));
  return dialog(app.root, title, (close) => [
    h("p.hint", null, words(column.label || column.title)),
    answerList(column, column.levels, (levels) => levels.map(box)).elements,
    h("footer", null, button("Use these answers", use(close), { class: "primary" })),
  ]);
}

// `done` is given the changes to the column's entry, if there are any.
export function correctAnswers(app, column, done) {
  const shares = new Map(column.distribution.map(({ label, text }) => [label, text]));
  const isListed = column.levels.length > 0; // or else they are ranges of a number, which can only be looked at
  const levels = isListed ? [...column.levels] : [...shares.keys()];
  const labels = new Map(column.value_labels);
  const missing = new Set();
  const change = {};
  let codes = column.missing;

  function relabel(level, text) {
    text && text !== level ? labels.set(level, text) : labels.delete(level);
    change.value_labels = Object.fromEntries(labels);
  }

  function arrow(text, way, level, by) {
    const at = levels.indexOf(level);
    const shift = () => (levels.splice(at + by, 0, ...levels.splice(at, 1)), (change.scale = "ordinal"), list.show());
    return button(text, shift, { "aria-label": `Move ${level} ${way}`, "data-key": way + level, disabled: !(at + by in levels) });
  }

  const controls = (level) => [
    h("td", null, input(`Label of ${level}`, labels.get(level), (text) => relabel(level, text), { placeholder: "As it is" })),
    h("td", null, checkbox(`${level} is missing`, missing.has(level), (is) => (is ? missing.add(level) : missing.delete(level)))),
    h("td.figure", null, arrow("↑", "up", level, -1), arrow("↓", "down", level, 1)),
  ];
  const line = (level) => h("tr", null, h("td", null, words(level)), h("td.figure", null, shares.get(level)), isListed && controls(level));
  const titles = ["Answer", "Share", ...(isListed ? ["Show as", "Missing", "Order"] : [])];
  const head = () => h("tr", null, titles.map((text) => h("th", { class: ["Share", "Order"].includes(text) && "figure" }, text)));
  const list = answerList(column, levels, (shown) => h("table.answers", null, h("thead", null, head()), h("tbody", null, shown.map(line))));
  const typed = (text) => (codes = text.split(";").map((code) => code.trim()).filter(Boolean));

  const apply = (close) => () => {
    if (codes !== column.missing || missing.size) change.missing = [...codes, ...missing];
    if (change.scale) change.levels = levels.filter((level) => !missing.has(level));
    close();
    if (Object.keys(change).length) done(change);
  };
  dialog(app.root, column.title, (close) => [
    column.label && column.label !== column.title && h("p.hint", null, words(column.label)),
    list.elements,
    column.scale === "continuous" && h("p.hint", null, "To name or order its values, first set its scale to Categories or Ordered."),
    field("Codes that mean missing", input("Missing codes", codes.join("; "), typed, { placeholder: "Such as 98; 99" })),
    h("footer", null, button("Apply", apply(close), { class: "primary" })),
  ]);
}
