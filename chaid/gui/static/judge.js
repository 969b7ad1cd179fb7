// Always in view: the segments, the gains curve, and held-out fit beside the automatic tree's.
import { lineChart } from "./charts.js";
import { button, checkbox, fill, h, mark, words } from "./dom.js";

const [PAINTED, IDLE] = [30, 700]; // milliseconds before the quick and the slow figures are asked for
const SHOWN = 100; // segments at a time

export function judgePanel(app, selectNode) {
  const segments = h("div.segments.scroll");
  const combiner = h("div.combine");
  const gains = h("figure.gains");
  const fit = h("div.fit", { "aria-live": "polite" });
  const element = h("div.judge", null, h("div.list", null, segments, combiner), h("div.measures", null, fit, gains));
  const ticked = new Set();
  let selected, timer;

  function row(segment) {
    const tick = (is) => (is ? ticked.add(segment) : ticked.delete(segment), showCombiner());
    const name = h("button.link", { type: "button", title: `${segment.name}\n${segment.rule}`, "data-key": `segment ${segment.node}`, onclick: () => selectNode(segment.node) }, words(segment.name));
    return h(
      "tr",
      { "data-leaves": segment.leaves.join(" ") },
      h("td", null, checkbox(`Combine segment ${segment.number}`, false, tick, { title: "Tick two or more to combine them" })),
      h("td.figure", null, segment.number),
      h("td.title", null, name),
      h("td.figure", null, segment.low_base && mark("low", "Low base: read its figures as a hint"), segment.n),
      [segment.share, h("b", null, segment.value), segment.interval, segment.index].map((text) => h("td.figure", null, text)),
    );
  }

  function showSegments(study, limit) {
    const headings = ["", "No.", "Segment", "Base", "Size", study.measure, "95% interval", "Index"];
    const head = h("tr", null, headings.map((text, at) => h("th", { class: at !== 2 && "figure" }, text)));
    const rest = study.segments.length > limit && button("Show all", () => showSegments(study, Infinity));
    ticked.clear();
    fill(segments, h("table", { "aria-label": "Segments" }, h("thead", null, head), h("tbody", null, study.segments.slice(0, limit).map(row))), rest);
    showCombiner();
    select(selected);
  }

  function showCombiner() {
    const name = h("input", { "aria-label": "Name of the combined segment", placeholder: "Name the combined segment", required: true, dir: "auto" });
    const combine = (event) => {
      event.preventDefault();
      app.client.edit("combine", { nodes: [...ticked].flatMap((segment) => segment.leaves), name: name.value });
    };
    fill(combiner, ticked.size > 1 && h("form.row", { onsubmit: combine }, name, h("button.primary", null, `Combine ${ticked.size} segments`)));
  }

  async function showFit(quick) {
    const line = ([name, text]) => h("div.row", null, h("span", null, name), h("b", null, text));
    const show = ({ trees = [], note, about = "" }) => {
      fit.classList.remove("waiting");
      fit.title = about;
      fill(fit, h("h2", null, "Held-out fit", h("small", null, " % explained")), trees.map(line), h("small", null, note));
    };
    const result = await app.client.figures("fit", { quick }, (note) => show({ note }));
    if (!result) return;
    show(result);
    if (!result.is_final) timer = setTimeout(showFit, IDLE, false);
  }

  function select(node) {
    selected = node;
    for (const line of segments.querySelectorAll("[data-leaves]"))
      line.classList.toggle("selected", line.dataset.leaves.split(" ").includes(String(node)));
  }

  function show(study) {
    showSegments(study, SHOWN);
    fill(gains, h("h2", null, study.gains.title), lineChart(study.gains, 196, 100));
    fit.classList.add("waiting");
    clearTimeout(timer);
    timer = setTimeout(showFit, PAINTED, true);
  }
  return { element, show, select };
}
