// A split's branches, to regroup: answers are dragged from box to box, and cuts along a chart.
import { cutChart } from "./charts.js";
import { button, dialog, field, fill, finder, h, input, mark, words } from "./dom.js";

const MANY = 60; // answers. Of more, each branch shows only a few at first, and there is a box to find them.
const FEW = 6;

export function branchEditor(app, node, split, edit) {
  const { branches, categories, cuts } = split;
  const disabled = node.locked;
  const choice = (at, onclick) =>
    h("button.row", { type: "button", onclick }, words(branches[at]?.label ?? "A branch of its own"), h("b", null, branches[at]?.figure));
  const isLong = !cuts && categories.length > MANY;
  const shown = isLong ? FEW : MANY;
  let dragged;

  function move(category, to) {
    if (to === category.branch) return;
    if (category.missing) return edit("move_missing", { node: node.number, to: branches[to]?.node ?? null });
    const groups = [...branches, null].map((_, at) => categories.filter((other) => (other === category ? to : other.branch) === at));
    edit("regroup", { node: node.number, groups: groups.filter((group) => group.length).map((group) => group.map(({ value }) => value)) });
  }

  function pickBranch(title, positions, done) {
    dialog(app.root, title, (close) => h("div.choices.scroll", null, positions.map((at) => choice(at, () => (close(), done(at))))));
  }

  const others = (at, count) => [...Array(count).keys()].filter((other) => other !== at);

  const chip = (category) =>
    h(
      "button.chip",
      {
        type: "button",
        disabled,
        draggable: "true",
        title: `Base ${category.n}. Drag it to another branch, or click.`,
        "data-key": `answer ${category.label}`,
        ondragstart: (event) => ((dragged = category), event.dataTransfer.setData("text/plain", category.label)),
        onclick: () => pickBranch(`Move “${category.label}” to`, others(category.branch, branches.length + 1), (to) => move(category, to)),
      },
      words(category.label),
      h("small", null, category.figure),
    );

  const dropZone = (at) => ({
    ondragover: (event) => dragged && (event.preventDefault(), event.currentTarget.classList.add("over")),
    ondragleave: (event) => event.currentTarget.classList.remove("over"),
    ondrop: (event) => (event.preventDefault(), event.currentTarget.classList.remove("over"), move(dragged, at)),
  });

  function box(branch, at, found) {
    const held = found.filter((category) => category.branch === at && (!cuts || category.missing));
    if (!held.length && found.length < categories.length) return null;
    const merge = () =>
      pickBranch(`Merge “${branch.label}” with`, others(at, branches.length), (other) => edit("merge", { nodes: [branch.node, branches[other].node] }));
    const chips = h("div.chips", null, held.slice(0, shown).map(chip));
    if (held.length > shown) chips.append(button(`${held.length - shown} more`, () => chips.replaceChildren(...held.map(chip))));
    return h(
      "li.branch",
      dropZone(at),
      h(
        "div.row",
        null,
        h("span", null, cuts ? words(branch.label) : branch.segment ? `Segment ${branch.segment}` : `Node ${branch.node}`),
        branch.low_base && mark("low base"),
        h("small", null, `base ${branch.n}`),
        h("b", null, branch.figure),
        branches.length > 2 && button("Merge…", merge, { disabled, class: "quiet", "aria-label": `Merge node ${branch.node}` }),
      ),
      chips,
    );
  }

  function cutControls() {
    const bins = categories.filter((category) => !category.missing);
    const moveCuts = (values) => edit("move_cuts", { node: node.number, cuts: values });
    const onmove = (number, at) => moveCuts(cuts.map((cut, other) => (other === number ? bins[at].value : cut.value)));
    const valueOf = (text) => cuts.find((cut) => cut.text === text)?.value ?? text;
    const typed = (text) => moveCuts(text.split(/;|,\s/).map((cut) => valueOf(cut.trim())).filter(Boolean));
    return [
      cutChart(split.measure, bins, disabled ? [] : cuts, onmove),
      field("Cut after", input("Cut after", cuts.map(({ text }) => text).join("; "), typed, { disabled }), "Drag a cut, or type them with ; between."),
    ];
  }

  const canMove = !disabled && (!cuts || categories.some(({ missing }) => missing));
  const list = h("ul.branches");
  function showBranches(matches) {
    const found = categories.filter(({ label }) => matches(label));
    const own = canMove && h("li.branch.new", dropZone(branches.length), "Drag answers between branches, or here");
    fill(list, branches.map((branch, at) => box(branch, at, found)), own);
  }
  showBranches(() => true);
  return [
    h("b", { title: split.label }, words(split.title)),
    h("p.hint", null, split.test, !split.significant && mark("not significant")),
    cuts && cutControls(),
    isLong && finder("Find an answer", showBranches),
    list,
  ];
}
