// The form in which the reader picks a case, its sizes and a seed for one run.

/** @typedef {import("./checker.js").Cases} Cases */

/**
 * @param {HTMLFormElement} form
 * @param {Cases} cases
 * @param {(trial: import("./checker.js").Trial) => void} run
 */
export function offerTrials(form, cases, run) {
  const choice = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
  const seed = /** @type {HTMLInputElement} */ (form.querySelector(".seed"));
  const place = /** @type {HTMLElement} */ (form.querySelector(".sizes"));
  choice.replaceChildren(...cases.map(([name]) => new Option(name)));
  choice.onchange = () => place.replaceChildren(...Object.entries(cases[choice.selectedIndex][1]).map(field));
  choice.dispatchEvent(new Event("change"));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (event.submitter?.matches(".next")) seed.stepUp();
    const sizes = [...place.querySelectorAll("input")].map((input) => [input.name, input.valueAsNumber]);
    run({ case: choice.value, sizes: Object.fromEntries(sizes), seed: seed.valueAsNumber });
  };
}

/** @param {[string, number]} size */
function field([name, value]) {
  const label = document.createElement("label");
  const limits = { type: "number", required: true, min: -(2 ** 31), max: 2 ** 31 };
  label.append(name, Object.assign(document.createElement("input"), limits, { name, value }));
  return label;
}
