// The tree screen: the number of segments and the settings above, the tree, and the panels that judge and steer it.
import { lineChart } from "./charts.js";
import { button, checkbox, dialog, field, fill, h, input, select, words } from "./dom.js";
import { judgePanel } from "./judge.js";
import { steerPanel } from "./steer.js";
import { mountTree } from "./tree.js";

const FITTED = 30; // leaves. In a larger tree the analyst's own zoom is left alone.
const UNFOLDED = 8; // leaves. A larger tree is first shown folded, to be opened node by node.
const NUMBERS = [
  ["min_samples_leaf", "Smallest segment", "Cases, or a share such as 5%. Automatic is 50, or fewer in a small sample."],
  ["max_depth", "Most levels", "Automatic is 3, or any with a number of segments."],
  ["max_branches", "Most branches in a split", "Automatic is as many as differ."],
  ["alpha_split", "Significance level", "Automatic is 0.05."],
];

// Text that is no number goes to Python as it is, to be refused there in plain words.
function typedNumber(text) {
  if (/^[\d.]+ ?%$/.test(text) && parseFloat(text) < 100) return parseFloat(text) / 100;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

export function treeScreen(app) {
  const { client } = app;
  const toolbar = h("div.toolbar");
  const canvas = h("div.canvas");
  const steer = steerPanel(app);
  const judge = judgePanel(app, (node) => view.select(node));
  const element = h("section.grow", { "aria-label": "Tree" }, toolbar, canvas, judge.element, steer.element);
  const treeRoot = h("div");
  canvas.attachShadow({ mode: "open" }).append(h("style", null, app.styles.tree), treeRoot); // its class names are its own
  const view = mountTree(treeRoot, { onSelect });
  const change = (settings) => client.edit("change", settings);
  let shown = {};

  function unfold(node) {
    const card = treeRoot.querySelector(`.node[data-node="${node}"][aria-expanded=false]`);
    card?.setAttribute("aria-expanded", true);
    if (card && client.state.study.leaves <= FITTED) view.fit();
  }

  function onSelect(node, { byUser, byFold, byKey }) {
    if (byUser && !byFold && !byKey) unfold(node);
    showNode(node);
  }

  function showNode(node) {
    if (shown.node === node) return;
    shown.node = node;
    judge.select(node);
    steer.show(node);
  }

  function settings() {
    const given = client.state.study.arguments;
    const changes = {};
    const number = ([key, text, hint]) => {
      const automatic = key === "max_depth" ? "auto" : null; // for the depth, null means no limit
      const set = (value) => (changes[key] = value === "" ? automatic : typedNumber(value));
      return field(text, input(text, given[key] === "auto" ? "" : given[key], set, { placeholder: "Automatic", inputmode: "decimal" }), hint);
    };
    const check = (text, checked, set) => h("label.check", null, checkbox(text, checked, set), text);
    const checks = [[null, "Cross-validation"], [0.3, "A 30% hold-out, which also tests your edits"]];
    if (given.holdout && given.holdout !== 0.3) checks.push([given.holdout, "The study's own hold-out"]);
    dialog(app.root, "Settings", (close) => [
      h("div.fields", null, NUMBERS.map(number)),
      field("Check the tree by", select("Check the tree by", checks, given.holdout ?? null, (holdout) => Object.assign(changes, { holdout, folds: null }))),
      check("Follow SPSS's rules exactly", given.preset === "spss", (is) => (changes.preset = is ? "spss" : null)),
      check("Exhaustive CHAID", Boolean(given.exhaustive), (is) => (changes.exhaustive = is)),
      h("p.hint", null, "The tree is grown again, apart from what you have locked."),
      h("footer", null, button("Apply", () => (close(), Object.keys(changes).length && change(changes)), { class: "primary" })),
    ]);
  }

  async function howMany() {
    const sizes = await client.run("sizes");
    if (!sizes) return;
    dialog(app.root, "How many segments?", (close) => [
      h("p", null, sizes.advice),
      lineChart(sizes.chart, 520, 240),
      h("footer", null, button(`Use ${sizes.enough}`, () => (close(), change({ max_leaf_nodes: sizes.enough })), { class: "primary" })),
    ]);
  }

  function showToolbar({ heading, leaves, arguments: given }) {
    const most = given.max_leaf_nodes;
    async function resize(count) {
      const isDone = await change({ max_leaf_nodes: count });
      const { study, notes } = client.state;
      showToolbar(study);
      if (isDone && study.leaves < count && !notes.length) app.say(`The tree stops at ${study.leaves}: no further split is significant and large enough.`);
    }
    const step = (text, name, count) => button(text, () => resize(count), { "aria-label": name, disabled: count < 1 });
    const typed = (text) => resize(text === "" ? null : typedNumber(text));
    fill(
      toolbar,
      h("div.heading", { title: heading.join("\n") }, h("h1", null, words(heading[0])), h("small", null, words(heading.slice(1).join(" · ")))),
      h("span", null, "Segments"),
      h(
        "span.stepper",
        null,
        step("−", "Fewer segments", leaves - 1),
        input("Number of segments", most && leaves, typed, { placeholder: leaves, title: "Leave it empty for as many as are significant", inputmode: "numeric" }),
        step("+", "More segments", leaves + 1),
      ),
      button("How many?", howMany),
      button("Settings", settings),
    );
  }

  function show({ revision, opened_at, study }) {
    if (shown.revision === revision) return;
    const origin = JSON.stringify([opened_at, study.arguments]);
    const isNew = shown.shape !== study.shape;
    const isRegrown = isNew && shown.origin !== origin;
    shown = { revision, origin, shape: study.shape };
    showToolbar(study);
    judge.show(study);
    view.update(study.tree);
    if (isRegrown) treeRoot.querySelector(`[data-action=${study.leaves > UNFOLDED ? "fold" : "unfold"}]`).click();
    else if (isNew) unfold(view.selected);
    if (isRegrown || (isNew && study.leaves <= FITTED)) view.fit();
    showNode(view.selected);
    element.dataset.revision = revision;
  }
  return { element, show };
}
