// What the reader has chosen lives in the address, so Back, reloading and a copied link all keep it.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const count = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const views = [];
let choices, lastTyped;

const chosen = (key) => (choices.get(key) ? Number(choices.get(key)) : null);

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function redraw() {
  for (const control of all("[data-key]")) {
    const value = choices.get(control.dataset.key) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) {  // the link came from another run's page
      control.value = "";
      choices.delete(control.dataset.key);
    }
    if (value) control.closest("details")?.setAttribute("open", "");
  }
  for (const view of views) view();
}

// Typing a number is one step in the history, however many keys it takes.
function choose(changes, typed = null) {
  for (const [key, value] of Object.entries({ page: "", ...changes })) {
    if (value === "") choices.delete(key);
    else choices.set(key, value);
  }
  redraw();
  history[typed && typed === lastTyped ? "replaceState" : "pushState"](null, "", `#${choices}`);
  lastTyped = typed;
}

function followAddress() {
  choices = new URLSearchParams(location.hash.slice(1));
  lastTyped = null;
  redraw();
}

for (const control of all("[data-key]")) {
  control.oninput = () => {
    const value = control.type === "checkbox" ? (control.checked ? "1" : "") : control.value;
    choose({ [control.dataset.key]: value }, control.type === "text" ? control : null);
  };
}
addEventListener("popstate", followAddress);
addEventListener("pageshow", followAddress);

function actionsOf(rule) {
  const numbers = data.rules.slice(rule * data.width, (rule + 1) * data.width);
  return numbers.filter((number) => number >= 0).map((number) => data.actions[number]);
}

function chosenGroup() {
  return all("#table select[data-key^=group]")
    .filter((select) => select.value)
    .map((select) => ({
      attribute: Number(select.dataset.key.slice("group".length)),
      term: Number(select.value),
      name: `${select.previousElementSibling.textContent} is ${select.selectedOptions[0].textContent}`,
      place: data.counts?.groups.indexOf(Number(select.value)) ?? -1,
    }));
}

// A rule applies to a group unless it names another value of the group's column, or reaches none of it.
function appliesTo(group, rule) {
  const counts = data.counts?.rules[rule];
  return group.every(
    ({ attribute, term, place }) =>
      counts?.reached[place] !== 0 &&
      actionsOf(rule).every((action) => action.attribute !== attribute || action.to === term),
  );
}
