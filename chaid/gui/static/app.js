// The frame of the workbench: its tabs, undo and history, messages and progress.
import { Client } from "./client.js";
import { dataScreen } from "./data.js";
import { deliverScreen } from "./deliver.js";
import { button, dialog, fill, focus, h } from "./dom.js";
import { openScreen, uploadAndOpen } from "./files.js";
import { treeScreen } from "./grow.js";
import { waveScreen } from "./wave.js";

const TABS = { open: "File", data: "Data", tree: "Tree", wave: "Next wave", deliver: "Deliver" };

// `send(action, message)` reaches Python. `keys` is the element or window whose shortcuts are ours.
export async function mountApp(host, send, styles, keys) {
  const top = h("header.top");
  const message = h("div.message", { role: "alert" });
  const status = h("span");
  const cancel = button("Cancel");
  const progress = h("div.progress", { role: "status", hidden: true }, h("progress"), status, cancel);
  const saved = h("span.saved");
  const unsaved = h("div.unsaved", { role: "alert" });
  const main = h("main");
  const root = h("div.workbench", null, top, unsaved, main, message, progress);
  fill(host.shadowRoot ?? host.attachShadow({ mode: "open" }), h("style", null, styles.page), root);

  let tab = null;
  let noted; // the revision whose notes have been shown
  const client = new Client(send, { show, showSaving, say, busy, awaiting: (is) => main.setAttribute("aria-busy", is) });
  const app = { client, root, styles, say, go, template: null };
  const screens = {
    open: openScreen(app),
    data: dataScreen(app),
    tree: treeScreen(app),
    wave: waveScreen(app),
    deliver: deliverScreen(app),
  };
  main.append(...Object.values(screens).map((screen) => screen.element));

  const isOpen = (name, state) => name === "open" || Boolean(name === "data" ? state.data : state.study);

  function go(name) {
    if (message.matches(".error")) say(null);
    tab = name;
    show(client.state);
  }

  function show(state) {
    if (!tab || !isOpen(tab, state)) tab = state.study ? "tree" : state.data ? "data" : "open";
    const left = Object.values(screens).find(({ element }) => element.matches(":focus-within"));
    for (const [name, screen] of Object.entries(screens)) screen.element.hidden = name !== tab;
    const { step, history } = state;
    const tabs = Object.entries(TABS).map(([name, text]) =>
      button(text, () => go(name), { disabled: !isOpen(name, state), "aria-current": name === tab && "page" }),
    );
    fill(
      top,
      h("strong", null, "chaid"),
      h("nav", { "aria-label": "Steps" }, tabs),
      saved,
      button("Undo", () => move(-1), { disabled: step === 0, title: `${history[step] ?? ""} (Ctrl+Z)` }),
      button("Redo", () => move(1), { disabled: step >= history.length - 1, title: `${history[step + 1] ?? ""} (Ctrl+Y)` }),
      button("History", showHistory, { disabled: !history.length }),
    );
    screens[tab].show(state);
    if (left?.element.hidden) focus(screens[tab].element);
    if (state.notes.length && noted !== state.revision) say(state.notes.join(" "));
    noted = state.revision;
  }

  function showSaving() {
    const { file, error } = client.saving;
    saved.textContent = [client.state?.data, file && !error && `saved in ${file}`].filter(Boolean).join(" · ");
    const text = error ? `Your work is not saved. ${error}` : "";
    if (text === (unsaved.firstChild?.textContent ?? "")) return;
    fill(unsaved, error && [h("span", null, text), button("Try again", () => client.run("refresh"))]);
  }

  const move = (by) => client.run("move", { by });

  function showHistory() {
    const { step, history } = client.state;
    dialog(root, "History", (close) => [
      h("p.hint", null, "Choose a step to go back to it. Later steps stay until you make another change."),
      h(
        "ol.history",
        null,
        history.map((text, at) => {
          const back = () => (close(), move(at - step));
          return h("li", { class: at > step && "undone" }, button(text, back, { "aria-current": at === step && "step" }));
        }),
      ),
    ]);
  }

  function say(text, isError = false) {
    message.classList.toggle("error", isError);
    fill(message, text && [h("span", null, text), button("Dismiss", () => say(null), { class: "quiet" })]);
  }

  function busy(text, stop) {
    progress.hidden = !text;
    status.textContent = text;
    cancel.onclick = stop;
  }

  keys.addEventListener("keydown", (event) => {
    const isTyping = event.composedPath()[0].matches?.("input:not([type=checkbox]), dialog, dialog *");
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || isTyping || !client.state?.data || !["z", "y"].includes(key)) return;
    event.preventDefault();
    move(key === "z" && !event.shiftKey ? -1 : 1);
  });
  keys.addEventListener("focus", () => client.figures("refresh")); // another tab may have changed the work
  root.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  root.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    (screens[tab].drop ?? uploadAndOpen)(app, event.dataTransfer.files[0]);
  });

  await client.run("refresh");
}
