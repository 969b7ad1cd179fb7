// The page's link to Python: the latest state, changes made one at a time, and progress for those that take long.
const PATIENCE = 400; // milliseconds before progress is shown

export class Client {
  state = null;
  saving = {}; // the `file` that holds the work, and the `error` if the last change is not in it
  #queue = Promise.resolve();
  #unanswered = 0;

  // `view` has show(state), showSaving(), say(message, isError), busy(status, cancel), where no status means done, and
  // awaiting(isAwaiting), which is told whether any call is still unanswered.
  constructor(send, view) {
    this.send = send;
    this.view = view;
  }

  // A reply has `result`, or `error` with a message for the user. It brings the state wherever that has changed.
  async #call(action, parameters, ticket = String(Math.random())) {
    const revision = this.state?.revision;
    this.view.awaiting(++this.#unanswered > 0);
    const reply = await this.send(action, { parameters, revision, ticket }).catch(() => this.#stopped());
    this.view.awaiting(--this.#unanswered > 0);
    if (reply.state && reply.state.revision > (this.state?.revision ?? -1)) this.view.show((this.state = reply.state));
    if (reply.saving) (this.saving = reply.saving), this.view.showSaving();
    return reply;
  }

  #stopped() {
    const { file, error } = this.saving;
    const kept = !file ? "" : error ? ` Your work up to its last saving is in ${file}.` : ` Your work is saved in ${file}.`;
    return { error: `The workbench has stopped.${kept} To go on, start it again with chaid open.`, stopped: true };
  }

  // Figures that arrive later and hold nothing up. They are undefined where the work has moved on meanwhile, or where
  // they failed. `onerror` is then given the message.
  async figures(action, parameters = {}, onerror = (error) => this.view.say(error, true)) {
    const revision = this.state?.revision;
    const reply = await this.#call(action, parameters);
    if (revision !== this.state?.revision || reply.stale) return undefined;
    if (reply.stopped) this.view.say(reply.error, true);
    else if (reply.error) onerror(reply.error);
    return reply.result;
  }

  // One of many short calls, whose caller shows the progress of them all.
  async part(action, parameters) {
    const reply = await this.#call(action, parameters);
    if (reply.error) this.view.say(reply.error, true);
    return reply.result;
  }

  // Work that the user waits for. It gives its result, or undefined where it failed or was cancelled.
  run(action, parameters = {}, onerror = (reply) => this.view.say(reply.error, true)) {
    const shape = this.state?.study?.shape;
    const turn = async () => {
      const namesNodes = parameters.edit && parameters.edit.edit !== "change";
      if (namesNodes && shape !== this.state.study?.shape) return undefined; // a second click, on nodes that have gone
      const reply = await this.#watched(action, parameters);
      if (reply.error) onerror(reply);
      return reply.result;
    };
    this.view.say(null);
    return (this.#queue = this.#queue.then(turn, turn));
  }

  edit(name, parameters = {}) {
    return this.run("edit", { edit: { edit: name, ...parameters } });
  }

  async #watched(action, parameters) {
    const ticket = String(Math.random());
    const start = Date.now();
    let cancel, status, asking;
    const cancelled = new Promise((resolve) => (cancel = () => this.#call("cancel", { ticket }).then(() => resolve({}))));
    const ask = () => this.send("progress", { parameters: { ticket } }).then(({ result }) => ((status = result), (asking = null)), () => {});
    // The status is not waited for, since a notebook's kernel answers nothing while it runs a cell.
    const timer = setInterval(() => {
      asking ??= ask();
      const seconds = Math.round((Date.now() - start) / 1000);
      if (Date.now() - start >= PATIENCE) this.view.busy(`${status || "Working"}…${seconds > 2 ? ` ${seconds} s` : ""}`, cancel);
    }, PATIENCE / 2);
    const reply = await Promise.race([this.#call(action, parameters, ticket), cancelled]);
    clearInterval(timer);
    this.view.busy(null);
    return reply;
  }
}
