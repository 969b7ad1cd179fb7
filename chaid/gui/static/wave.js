// The tree's segments on another wave of the survey.
import { writer } from "./deliver.js";
import { fill, h, table } from "./dom.js";
import { fileChoice, upload } from "./files.js";

export function waveScreen(app) {
  const { client } = app;
  const choice = h("div");
  const figures = h("div");
  const results = h("ul.results", { "aria-live": "polite" });
  const write = writer(client, results);
  const intro = "Choose a later wave, or any other rows with the same columns. Each case is put in its segment, and each segment is compared with what it was.";
  const element = h("section.page", { "aria-label": "Next wave" }, h("h1", null, "Do the segments hold?"), h("p", null, intro), choice, figures, results);
  let name, openedAt;

  async function choose(file) {
    name = file;
    const files = await client.figures("files");
    if (files) fill(choice, fileChoice(client, "Other wave", files.data, name, choose));
    fill(figures);
    const change = name && (await client.run("wave", { name }));
    if (!change || name !== file) return;
    fill(
      figures,
      h("div.card", null, h("h2", null, change.headline), change.findings.map(([headline, detail]) => h("p", null, h("b", null, `${headline}. `), detail))),
      change.tables.map((part) => h("div.card", null, h("h2", null, part.title), table(part, 2), h("small", null, part.note))),
      h("div.row", null, h("span", null, "Report the change as"), change.reports.map(([suffix, text]) => write(text, "wave_report", () => ({ name, suffix, template: app.template })))),
    );
  }

  function show(state) {
    if (openedAt !== state.opened_at) (name = null), (openedAt = state.opened_at), fill(results);
    choose(name);
  }
  return { element, show, drop: async (_, file) => choose((await upload(client, file)) ?? name) };
}
