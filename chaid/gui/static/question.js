// The form for the target, its net, the base, the weight and the design.
import { labelsOf, pickAnswers } from "./answers.js";
import { button, dialog, field, fill, h, input, select, words } from "./dom.js";

const NETS = [
  [null, "Each answer apart"],
  ["top1", "Top box"],
  ["top2", "Top 2 box"],
  ["top3", "Top 3 box"],
  ["bottom1", "Bottom box"],
  ["bottom2", "Bottom 2 box"],
  ["bottom3", "Bottom 3 box"],
  ["nps", "Net Promoter Score"],
];

// `onchange` is called after each choice.
export function questionForm(app, onchange) {
  const parts = { target: h("div"), measure: h("div"), focus: h("div"), base: h("div"), weight: h("div"), design: h("div"), go: h("div") };
  const design = h("details", null, h("summary", null, "Sample design"), parts.design);
  const { target, measure, focus, weight, go } = parts;
  const element = h("div.question", null, h("h2", null, "What do you want to explain?"), target, measure, focus, parts.base, weight, design, go);
  let columns, values, changed;
  const named = (name) => columns.find((column) => column.name === name);
  const title = ({ name, title }) => (title === name ? name : `${name} · ${title}`);

  // The list that was just used is left as it is, so that typing can go on choosing in it.
  function set(change, used) {
    Object.assign(values, change);
    Object.assign(changed, change);
    render(used);
    onchange();
  }

  // A list that opened a dialog shows the choice in force again when that closes.
  const pick = (...given) => pickAnswers(app, ...given).addEventListener("close", () => render());

  function pickRange(column, done) {
    const range = {};
    const end = (sign, text) => field(text, input(text, "", (value) => (value === "" ? delete range[sign] : (range[sign] = value))));
    dialog(app.root, "Who is in the base?", (close) => [
      h("p.hint", null, words(column.label || column.title)),
      h("div.fields", null, end(">=", "At least"), end("<=", "At most")),
      h("footer", null, button("Use this range", () => (close(), done(range)), { class: "primary" })),
    ]).addEventListener("close", () => render());
  }

  function net() {
    const target = named(values.target);
    const own = Array.isArray(values.net) ? [[values.net, values.net.map(labelsOf(target)).join(", ")]] : [];
    const count = target.levels.length;
    const fits = ([net]) => !net || net === values.net || !count || (net === "nps" ? count > 5 : count > 2 && Number(net.at(-1)) < count);
    const options = [...NETS.filter(fits), ...own, ...(count ? [["choose", "Choose answers…"]] : [])];
    options[0] = [null, target.scale === "continuous" ? "The mean" : NETS[0][1]];
    const choose = (net, used) => set({ net: net?.length ? net : null, focus: null }, used);
    return select("Measure", options, values.net, (net) => (net === "choose" ? pick("Which answers count?", target, own[0]?.[0], choose) : choose(net, "measure")));
  }

  function base() {
    const filters = Object.entries(values.where ?? {});
    const keep = (entries) => set({ where: entries.length ? Object.fromEntries(entries) : null });
    const without = (name) => filters.filter(([other]) => other !== name);
    const add = (column) => {
      const done = (wanted) => Object.keys(wanted).length > 0 && keep([...without(column.name), [column.name, wanted]]);
      column.levels.length ? pick("Who is in the base?", column, [], done) : pickRange(column, done);
    };
    const text = (wanted, column) =>
      wanted?.constructor === Object ? Object.entries(wanted).map((pair) => pair.join(" ")).join(" and ") : [wanted].flat().map(labelsOf(column)).join(", ");
    const options = [[null, filters.length ? "And only where…" : "Everyone"], ...columns.map((column) => [column, title(column)])];
    return [
      filters.map(([name, wanted]) =>
        h("span.filter", null, words(`${named(name)?.title ?? name}: ${text(wanted, named(name))}`), button("×", () => keep(without(name)), { "aria-label": `Remove the filter on ${name}`, class: "quiet" })),
      ),
      select("Base", options, null, add),
    ];
  }

  function role(part, key, text, none, hint) {
    const options = [...none, ...columns.map((column) => [column.name, title(column)])];
    const choose = (name) => set(key === "target" ? { target: name, net: null, focus: null } : { [key]: name }, part);
    return field(text, select(text, options, values[key] ?? null, choose), hint);
  }

  const hasChanged = () => Object.keys(changed).length > 0;

  async function grow() {
    const { client } = app;
    const done = !client.state.study ? await client.run("start", { choices: changed }) : !hasChanged() || (await client.edit("change", changed));
    if (done) app.go("tree");
  }

  function render(used) {
    const target = named(values.target);
    const ownWeight = columns.find((column) => column.role === "weight" && !values.weight);
    const labelOf = labelsOf(target);
    const levels = (target?.levels ?? []).map((level) => [level, labelOf(level)]);
    const rank = (focus) => set({ focus }, "focus");
    const content = {
      target: () => role("target", "target", "Question", target ? [] : [[null, "Choose…"]]),
      measure: () => target && [target.label !== target.title && h("small", null, words(target.label)), field("Measure", net())],
      focus: () => !values.net && levels.length > 0 && field("Rank segments by", select("Rank segments by", [[null, "Automatic"], ...levels], values.focus ?? null, rank)),
      base: () => h("div.field", null, h("span", null, "Base"), base()),
      weight: () => role("weight", "weight", "Weight", [[null, ownWeight ? `The file's own: ${ownWeight.name}` : "The file's own, if any"], [false, "No weight"]]),
      design: () => [
        role("design", "strata", "Strata", [[null, "None"]]),
        role("design", "cluster", "Clusters", [[null, "None"]], "Such as the sampling point."),
        role("design", "frequency", "Frequency", [[null, "None"]], "How many cases a row stands for."),
      ],
      go: () => button(!app.client.state.study ? "Grow the tree" : hasChanged() ? "Grow the tree again" : "Show the tree", grow, { "data-key": "grow", class: "primary", disabled: !target }),
    };
    for (const name in parts) if (name !== used) fill(parts[name], content[name]());
  }

  function clear() {
    [values, changed, design.open] = [{}, {}, false];
    Object.values(parts).forEach((part) => fill(part));
  }

  function show(state, all) {
    // Choices that are not applied yet outlast a correction in the table beside them.
    const applied = state.study?.arguments ?? {};
    for (const key in changed) if (JSON.stringify(changed[key]) === JSON.stringify(applied[key] ?? null)) delete changed[key];
    [columns, values] = [all, { net: null, ...applied, ...changed }];
    if (values.strata || values.cluster || values.frequency) design.open = true;
    render();
  }

  const roleOf = (name) => ["target", "weight", "frequency", "strata", "cluster"].find((role) => changed[role] === name);
  return { element, clear, show, roleOf };
}
