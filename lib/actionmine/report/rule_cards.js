const cards = all(".rule-cards > li");
const [groupNote, more] = [".group-note", ".more"].map((selector) => document.querySelector(selector));

// One card tells of a change: the chosen group's own, if it has one, and otherwise that for everyone.
function withoutRepeats(rules, group) {
  const changes = (rule) => JSON.stringify(actionsOf(rule).filter((action) => !action.isStable));
  const conditions = (rule) => actionsOf(rule).filter((action) => action.isStable);
  const isOwn = (rule) => conditions(rule).every((action) => group.some(({ term }) => term === action.to));
  const own = new Set(rules.filter((rule) => conditions(rule).length && isOwn(rule)).map(changes));
  return rules.filter((rule) =>
    conditions(rule).length ? isOwn(rule) || !cards[rule].matches(".variant") : !own.has(changes(rule)),
  );
}

// A group's part of a rule's conversions goes by its part of those who are yet to be converted.
function bestForGroupFirst(rules, group) {
  const converted = data.columns.find((column) => column.key === "converted").values;
  const part = (rule) => {
    const { unwanted } = data.counts.rules[rule];
    return group.reduce((amount, { place }) => (amount * unwanted[place]) / (unwanted[0] || 1), converted[rule]);
  };
  return rules.toSorted((a, b) => part(b) - part(a) || a - b);
}

function rulesFor(group) {
  const rules = [...cards.keys()].filter((rule) => appliesTo(group, rule));
  if (data.isPlan) return rules;
  const distinct = withoutRepeats(rules, group);
  if (!group.length) return distinct;
  const isCounted = group.every(({ place }) => place >= 0) && rules.every((rule) => data.counts.rules[rule]);
  return isCounted && data.isByConverted ? bestForGroupFirst(distinct, group) : distinct;
}

function showCounts(card, rule, group) {
  const counts = data.counts?.rules[rule];
  const lines = group
    .filter(({ place }) => counts && place >= 0)
    .map(({ name, place }) => {
      const [reached, unwanted] = [counts.reached[place], counts.unwanted[place]].map(count);
      const where = group.length > 1 ? ` where ${name}` : "";
      return `${reached} ${data.noun}s${where}; ${unwanted} of them have ${data.unwanted} now.`;
    });
  card.querySelector("dd.in-group").textContent = lines.join("\n");
  for (const element of all("dl .in-group", card)) element.hidden = !lines.length;
  const isWithin = group.every(({ term }) => actionsOf(rule).some((action) => action.to === term));
  card.querySelector(".result .in-group").hidden = isWithin;
}

function showQuotes(side, group) {
  const fits = (quote) => group.every(({ term }) => quote.dataset.groups.split(" ").includes(String(term)));
  const quotes = all("blockquote", side);
  const shown = quotes.filter(fits).slice(0, data.quotes);
  for (const quote of quotes) quote.hidden = !shown.includes(quote);
  side.querySelector("p").hidden = shown.length > 0;
}

function describe(group, rules) {
  const sizes = group.map(({ name, place }) => {
    if (place < 0) return `Where ${name}.`;
    const [rows, unwanted] = [data.counts.rows[place], data.counts.unwanted[place]];
    return `Where ${name}: ${count(rows)} ${data.noun}s, ${count(unwanted)} with ${data.unwanted}.`;
  });
  const among = cards.length < data.notes.of.length ? ` of the first ${cards.length}` : "";
  const found = rules.length
    ? `These are the rules${among} that apply to this group, whether or not they name it.`
    : `No rule${among} applies to this group.${among && " The table below has all that do."}`;
  return [...sizes, found].join(" ");
}

views.push(() => {
  const group = chosenGroup();
  const rules = rulesFor(group);
  const shown = chosen("more") ? rules : rules.slice(0, data.shown);
  for (const card of cards) card.hidden = true;
  for (const rule of shown) {
    const card = cards[rule];
    card.hidden = false;
    card.parentElement.append(card);
    showCounts(card, rule, group);
    for (const side of all(".quotes", card)) showQuotes(side, group);
  }
  more.hidden = shown.length === rules.length;
  if (groupNote) Object.assign(groupNote, { hidden: !group.length, textContent: describe(group, rules) });
});

more.onclick = () => choose({ more: "1", page: choices.get("page") ?? "" });
for (const chooser of all(".chooser")) {
  Object.assign(chooser, { hidden: false, open: matchMedia("(min-width: 40rem)").matches });
}
