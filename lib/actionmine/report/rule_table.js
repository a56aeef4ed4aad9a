const PAGE = 20;
const { terms, conditions, width, rules, notes, noteOf } = data;
const ranks = { name: "#", form: "count", values: Int32Array.from(noteOf, (_, rule) => rule + 1) };
const columns = [ranks, ...data.columns];
const [search, status, head, body, earlier, later] = [
  "input", "[role=status]", "thead tr", "tbody", ".earlier", ".later",
].map((selector) => root.querySelector(selector));

const decimals = (least, most) =>
  new Intl.NumberFormat("en", { minimumFractionDigits: least, maximumFractionDigits: most }).format;
const [tenths, count] = [decimals(1, 1), decimals(0, 1)];
const forms = { count, percent: (share) => `${tenths(100 * share)}%`, share: decimals(4, 4), money: decimals(2, 2) };
const comparisons = {
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, "=": (a, b) => a === b, ">=": (a, b) => a >= b, ">": (a, b) => a > b,
};

let sorted = Int32Array.from(noteOf.keys());
let shown = sorted;
let start = 0;

const termsOf = (rule) => rules.slice(rule * width, (rule + 1) * width).filter((term) => term >= 0);

// A word is sought once in each distinct term, never in each rule's text.
function wordTest(word) {
  const [inTerm, inNote] = [terms, notes].map((texts) => texts.map((text) => text.toLowerCase().includes(word)));
  return (rule) => {
    for (let place = rule * width; place < (rule + 1) * width; place++) {
      if (rules[place] >= 0 && inTerm[rules[place]]) return true;
    }
    return inNote[noteOf[rule]];
  };
}

function testFor(word) {
  const [, name, sign, number] = word.match(/^([a-z]+)([<>]=?|=)(-?\d*\.?\d+)%?$/) ?? [];
  const column = name && columns.find((candidate) => candidate.name.startsWith(name));
  if (column) {
    const limit = Number(column.form === "percent" ? `${number}e-2` : number);
    return (rule) => column.values[rule] !== null && comparisons[sign](column.values[rule], limit);
  }
  if (word.length === 1 || !word.startsWith("-")) return wordTest(word);
  const has = wordTest(word.slice(1));
  return (rule) => !has(rule);
}

function filter() {
  const words = search.value.toLowerCase().replace(/\s*([<>]=?|=)\s*(?=[-.\d])/g, "$1").split(/\s+/);
  const tests = words.filter(Boolean).map(asWritten).map(testFor);
  shown = sorted.filter((rule) => tests.every((test) => test(rule)));
  draw(0);
}

// "SeniorCitizen=1" names a term, not a measure.
function asWritten(word) {
  const [name, value] = word.split("=");
  const isTerm = value && !/[<>]$/.test(name) && !columns.some((column) => column.name.startsWith(name));
  return isTerm ? `${name} = ${value}` : word;
}

function sort(column, heading) {
  const risesFirst = column === ranks || column.name === "cost";
  const rises = heading.ariaSort ? heading.ariaSort === "descending" : risesFirst;
  const keys = Float64Array.from(column.values, (value) => (value === null ? Infinity : rises ? value : -value));
  sorted = sorted.slice().sort((a, b) => keys[a] - keys[b] || a - b);
  for (const other of head.children) other.ariaSort = null;
  heading.ariaSort = rises ? "ascending" : "descending";
  filter();
}

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function draw(first) {
  start = first;
  body.replaceChildren();
  for (const rule of shown.subarray(start, start + PAGE)) {
    const row = body.insertRow();
    const measure = ({ values, form }) => add(row, "td", values[rule] === null ? "–" : forms[form](values[rule]), "number");
    measure(ranks);
    const cell = add(row, "td");
    for (const term of termsOf(rule).filter((term) => term >= conditions)) add(cell, "div", terms[term]);
    const where = termsOf(rule).filter((term) => term < conditions).map((term) => terms[term]).join(", ");
    add(cell, "small", [where && `if ${where}`, notes[noteOf[rule]]].filter(Boolean).join(" · "));
    data.columns.forEach(measure);
  }
  const end = Math.min(start + PAGE, shown.length);
  status.textContent = shown.length ? `${count(start + 1)}–${count(end)} of ${count(shown.length)}` : "No rule matches";
  earlier.disabled = start === 0;
  later.disabled = end === shown.length;
}

for (const column of columns) {
  const heading = add(head, "th", "", "number");
  add(heading, "button", column.name).onclick = () => sort(column, heading);
  if (column === ranks) {
    heading.ariaSort = "ascending";
    add(head, "th", "change");
  }
}
search.oninput = filter;
earlier.onclick = () => draw(start - PAGE);
later.onclick = () => draw(start + PAGE);
draw(0);
