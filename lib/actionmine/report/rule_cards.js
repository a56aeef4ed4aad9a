function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

data.forEach((rule, number) => {
  const card = root.querySelector("template").content.cloneNode(true);
  const pieces = rule.sentence.map((piece, place) => (place % 2 ? element("b", piece) : piece));
  card.querySelector(".sentence").append(...pieces);
  card.querySelector(".tags").append(...rule.tags.map((tag) => element("span", tag, "tag")));
  card.querySelector(".evidence").textContent = rule.evidence;
  rule.shares.forEach((share, side) => {
    card.querySelectorAll(".bar i")[side].style.width = `${100 * share}%`;
    card.querySelectorAll("output")[side].textContent = `${Math.round(100 * share)}%`;
  });
  for (const side of rule.examples) {
    const column = element("div", "");
    column.append(element("h4", side.title), ...side.texts.map((text) => element("blockquote", text)));
    card.querySelector(".examples").append(column);
  }
  Object.assign(card.querySelector("details"), { hidden: !rule.examples.length, open: number === 0 });
  root.querySelector("ol").append(card);
});
