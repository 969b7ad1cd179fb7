// The data screen: the question to explain, and the dictionary as a table to correct.
import { correctAnswers, labelsOf } from "./answers.js";
import { button, fill, finder, h, input, mark, select, words } from "./dom.js";
import { askLayout } from "./files.js";
import { questionForm } from "./question.js";

const SHOWN = 150; // rows at a time
const ROLES = [["predictor", "Predictor"], ["excluded", "Left out"], ["id", "Id"]];
const SCALES = [["nominal", "Categories"], ["ordinal", "Ordered"], ["continuous", "Number or date"]];

export function dataScreen(app) {
  const form = questionForm(app, showRows);
  const body = h("tbody");
  const hint = h("span.hint");
  const more = button("Show more columns", () => ((limit += SHOWN), showRows()));
  const reread = button("File read wrongly?", () => askLayout(app, null, app.client.state.reading), { class: "quiet" });
  const search = finder("Find a column", (test) => ((matches = test), showRows()));
  const together = h("span");
  const headings = ["Column", "Label", "Role", "Scale", "Answers", "Why"].map((text) => h("th", null, text));
  const element = h(
    "section.data",
    { "aria-label": "Data" },
    form.element,
    h(
      "div.dictionary",
      null,
      h("div.row", null, h("h2", null, "Columns"), search, together, hint, reread),
      h("div.scroll", null, h("table", null, h("thead", null, h("tr", null, headings)), body), more),
    ),
  );
  let columns = [];
  let limit, openedAt, matches;

  async function correct(changed, change) {
    const dictionary = Object.fromEntries(changed.map(({ name }) => [name, change]));
    if (!(await app.client.edit("change", { dictionary }))) showRows();
  }

  function row(column) {
    column = { ...column, role: form.roleOf(column.name) ?? column.role };
    const choose = (key, options) =>
      options.some(([value]) => value === column[key])
        ? select(`${key} of ${column.name}`, options, column[key], (value) => correct([column], { [key]: value, ...unlabelled(value) }))
        : column[key] && mark(column[key]);
    const unlabelled = (scale) => scale === "continuous" && column.value_labels.length > 0 && { value_labels: {} };
    const relabel = (text) => correct([column], { label: text });
    return h(
      "tr",
      { class: `role-${column.role}` },
      h("th", { scope: "row", title: column.name }, words(column.name)),
      h("td", { title: column.label }, input(`label of ${column.name}`, column.title, relabel)),
      h("td", null, choose("role", ROLES)),
      h("td", null, choose("scale", SCALES)),
      h("td", null, (column.distribution.length > 0 || column.scale) && distribution(column)),
      h("td.hint", null, column.reason),
    );
  }

  function distribution(column) {
    const shown = column.distribution.slice(0, 24);
    const most = Math.max(...shown.map((part) => part.share));
    const labelOf = labelsOf(column);
    const bars = shown.map(({ label, share, text }) => h("i", { style: `height: ${(100 * share) / most}%`, title: `${labelOf(label)}: ${text}` }));
    const name = `Answers of ${column.name}`;
    const onclick = () => correctAnswers(app, column, (change) => correct([column], change));
    // Data that is read in batches has no chart.
    return h("button.distribution", { type: "button", "aria-label": name, "data-key": name, onclick }, bars.length ? bars : "Answers…");
  }

  // One choice for all the columns that were found, such as the items of a grid.
  function roleOfAll(found) {
    const free = found.filter(({ name, role }) => ROLES.some(([value]) => value === (form.roleOf(name) ?? role)));
    const options = [[null, `Set the role of these ${free.length}…`], ...ROLES.slice(0, 2)];
    return search.value && free.length > 1 && select("Role of the columns found", options, null, (role) => correct(free, { role }));
  }

  function showRows() {
    const found = columns.filter(({ name, label, title }) => matches(`${name} ${label} ${title}`));
    fill(body, found.slice(0, limit).map(row));
    fill(together, roleOfAll(found));
    more.hidden = found.length <= limit;
  }

  async function show(state) {
    if (openedAt !== state.opened_at) {
      [openedAt, columns, limit, search.value, matches] = [state.opened_at, [], SHOWN, "", () => true];
      hint.textContent = "Reading the columns…";
      form.clear();
      showRows();
    }
    reread.hidden = !state.reading;
    const result = await app.client.figures("columns");
    if (!result) return;
    columns = result;
    hint.textContent = "Correct anything here. Click a chart to rename, order or drop its answers.";
    form.show(state, columns);
    showRows();
  }
  return { element, show };
}
