// What the book adds to mdBook's pages: questions, answers on request, the editor, copying, printing and keys.

for (const question of document.querySelectorAll(".predict")) {
  const answers = [...question.querySelectorAll("button[data-right]")];
  const judgement = question.querySelector(".judgement");
  const isRight = (/** @type {Element} */ answer) => answer.getAttribute("data-right") === "true";
  for (const chosen of answers) {
    chosen.addEventListener("click", () => {
      for (const answer of answers) {
        answer.ariaPressed = String(answer === chosen);
        answer.className = isRight(answer) ? "good" : answer === chosen ? "bad" : "";
      }
      judgement?.replaceChildren(isRight(chosen) ? "Yes." : `No. The answer is: ${answers.find(isRight)?.textContent}`);
      question.querySelector("details")?.setAttribute("open", "");
    });
  }
}

// Outside a fold, a player offers a right kernel only to a reader who asks for the answer.
for (const choices of document.querySelectorAll(".player:not(details *) .versions")) {
  const answers = [...choices.querySelectorAll("button")].filter((choice) => choice.querySelector(".good"));
  if (answers.length === 0) continue;
  const reveal = Object.assign(document.createElement("button"), { textContent: "Show the answer" });
  reveal.addEventListener("click", () => {
    reveal.remove();
    for (const answer of answers) answer.hidden = false;
    answers[0].click();
    answers[0].focus();
  });
  for (const answer of answers) answer.hidden = true;
  choices.append(reveal);
}

// The editor is large, so it is loaded only for a reader who asks, has begun the exercise, or follows a shared link.
// `editor/storage.js` writes what this reads.
{
  const root = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  /** @returns {{text?: string, passed?: string}} */
  const work = (/** @type {string | undefined} */ exercise) => {
    try {
      return JSON.parse(localStorage.getItem(`warplings ${root.pathname} ${exercise}.cu`) ?? "") ?? {};
    } catch {
      return {};
    }
  };

  // A browser remembers that an import failed, unless its address differs.
  let failures = 0;
  for (const place of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".workbench"))) {
    const { exercise } = place.dataset;
    const open = async (/** @type {boolean} */ asked) => {
      if (place.ariaBusy) return;
      place.ariaBusy = "true";
      try {
        const editor = await import(new URL(`editor/main.js?${failures}`, root).href);
        await editor.open(place, asked);
      } catch {
        failures++;
        const advice = root.protocol === "file:" ? "It needs a web server." : "Check your connection, and try again.";
        place.querySelector("p")?.replaceChildren(`The editor could not be loaded. ${advice}`);
      }
      place.ariaBusy = null;
    };
    const isLinked = () => location.hash.startsWith(`#kernel-1=${exercise}:`);
    const follow = () => isLinked() && !place.querySelector(".code") && open(false);
    place.querySelector("button")?.addEventListener("click", () => open(true));
    if (location.pathname.includes("/lessons/")) {
      addEventListener("hashchange", follow);
      if (work(exercise).text !== undefined || isLinked()) {
        place.closest("details")?.setAttribute("open", "");
        open(false);
      }
    }
  }

  const isDone = (/** @type {string | undefined} */ exercise) => {
    const { text, passed } = work(exercise);
    return passed !== undefined && passed === text;
  };
  const markDone = () => {
    for (const link of document.querySelectorAll(":is(.sidebar, .course) a")) {
      const lesson = link.getAttribute("href")?.match(/lessons\/([^/]+)\.html$/)?.[1];
      link.classList.toggle("done", isDone(lesson));
      link.classList.toggle("written", isDone(`write/${lesson}`));
    }
  };
  markDone();
  addEventListener("stored", markDone);
}

// mdBook's copy button would take a diff's removed lines too, and put a blank line after each line.
for (const listing of document.querySelectorAll("pre.listing")) {
  listing.querySelector(".clip-button")?.addEventListener("click", () => {
    const lines = [...listing.querySelectorAll(".line:not(.removed)")].map((line) => line.textContent);
    const copy = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", lines.join(""));
      event.preventDefault();
    };
    document.addEventListener("copy", copy, { once: true });
  });
}

// Nobody can open a fold on paper.
addEventListener("beforeprint", () => {
  const folds = document.querySelectorAll("main details:not([open])");
  const toggle = () => {
    for (const fold of folds) fold.toggleAttribute("open");
  };
  toggle();
  addEventListener("afterprint", toggle, { once: true });
});

for (const main of document.querySelectorAll("main")) {
  const skip = Object.assign(document.createElement("a"), { className: "skip", textContent: "Skip to the text" });
  Object.assign(main, { id: "text", tabIndex: -1 });
  skip.href = `${location.pathname}${location.search}#text`;
  document.body.prepend(skip);
  for (const region of main.querySelectorAll("pre > code, .scrolls, .table-wrapper"))
    region.setAttribute("tabindex", "0");
  // mdBook turns the page on the arrow keys, which would lose the place of a reader who is in a question or a listing.
  main.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Arrow") && event.target !== main) event.stopPropagation();
  });
}
