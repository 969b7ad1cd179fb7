// The panel for the selected node: what it is, what can be done to it, its split, its rivals and its profile.
import { branchEditor } from "./branches.js";
import { bar, button, fill, h, input, mark, select, words } from "./dom.js";

const SHOWN = 8; // predictors at first
const STRENGTH = "The evidence for this split (−log p), where the strongest here is 100";

export function steerPanel(app) {
  const { client } = app;
  const head = h("div.about");
  const tabs = h("div.tabs");
  const body = h("div.scroll");
  const element = h("aside.steer", { "aria-label": "Selected node" }, head, tabs, body);
  let node, chosenTab, column, place;
  let latest = 0;

  // Only the answer to the last question is shown. Until then the panel is dimmed.
  async function load(action, parameters) {
    const turn = ++latest;
    body.classList.add("waiting");
    const refused = (error) => turn === latest && (body.classList.remove("waiting"), fill(body, h("p.hint", null, error)));
    const result = await client.figures(action, parameters, refused);
    if (!result || turn !== latest) return undefined;
    if (action !== "node") body.classList.remove("waiting");
    return result;
  }

  // What is shown for a tree that has since changed takes no edit.
  function editor(shape) {
    return (name, parameters) => shape === client.state.study.shape && client.edit(name, parameters);
  }

  function showHead(node) {
    const edit = editor(node.shape);
    const act = (text, name, title, disabled, more) => button(text, () => edit(name, { node: node.number, ...more }), { title, disabled });
    const rename = (name) => edit("rename", { node: node.number, name: name || null });
    fill(
      head,
      h("div.row", null, h("h2", null, node.title), node.low_base && mark("low base"), node.locked && mark("locked"), h("span.figures", null, node.figures)),
      h("p.rule", { title: node.rule }, words(node.rule)),
      node.is_leaf && h("div.row", null, input("Segment name", node.name, rename, { placeholder: "Name this segment" }), node.is_combined && act("Separate", "separate", "Make each of its leaves a segment again")),
      h(
        "div.row",
        null,
        act("Grow one level", "grow", "Split this leaf on its best predictor", node.locked || !node.is_leaf, { levels: 1 }),
        act("Grow all", "grow", "Go on below this node while anything is significant", node.locked, { levels: 100 }),
        act("Prune", "prune", "Remove everything below", node.locked || node.is_leaf),
        node.holds_lock
          ? button("Unlock", () => edit("unlock", { node: node.number }), { "data-key": "Lock" })
          : act("Lock", "lock", "Keep this part as it is when the tree is grown again", node.locked),
      ),
    );
  }

  async function showBranches(node) {
    const split = await load("split", { node: node.number });
    if (split) fill(body, branchEditor(app, node, split, editor(node.shape)));
  }

  async function showPredictors(node, most = SHOWN) {
    const result = await load("predictors", { node: node.number, most });
    if (!result) return;
    const edit = editor(node.shape);
    const group = (part) => h("tr", null, h("td.name", { title: part.label }, words(part.label)), h("td.figure", null, part.n), h("td", null, bar(part.bar)), h("td.figure", null, part.figure));
    const rival = (predictor) => {
      const split = () => ((chosenTab = "Branches"), edit("split", { node: node.number, predictor: predictor.name }));
      const title = predictor.chosen && "Split again, into these groups";
      const action = button("Split", split, { title, disabled: node.locked || !predictor.groups.length, "aria-label": `Split on ${predictor.title}` });
      return h(
        "li",
        null,
        h("div.row", null, h("b", { title: predictor.label }, words(predictor.title)), predictor.chosen && h("small", null, "in use"), action),
        h(
          "div.row",
          null,
          h("small", null, predictor.test),
          predictor.weak ? mark("not significant") : predictor.groups.length > 0 && h("small.strength", { title: STRENGTH }, `strength ${Math.round(100 * predictor.strength)}`),
        ),
        h("table", null, h("tbody", null, predictor.groups.map(group))),
        predictor.more_groups > 0 && h("small", null, `and ${predictor.more_groups} more`),
      );
    };
    fill(
      body,
      h("p.hint", null, node.stop ?? result.hint),
      h("ol.predictors", null, result.predictors.map(rival)),
      result.count > most && button(`Show more of the ${result.count}`, () => showPredictors(node, 5 * most), { "data-key": "more" }),
    );
  }

  // The list of questions stays while its answers change, so that typing can go on choosing in it.
  async function showProfile(node, answers) {
    const profile = await load("profile", { node: node.number, column });
    if (!profile) return;
    if (!answers?.isConnected) {
      const choose = (name) => ((column = name), showProfile(node, answers));
      fill(body, select("Profile by", profile.columns, profile.column, choose), (answers = h("div")));
    }
    const line = (answer) =>
      h("tr", { class: answer.differs }, h("td", null, words(answer.label)), h("td", null, bar(answer.bar)), [answer.share, answer.overall, answer.index].map((text) => h("td.figure", null, text)));
    const headings = ["Answer", "", "Here", "All", "Index"].map((text, at) => h("th", { class: at > 1 && "figure" }, text));
    const hint = node.number ? "▲ and ▼ mark answers that are significantly more or less common here." : "Click another node to compare it with all cases.";
    fill(
      answers,
      !profile.problem && h("table.profile", null, h("thead", null, h("tr", null, headings)), h("tbody", null, profile.answers.map(line))),
      h("p.hint", null, profile.problem ?? hint),
    );
  }

  const panels = { Branches: showBranches, Predictors: showPredictors, Profile: showProfile };

  function choose(wanted) {
    chosenTab = wanted;
    if (!node) return; // it is on its way, and will then show this tab
    const tab = node.is_leaf && (wanted ?? "Branches") === "Branches" ? "Predictors" : (wanted ?? "Branches");
    const tabButton = (name) => button(name, () => choose(name), { "aria-current": name === tab && "true", disabled: name === "Branches" && node.is_leaf });
    fill(tabs, Object.keys(panels).map(tabButton));
    if (place !== (place = `${tab} ${node.number}`)) body.scrollTop = 0;
    panels[tab](node);
  }

  async function show(number) {
    node = null;
    head.classList.add("waiting");
    const result = await load("node", { node: number });
    if (!result) return;
    node = { ...result, shape: client.state.study.shape };
    head.classList.remove("waiting");
    showHead(node);
    choose(chosenTab);
  }
  return { element, show };
}
