const PAGE = 20;
const table = document.querySelector("#table");
const [found, head, body, earlier, later, clear] = [
  ".found", "thead tr", "tbody", ".earlier", ".later", ".clear",
].map((selector) => table.querySelector(selector));
const everyRule = Int32Array.from(data.notes.of.keys());
const orders = new Map([["", everyRule]]);

for (const column of data.columns) {
  const digits = { minimumFractionDigits: column.decimals, maximumFractionDigits: column.decimals };
  column.format = new Intl.NumberFormat("en", digits).format;
}

// Read as the page prints numbers. NaN for anything else, such as 0,5, which would otherwise be 5.
function numberIn(typed) {
  const plain = typed.replace("−", "-").replace(/\s/g, "").replace(/%$/, "");
  const isNumber = /^[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?$/.test(plain) && /\d/.test(plain);
  return isNumber ? Number(plain.replaceAll(",", "")) : NaN;
}

function limitTests() {
  return all(".limits input", table).flatMap((input) => {
    const [end, key] = input.dataset.key.split("-");
    const { values, form } = data.columns.find((column) => column.key === key);
    const typed = input.value.trim();
    const limit = form === "ratio" && typed.endsWith("%") ? Number(`${numberIn(typed)}e-2`) : numberIn(typed);
    input.ariaInvalid = String(typed !== "" && Number.isNaN(limit));
    if (!typed) return [];
    return (rule) => values[rule] !== null && (end === "least" ? values[rule] >= limit : values[rule] <= limit);
  });
}

// Each distinct action is judged once, and a rule only looks its own up.
function hasAction(test) {
  const passes = data.actions.map(test);
  return (rule) => {
    for (let place = rule * data.width; place < (rule + 1) * data.width; place++) {
      if (passes[data.rules[place]]) return true;
    }
    return false;
  };
}

function changeTests() {
  const [column, from, to, kept, step] = ["changes", "from", "to", "keeps", "step"].map(chosen);
  const tests = [];
  const isChange = (action) => action.from !== action.to;
  if (column !== null) tests.push(hasAction((action) => isChange(action) && action.column === column));
  if (to !== null) tests.push(hasAction((action) => isChange(action) && action.to === to));
  if (from !== null) {
    const { attribute } = data.actions.find((action) => action.from === from);
    const takesAny = (action) => action.isOpen && action.attribute === attribute && action.to !== from;
    tests.push(hasAction((action) => isChange(action) && (action.from === from || takesAny(action))));
  }
  if (kept !== null) {
    const changes = hasAction((action) => isChange(action) && action.column === kept);
    tests.push((rule) => !changes(rule));
  }
  if (step !== null) tests.push((rule) => data.notes.steps[data.notes.of[rule]].includes(step));
  if (chosen("plain")) tests.push((rule) => !data.notes.isCircular[data.notes.of[rule]]);
  return tests;
}

function groupTests() {
  const group = chosenGroup();
  const named = chosen("own") ? group.map(({ term }) => hasAction((action) => action.to === term)) : [];
  return group.length ? [...named, (rule) => appliesTo(group, rule)] : [];
}

function inOrder(sort) {
  if (!orders.has(sort)) {
    const { values } = data.columns.find((column) => column.key === sort.replace("-", ""));
    const sign = sort.startsWith("-") ? -1 : 1;
    const keys = Float64Array.from(values, (value) => (value === null ? Infinity : sign * value));
    orders.set(sort, everyRule.toSorted((a, b) => keys[a] - keys[b] || a - b));
  }
  return orders.get(sort);
}

function addRow(rule) {
  const row = body.insertRow();
  add(row, "td", count(rule + 1), "number");
  const [cell, actions] = [add(row, "td"), actionsOf(rule)];
  for (const action of actions.filter(({ isStable }) => !isStable)) add(cell, "div", action.text);
  const where = actions.filter(({ isStable }) => isStable).map(({ text }) => text).join(", ");
  add(cell, "small", [where && `if ${where}`, data.notes.texts[data.notes.of[rule]]].filter(Boolean).join(" · "));
  for (const { name, values, format, lows, highs } of data.columns) {
    const measure = add(row, "td", values[rule] === null ? "–" : format(values[rule]), "number");
    measure.dataset.name = name;
    if (lows) add(measure, "small", `${format(lows[rule])} to ${format(highs[rule])}`);
  }
}

views.push(() => {
  const [sort, tests] = [choices.get("sort") ?? "", [...groupTests(), ...changeTests(), ...limitTests()]];
  const kept = inOrder(sort).filter((rule) => tests.every((test) => test(rule)));
  const page = Math.max(0, Math.min(Math.floor(chosen("page")) || 0, Math.ceil(kept.length / PAGE) - 1));
  const shown = kept.subarray(page * PAGE, (page + 1) * PAGE);
  const [first, last] = [page * PAGE + 1, page * PAGE + shown.length];
  body.replaceChildren();
  shown.forEach(addRow);
  const unread = table.querySelector("[aria-invalid=true]");
  found.textContent = kept.length ? `${count(first)}–${count(last)} of ${count(kept.length)}` : "No rule matches";
  if (unread) found.textContent = `Type ${unread.ariaLabel} as a number, such as 1,000 or 0.5`;
  Object.assign(earlier, { disabled: !page, onclick: () => choose({ page: page - 1 || "" }) });
  Object.assign(later, { disabled: last === kept.length, onclick: () => choose({ page: page + 1 }) });
  for (const heading of all("[data-sort]", head)) {
    const key = heading.dataset.sort;
    heading.ariaSort = sort === key ? "ascending" : sort === `-${key}` ? "descending" : null;
  }
});

function addHeading(name, key) {
  const heading = add(head, "th", "", "number");
  const [first, second] = key === "cost" ? [key, `-${key}`] : [key && `-${key}`, key];
  heading.dataset.sort = key;
  add(heading, "button", name).onclick = () => choose({ sort: choices.get("sort") === first ? second : first });
}

addHeading("#", "");
add(head, "th", "change");
for (const { name, key, form } of data.columns) addHeading(form === "points" ? `${name}, points` : name, key);
clear.onclick = () => choose(Object.fromEntries([...choices.keys()].map((key) => [key, ""])));
table.hidden = false;
followAddress();
