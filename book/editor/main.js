// The editor under an exercise's task. `theme/site.js` loads this only when the reader asks for it.

import { areCached, totalBytes } from "./assets.js";
import { check, megabytes, warmUp } from "./checker.js";
import { Code } from "./code.js";
import { linkTo, sharedText } from "./share.js";
import * as storage from "./storage.js";
import { offerTrials } from "./trial.js";
import styles from "./workbench.css";
import markup from "./workbench.html";
import { Workbook } from "./workbook.js";

document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));

/**
 * @param {HTMLElement} root
 * @param {boolean} focus whether the reader has just asked for it
 */
export async function open(root, focus) {
  const workbench = new Workbench(root, await Workbook.fetch());
  if (focus) workbench.code.focus();
  const download = (await areCached()) ? "" : ` The first check downloads the compiler (${megabytes(totalBytes)}).`;
  workbench.say(`Your text is saved in this browser as you type. Ctrl+Enter checks it.${download}`);
  workbench.attempt(() => workbench.followLink());
  warmUp();
}

class Workbench {
  /** @type {AbortController | undefined} */
  running;
  /** Whether the editor shows a kernel from a link, which must not replace the reader's own. */
  isVisiting = false;

  /**
   * @param {HTMLElement} root
   * @param {Workbook} workbook
   */
  constructor(root, workbook) {
    this.root = root;
    this.workbook = workbook;
    this.exercise = root.dataset.exercise ?? "";
    this.file = `${this.exercise}.cu`;
    root.innerHTML = markup;
    const handlers = { onEdit: () => this.save({}), onCheck: () => this.run() };
    this.code = new Code(this.part(".code"), this.file, this.ownText(), handlers);
    const actions = {
      ".check": () => (this.running ? this.running.abort() : this.run()),
      ".restart": () => this.restart(),
      ".share": () => this.share(),
      ".download": () => workbook.download(this.isVisiting ? {} : { [this.file]: this.code.text }),
      ".adopt": () => this.leaveLink(this.code.text),
      ".dismiss": () => this.leaveLink(this.ownText()),
    };
    for (const [button, action] of Object.entries(actions)) this.part(button).onclick = () => this.attempt(action);
    // mdBook would take some of what is typed for its own shortcuts.
    root.addEventListener("keydown", (event) => event.stopPropagation());
    addEventListener("hashchange", () => this.attempt(() => this.followLink()));
    // Another tab has the same lesson open. Without this, the next key here would undo all that was typed there.
    addEventListener("storage", () => {
      const { text } = storage.read(this.file);
      const isSaved = !this.isVisiting && this.part(".unsaved").hidden;
      if (isSaved && text !== undefined && text !== this.code.text) this.code.text = text;
    });
  }

  /** @param {string} selector */
  part(selector) {
    return /** @type {HTMLElement} */ (this.root.querySelector(selector));
  }

  /** @param {string} text */
  say(text) {
    // A screen reader speaks at each change.
    if (this.part(".status").textContent !== text) this.part(".status").textContent = text;
  }

  /** @param {() => unknown} action */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.say(`That did not work: ${error instanceof Error ? error.message : error}. Your text is as you left it.`);
    }
  }

  ownText() {
    return storage.read(this.file).text ?? this.workbook.starter(this.file);
  }

  /** @param {storage.Work} more */
  save(more) {
    this.part(".link").hidden = true;
    if (!this.isVisiting) this.part(".unsaved").hidden = storage.write(this.file, { text: this.code.text, ...more });
  }

  restart() {
    if (!confirm("Replace the text in the editor with the text that the exercise starts from?")) return;
    this.show(this.workbook.starter(this.file));
    this.say("The exercise has started again. Ctrl+Z in the editor brings your text back.");
  }

  /** @param {string} text */
  show(text) {
    this.running?.abort();
    this.code.text = text;
    this.part(".result").replaceChildren();
    this.say("");
  }

  share() {
    const field = /** @type {HTMLInputElement} */ (this.part(".link input"));
    field.value = linkTo(this.exercise, this.code.text);
    this.part(".link").hidden = false;
    field.focus();
    field.select();
    // If the browser forbids this, the link is still there to copy.
    navigator.clipboard?.writeText(field.value).then(
      () => this.say("The link is copied."),
      () => {},
    );
  }

  followLink() {
    const text = sharedText(this.exercise);
    if (text === undefined) return;
    this.isVisiting = true;
    this.part(".shared").hidden = false;
    this.show(text);
    this.root.closest("details")?.setAttribute("open", "");
    this.root.scrollIntoView({ block: "center" });
  }

  /** @param {string} text */
  leaveLink(text) {
    history.replaceState(null, "", location.pathname);
    this.isVisiting = false;
    this.part(".shared").hidden = true;
    this.show(text);
    this.save({});
    this.code.focus();
  }

  /**
   * Makes the whole check, or one trial.
   * @param {import("./checker.js").Trial} [trial]
   */
  async run(trial) {
    if (this.running) return;
    this.running = new AbortController();
    const [{ signal }, { exercise, file, isVisiting }, { text }] = [this.running, this, this.code];
    const [button, bar] = [this.part(".check"), this.part("progress")];
    button.textContent = "Stop";
    bar.hidden = false;
    this.part(".result").inert = true;
    await this.attempt(async () => {
      const checked = await check({ exercise, file, text, trial }, signal, (doing, share) => {
        this.say(doing);
        if (share === undefined) bar.removeAttribute("value");
        else bar.setAttribute("value", String(share));
      });
      this.code.mark(text === this.code.text ? checked.findings : []);
      this.present(checked);
      if (!trial && !isVisiting) this.save({ passed: checked.passed ? text : undefined });
    });
    if (signal.aborted) this.say("Stopped.");
    this.running = undefined;
    button.textContent = "Check";
    bar.hidden = true;
  }

  /** @param {import("./checker.js").Checked} checked */
  present({ headline, details, cases }) {
    const [result, trial] = [this.part(".result"), this.part(".trial")];
    // The judge has escaped all that came from the kernel.
    this.part(".status").innerHTML = headline;
    result.innerHTML = details;
    result.inert = false;
    result.dispatchEvent(new Event("checked", { bubbles: true }));
    if (trial.hidden) offerTrials(/** @type {HTMLFormElement} */ (this.part("form")), cases, (it) => this.run(it));
    trial.hidden = false;
  }
}
