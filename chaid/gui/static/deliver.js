// Reports, diagrams, scoring code, scored files and the Python that repeats the work.
import { button, field, fill, h, input, select, words } from "./dom.js";
import { download, fileChoice } from "./files.js";

// A button that writes a file into the folder, and then offers it for download too.
export function writer(client, results) {
  return (text, action, parameters, properties) => {
    const write = async () => {
      const result = await client.run(action, parameters());
      if (!result) return;
      const about = h("span", null, "Wrote ", h("b", null, words(result.name)), ` in the folder “${result.folder}”. `, result.remark);
      results.prepend(h("li.row", null, about, button("Download", () => download(client, result.name))));
      results.scrollIntoView({ block: "nearest" });
    };
    return button(text, write, properties);
  };
}

export function deliverScreen(app) {
  const { client } = app;
  const element = h("section.page", { "aria-label": "Deliver" });
  const results = h("ul.results", { "aria-live": "polite" });
  const write = writer(client, results);
  const options = { title: null, table: "customers", dialect: "duckdb" };
  let scored = null;

  const card = (title, ...content) => h("div.card", null, h("h2", null, title), content);
  const buttons = (kinds) => h("div.row.wrap", null, kinds.map(([suffix, text]) => write(text, "deliver", () => ({ suffix, template: app.template, ...options }))));
  const set = (key) => (value) => (options[key] = value || null);

  async function show() {
    const [files, about] = await Promise.all([client.figures("files"), client.figures("deliverables")]);
    if (!files || !about) return;
    const score = ([suffix, text]) => write(text, "score", () => ({ name: scored, suffix }));
    const sources = [[null, "The study's own data"], ...files.data.map((name) => [name, name])];
    fill(
      element,
      h(
        "div.cards",
        null,
        card(
          "Report",
          field("Title", input("Title", options.title, set("title"), { placeholder: "Automatic" })),
          h("div.field", null, h("span", null, "Your PowerPoint template"), fileChoice(client, "Template", files.templates, app.template, (name) => ((app.template = name), show()))),
          buttons(about.reports),
        ),
        card("Diagram and tables", buttons(about.diagrams), h("h2", null, "Model and dictionary"), buttons(about.models)),
        card(
          "Scored file",
          field("Add each row's segment to", select("File to score", sources, scored, (name) => (scored = name))),
          h("div.row.wrap", null, about.scored.map(score)),
        ),
        card(
          "Scoring code",
          h("div.fields", null, field("SQL table", input("SQL table", options.table, set("table"))), field("SQL engine", select("SQL engine", about.dialects.map((name) => [name, name]), options.dialect, set("dialect")))),
          buttons(about.code),
        ),
      ),
      results,
      card("The Python that repeats this work", h("pre", { tabindex: 0 }, about.python), button("Copy", () => navigator.clipboard.writeText(about.python))),
    );
  }
  return { element, show };
}
