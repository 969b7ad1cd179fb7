// Choosing, dropping and opening files.
import { button, dialog, field, fill, h, input, select, words } from "./dom.js";

const PART = 3 << 20; // bytes in one request
const READING = [
  ["header_row", "Row of column names", "0 if there is none"],
  ["sheet", "Sheet", "Its name"],
  ["separator", "Separator", "Such as ; or tab"],
  ["decimal", "Decimal mark", ". or ,"],
  ["encoding", "Encoding", "Such as cp1252"],
];

const asBase64 = (blob) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result?.split("base64,")[1] ?? "");
    reader.readAsDataURL(blob);
  });

// Copy a file into the workbench's folder, and give its name there.
export async function upload(client, file) {
  const { name, size } = file;
  const upload = String(Math.random());
  let result, isCancelled;
  client.view.say(null);
  for (let offset = 0; !isCancelled && !result?.name; offset += PART) {
    if (offset) client.view.busy(`Copying ${name}: ${Math.round((100 * offset) / size)}%`, () => (isCancelled = true));
    const data = await asBase64(file.slice(offset, offset + PART));
    result = await client.part("upload", { upload, name, size, offset, data });
    if (!result) break;
  }
  client.view.busy(null);
  if (isCancelled) await client.part("abandon", { upload });
  return isCancelled ? undefined : result?.name;
}

export async function download(client, name) {
  const parts = [];
  for (let offset = 0, more = true; more; offset += PART) {
    const result = await client.part("download", { name, offset, size: PART });
    if (!result) return;
    parts.push(Uint8Array.from(atob(result.data), (letter) => letter.charCodeAt(0)));
    more = parts.at(-1).length === PART;
  }
  const href = URL.createObjectURL(new Blob(parts));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function open(app, action, parameters, mayLoseWork = false) {
  if (app.client.saving.error && !mayLoseWork) {
    return dialog(app.root, "Your work is not saved", (close) => [
      h("p", null, "If you open another file now, the changes since the last saving are lost."),
      h("footer", null, button("Open it anyway", () => (close(), open(app, action, parameters, true)))),
    ]);
  }
  const onerror = ({ error, needs_layout }) => (needs_layout ? askLayout(app, parameters.name, parameters.reading, error) : app.say(error, true));
  if (await app.client.run(action, parameters, onerror)) app.go(app.client.state.study ? "tree" : "data");
}

export async function uploadAndOpen(app, file) {
  const name = await upload(app.client, file);
  if (name) await open(app, "open", { name, reading: {} });
}

// Ask how a file is laid out, and open it again. A name of null is the data that is open.
export function askLayout(app, name, given, problem) {
  const reading = { ...given };
  const set = (key) => (value) => {
    if (value === "" || value === null) delete reading[key];
    else reading[key] = key === "header_row" && !isNaN(value) ? Number(value) : value;
  };
  const orders = [[null, "As the file shows"], [true, "1 February"], [false, "2 January"]];
  dialog(app.root, `How is ${name ?? app.client.state.data} laid out?`, (close) => [
    problem && h("p", null, problem),
    h("p.hint", null, "What you leave empty is worked out from the file."),
    h(
      "div.fields",
      null,
      READING.map(([key, text, placeholder]) => field(text, input(text, reading[key], set(key), { placeholder }))),
      field("01/02/2024 is", select("Order of dates", orders, reading.day_first ?? null, set("day_first"))),
    ),
    h("footer", null, button("Open", () => (close(), open(app, "open", { name, reading })), { class: "primary" })),
  ]);
}

export function filePicker(text, onfile) {
  const onchange = () => {
    const [file] = picker.files;
    picker.value = ""; // or the same file could not be chosen again
    if (file) onfile(file);
  };
  const picker = h("input", { type: "file", hidden: true, onchange });
  return [button(text, () => picker.click()), picker];
}

// A list of the folder's files of one kind, with a button for a file from elsewhere.
export function fileChoice(client, name, names, chosen, onchoice) {
  const options = [[null, chosen ? "None" : "Choose…"], ...[...new Set([chosen, ...names])].filter(Boolean).map((file) => [file, file])];
  const other = async (file) => onchoice((await upload(client, file)) ?? chosen);
  return h("div.row", null, select(name, options, chosen, onchoice), filePicker("Browse…", other));
}

export function openScreen(app) {
  const element = h("section.page.open", { "aria-label": "File" });
  const list = (title, items) => items.length > 0 && h("div.card", null, h("h2", null, title), h("ul.files", null, items));
  const item = (text, onclick, about) =>
    h("li", null, h("button", { type: "button", "data-key": text, onclick }, words(text), about && h("small", null, about)));

  async function show() {
    const files = await app.client.figures("files");
    if (!files) return;
    const byName = (name) => item(name, () => open(app, "open", { name, reading: {} }));
    fill(
      element,
      h("h1", null, "Find the segments in your data"),
      h(
        "div.drop",
        null,
        h("p", null, "Drop an SPSS, Excel, CSV, Stata, SAS or Parquet file here, or a saved study"),
        filePicker("Choose a file…", (file) => uploadAndOpen(app, file)),
        h("small", null, `It is copied to the folder “${files.folder}”, and never leaves this machine.`),
      ),
      h(
        "div.cards",
        null,
        list("Go on with saved work", files.saved.map(byName)),
        list("Data in this folder", files.data.map(byName)),
        list("Try an example", files.examples.map(([name, about]) => item(name, () => open(app, "example", { name }), about))),
      ),
    );
  }
  return { element, show };
}
