// The book's questions, and the keys of anything that scrolls sideways.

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

// mdBook turns the page on the arrow keys, which would leave no way to scroll a wide listing or table.
for (const region of document.querySelectorAll("main :is(pre > code, .scrolls, .table-wrapper)")) {
  if (!(region instanceof HTMLElement)) continue;
  region.tabIndex = 0;
  region.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Arrow") && region.scrollWidth > region.clientWidth) event.stopPropagation();
  });
}
