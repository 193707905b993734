// Draws the scripts that `script.rs` puts in a page, and steps through them. All the wording comes from there.

/**
 * @typedef {{name: string, detail: string}} Label
 * @typedef {{row: number, action: string, cell: number | null, value: string, detail: string}} Move
 * @typedef {{tone: string, title: string, text: string, moves: [number, number][],
 *   undone: [number, number][]}} Note
 * @typedef {{file: string, line: number, edge: string | null, moves: Move[], text: string, note: Note | null,
 *   values: string[]}} Step
 * @typedef {{text: string, tone: string}} Badge
 * @typedef {{seed: string, outcome: Badge, start: string[], opening: string, steps: Step[], key: number | null,
 *   ending: string}} Schedule
 * @typedef {{name: string, verdict: Badge | null, case: string | null, rows: Label[], cells: Label[],
 *   schedules: Schedule[]}} Version
 * @typedef {{choice: string, versions: Version[]}} Script
 */

(() => {
  /**
   * An element with a class and children. Strings go in as text, never as markup.
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {string} className
   * @param {(Node | string)[]} children
   */
  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
  }

  /** @param {string} text */
  const prose = (text) => text.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));

  /** @param {Badge} badge */
  const badge = ({ text, tone }) => make("span", `verdict ${tone}`, text);

  /**
   * @param {string} className
   * @param {() => void} action
   * @param {(Node | string)[]} children
   */
  function button(className, action, ...children) {
    const element = make("button", className, ...children);
    element.addEventListener("click", action);
    return element;
  }

  /**
   * Fills a row of buttons of which one is pressed.
   * @param {HTMLElement} group
   * @param {string} title
   * @param {(Node | string)[][]} labels
   * @param {(index: number) => void} choose
   */
  function offer(group, title, labels, choose) {
    const buttons = labels.map((label, index) => button("", () => choose(index), ...label));
    group.replaceChildren(make("span", "title", title), ...buttons);
    group.role = "group";
    group.ariaLabel = title;
  }

  /**
   * @param {HTMLElement} group
   * @param {number} chosen
   */
  function press(group, chosen) {
    for (const [index, element] of group.querySelectorAll("button").entries()) {
      element.ariaPressed = String(index === chosen);
    }
  }

  class Player {
    versions = make("div", "choices versions");
    schedules = make("div", "choices schedules");
    memory = make("div", "memory");
    timeline = make("div", "timeline");
    story = make("div", "story");
    slider = make("input", "");
    back = button("back", () => this.show(this.done - 1), "← Back");
    forward = button("forward", () => this.show(this.done + 1), "Step →");
    jump = button("jump", () => this.show((this.schedule.key ?? -1) + 1), "Go to the fault");
    /** How many steps have happened. */
    done = 0;
    /** @type {{heading: HTMLElement, cells: HTMLElement[], moves: HTMLElement[]}[]} */
    columns = [];

    /**
     * @param {HTMLElement} root
     * @param {Script} script
     */
    constructor(root, script) {
      this.script = script;
      this.sources = [...root.querySelectorAll(".sources")];
      this.version = script.versions[0];
      this.schedule = this.version.schedules[0];

      const names = script.versions.map((it) => (it.verdict ? [`${it.name} `, badge(it.verdict)] : [it.name]));
      offer(this.versions, script.choice, names, (index) => this.chooseVersion(index));
      this.versions.hidden = names.length < 2;
      Object.assign(this.slider, { type: "range", ariaLabel: "Step" });
      this.slider.addEventListener("input", () => this.show(this.slider.valueAsNumber));
      this.story.ariaLive = "polite";
      Object.assign(root, { tabIndex: 0, role: "group", ariaLabel: "Player. The arrow keys step through it." });
      root.addEventListener("keydown", (event) => this.key(event));
      const controls = make("div", "controls", this.back, this.forward, this.slider, this.jump);
      root.prepend(this.versions, this.schedules, this.memory, this.timeline, controls, this.story);
      this.chooseVersion(0);
    }

    /** @param {KeyboardEvent} event */
    key(event) {
      /** @type {Record<string, number | undefined>} */
      const targets = { ArrowLeft: this.done - 1, ArrowRight: this.done + 1, Home: 0, End: Infinity };
      const target = targets[event.key];
      if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      // mdBook would turn the page.
      event.stopPropagation();
      if (event.target instanceof Element && event.target.closest(".sources")) return;
      event.preventDefault();
      this.show(target);
    }

    /** @param {number} index */
    chooseVersion(index) {
      this.version = this.script.versions[index];
      press(this.versions, index);
      for (const [at, source] of this.sources.entries()) source.toggleAttribute("hidden", at !== index);
      const { schedules } = this.version;
      const labels = schedules.map((it) => [`seed ${it.seed} `, badge(it.outcome)]);
      offer(this.schedules, "Schedule", labels, (at) => this.chooseSchedule(at));
      if (this.version.case) this.schedules.append(make("span", "case", ...prose(`in case \`${this.version.case}\``)));
      // A version that has a fault opens on a schedule that shows it. Where it can, it keeps the seed.
      const faulty = schedules.filter((schedule) => schedule.key !== null);
      const offered = faulty.length ? faulty : schedules;
      this.chooseSchedule(schedules.indexOf(offered.find((it) => it.seed === this.schedule.seed) ?? offered[0]));
    }

    /** @param {number} index */
    chooseSchedule(index) {
      const finished = this.done > 0 && this.done === this.schedule.steps.length;
      this.schedule = this.version.schedules[index];
      press(this.schedules, index);
      this.slider.max = String(this.schedule.steps.length);
      this.jump.hidden = this.schedule.key === null;
      this.drawTimeline();
      this.show(finished ? Infinity : 0);
    }

    drawTimeline() {
      const top = make("tr", "", make("td", "who", make("small", "", "time →")));
      const rows = this.version.rows.map((it) =>
        make("tr", "", make("th", "who", it.name, make("small", "", it.detail))),
      );
      this.columns = this.schedule.steps.map((step, index) => {
        const edge = step.edge === null ? "" : "edge";
        const heading = make("th", edge, step.edge === null ? "" : `${step.edge}, `, `line ${step.line}`);
        const cells = rows.map((row) => row.appendChild(make("td", edge)));
        const moves = step.moves.map((move) => cells[move.row].appendChild(this.drawMove(move)));
        top.append(heading);
        for (const cell of [heading, ...cells]) cell.addEventListener("click", () => this.show(index + 1));
        return { heading, cells, moves };
      });
      this.timeline.replaceChildren(make("table", "", make("tbody", "", top, ...rows)));
    }

    /** @param {Move} move */
    drawMove(move) {
      const deed = make("span", "deed", move.action.replace("-", ""), " ", make("b", "", move.value));
      const where = move.detail && make("small", "", move.detail);
      return make("div", `move ${move.action}`, deed, where);
    }

    /** @param {number} wanted how many steps should have happened */
    show(wanted) {
      const { steps } = this.schedule;
      this.done = Math.max(0, Math.min(wanted, steps.length));
      const step = this.done > 0 ? steps[this.done - 1] : undefined;
      this.slider.value = String(this.done);
      // A disabled button would drop the keyboard's focus.
      this.back.ariaDisabled = String(this.done === 0);
      this.forward.ariaDisabled = String(this.done === steps.length);
      this.showMemory(step);
      this.showTimeline();
      this.showStory(step);
      this.showSource(step);
    }

    /** @param {Step | undefined} step */
    showMemory(step) {
      const values = step?.values ?? this.schedule.start;
      const boxes = this.version.cells.map((cell, index) => {
        const action = step?.moves.find((move) => move.cell === index)?.action ?? "";
        const value = make("b", "", values[index]);
        return make("div", `cell ${action}`, make("code", "", cell.name), value, make("small", "", cell.detail));
      });
      this.memory.hidden = boxes.length === 0;
      this.memory.replaceChildren(make("span", "title", "Memory"), ...boxes);
    }

    showTimeline() {
      for (const [index, column] of this.columns.entries()) {
        const time = index < this.done - 1 ? "past" : index === this.done - 1 ? "now" : "future";
        for (const cell of [column.heading, ...column.cells]) cell.dataset.time = time;
        for (const move of column.moves) move.classList.remove("blamed", "undone", "bad", "doubtful");
      }
      for (const [index, { note }] of this.schedule.steps.slice(0, this.done).entries()) {
        if (!note) continue;
        const moves = note.moves.map(([step, place]) => this.columns[step].moves[place]);
        for (const [step, place] of note.undone) this.columns[step].moves[place].classList.add("undone");
        const current = index === this.done - 1;
        const blamed = current || index === this.schedule.key ? moves : [];
        for (const move of blamed) move.classList.add("blamed", note.tone);
      }
      const now = this.columns[this.done - 1]?.heading;
      const names = this.timeline.querySelector(".who")?.clientWidth ?? 0;
      const middle = (this.timeline.clientWidth + names) / 2;
      this.timeline.scrollLeft = now ? now.offsetLeft + now.offsetWidth / 2 - middle : 0;
    }

    /** @param {Step | undefined} step */
    showStory(step) {
      const { steps, opening, ending } = this.schedule;
      const lead = make("b", "", step ? `Step ${this.done} of ${steps.length}. ` : "Before the first step. ");
      const parts = [make("p", "", lead, ...prose(step?.text ?? opening))];
      if (step?.note) {
        const { tone, title, text } = step.note;
        parts.push(make("p", `note ${tone}`, make("b", "", `${title}. `), ...prose(text)));
      }
      if (ending && this.done === steps.length) parts.push(make("p", "ending", ...prose(ending)));
      this.story.replaceChildren(...parts);
    }

    /** @param {Step | undefined} step */
    showSource(step) {
      for (const figure of this.sources.flatMap((source) => [...source.querySelectorAll("figure")])) {
        figure.querySelector(".marked")?.classList.remove("marked");
        if (!step || figure.querySelector("figcaption")?.textContent !== step.file) continue;
        const line = figure.querySelector(`[data-margin="${step.line}"]`);
        if (!(line instanceof HTMLElement && line.parentElement)) continue;
        line.classList.add("marked");
        line.parentElement.scrollTop = line.offsetTop - line.parentElement.clientHeight / 2;
      }
    }
  }

  /** @param {ParentNode} within */
  function start(within) {
    for (const data of within.querySelectorAll(".player > script")) {
      if (data.parentElement) new Player(data.parentElement, JSON.parse(data.textContent ?? ""));
    }
  }

  start(document);
  // The book's editor sends this from an element that it has filled with the result of a check.
  document.addEventListener("checked", ({ target }) => target instanceof Element && start(target));
})();
