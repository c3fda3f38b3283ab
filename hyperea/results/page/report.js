"use strict";
// Users' text enters the page only as text nodes, never as markup.
const getElement = (id) => document.getElementById(id);
const data = JSON.parse(getElement("data").textContent);
const { summary } = data;
const formatCount = (number) => number.toLocaleString("en");

function createElement(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function showSummary() {
  const figures = [
    ["Links", formatCount(summary.links)],
    ["Given / mined / inferred", Object.values(summary.origins).map(formatCount).join(" / ")],
    ["Unmatched, source / target", Object.values(summary.unmatched).map(formatCount).join(" / ")],
    ["Expected precision", summary.expected_precision?.toFixed(3) ?? "–"],
  ];
  if (data.curve) {
    const { precision, recall, f1 } = data.curve.scores;
    figures.push(["Precision / recall / F1", [precision, recall, f1].map((x) => x.toFixed(3)).join(" / ")]);
  }
  for (const [name, value] of figures) getElement("figures").append(createElement("div", createElement("dt", name), createElement("dd", value)));
  for (const [title, graph] of [["Source", summary.source], ["Target", summary.target]]) {
    getElement("read").append(createElement("li", `${title}: ${formatCount(graph.entities)} entities, ` +
      `${formatCount(graph.relation_triples)} relation triples, ${formatCount(graph.attribute_triples)} attribute triples`));
  }
  const notes = [...summary.notes];
  if (summary.outcome !== "linked") notes.push(`No links were found: ${summary.outcome}.`);
  if (summary.contradicted_seeds) notes.push(`Seeds that the evidence contradicts: ${formatCount(summary.contradicted_seeds)}. They come first below.`);
  getElement("notes").append(...notes.map((note) => createElement("li", note)));
  for (const match of data.predicates) {
    const cells = [match.source, match.target, match.kind, match.score.toFixed(2)];
    getElement("predicates").append(createElement("tr", ...cells.map((cell) => createElement("td", cell))));
  }
  getElement("predicate-matches").hidden = !data.predicates.length;
}

// A chart over probabilities from 0 to 1. `ticks` are [height from 0 to 1, label].
function createChart(svg, ticks) {
  const x = (fraction) => 56 + 450 * fraction;
  const y = (fraction) => 205 - 190 * fraction;
  function draw(tag, attributes, text = "") {
    const node = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return svg.appendChild(node);
  }
  for (const [height, label] of ticks) {
    draw("line", { x1: x(0), x2: x(1), y1: y(height), y2: y(height) });
    draw("text", { x: x(0) - 6, y: y(height) + 4, "text-anchor": "end" }, label);
  }
  for (const at of [0, 0.25, 0.5, 0.75, 1]) draw("text", { x: x(at), y: 223, "text-anchor": "middle" }, at);
  draw("line", { class: "threshold", x1: x(summary.threshold), x2: x(summary.threshold), y1: y(0), y2: y(1) });
  return { x, y, draw };
}

function showHistogram() {
  // The scale is logarithmic, since most links are in the last bin.
  const decades = Math.max(1, Math.ceil(Math.log10(Math.max(...data.histogram))));
  const height = (number) => (number ? (Math.log10(number) + 0.3) / (decades + 0.3) : 0);
  const ticks = Array.from({ length: decades + 1 }, (_, power) => [height(10 ** power), formatCount(10 ** power)]);
  const { x, y, draw } = createChart(getElement("histogram"), ticks);
  const step = 1 / data.histogram.length;
  data.histogram.forEach((number, bin) => {
    const bar = draw("rect", {
      class: (bin + 0.5) * step < summary.threshold ? "below" : "",
      x: x(bin * step) + 1, width: x(step) - x(0) - 2, y: y(height(number)), height: y(0) - y(height(number)),
    });
    bar.append(draw("title", {}, formatCount(number)));
  });
}

function showCurve(curve) {
  getElement("curve-figure").hidden = false;
  const lowest = Math.min(...curve.recall, ...curve.precision.filter((value) => value !== null));
  const floor = [0.96, 0.9, 0.8, 0.6, 0].find((level) => level <= lowest);
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((at) => [at, +(floor + at * (1 - floor)).toFixed(3)]);
  const { x, y, draw } = createChart(getElement("curve"), ticks);
  for (const name of ["recall", "precision"]) {
    const points = curve[name].flatMap((value, at) =>
      value === null ? [] : [x(curve.thresholds[at]), y((value - floor) / (1 - floor))]);
    draw("polyline", { class: name, points: points.join(" ") });
  }
}

const PAGE_SIZE = 50;
const decisions = new Map();
let shown = data.pairs;
let page = 0;
let unsaved = false;

function renderEvidence(link) {
  const sections = [["Shared values", link.values], ["Matched neighbors", link.neighbors],
    ["Added to the score", link.contributions], ["Other candidates", link.competitors]];
  const details = createElement("details", createElement("summary", link.contributions.slice(0, 2).join(", ") || "Show"));
  for (const [title, items] of sections.filter(([, list]) => list.length)) {
    details.append(createElement("h3", title), createElement("ul", ...items.map((item) => createElement("li", item))));
  }
  return details;
}

function createButtons(link) {
  const buttons = ["Accept", "Reject"].map((label) => Object.assign(createElement("button", label), { className: label.toLowerCase() }));
  const refresh = () => buttons.forEach((button) => button.setAttribute("aria-pressed", decisions.get(link) === button.className));
  for (const button of buttons) {
    button.onclick = () => {
      if (decisions.get(link) === button.className) decisions.delete(link);
      else decisions.set(link, button.className);
      unsaved = decisions.size > 0;
      getElement("decided").textContent = decisions.size ? `${formatCount(decisions.size)} decided` : "";
      getElement("download").disabled = !decisions.size;
      refresh();
    };
  }
  refresh();
  return buttons;
}

function showPage(number) {
  page = number;
  const first = page * PAGE_SIZE;
  const links = shown.slice(first, first + PAGE_SIZE);
  getElement("links").replaceChildren(...links.map((link) => createElement("tr",
    createElement("td", link.names[0], createElement("small", link.source)),
    createElement("td", link.names[1], createElement("small", link.target)),
    createElement("td", link.probability.toFixed(3), createElement("small", link.status)),
    createElement("td", renderEvidence(link)),
    createElement("td", ...createButtons(link)))));
  getElement("page").textContent = links.length ? `${formatCount(first + 1)}–${formatCount(first + links.length)} of ${formatCount(shown.length)}` : "None";
  getElement("previous").disabled = page === 0;
  getElement("next").disabled = first + PAGE_SIZE >= shown.length;
}

function downloadDecisions() {
  // An apostrophe keeps a spreadsheet from evaluating a formula, or rewriting a number such as 007 or a date.
  const convertible = /(?![1-9]\d{0,10}$)[+-]?\.?\d[\d.,:/eE+-]*$/;
  const unsafe = new RegExp(`^(${data.formula}|${convertible.source})`);
  const cell = (text) => `"${text.replace(unsafe, "'$1").replaceAll('"', '""')}"`;
  const rows = [...decisions].map(([link, decision]) => `${cell(link.source)},${cell(link.target)},${decision}\n`);
  const file = new Blob(["source,target,decision\n", ...rows], { type: "text/csv" });
  Object.assign(createElement("a"), { href: URL.createObjectURL(file), download: "decisions.csv" }).click();
  unsaved = false;
}

showSummary();
showHistogram();
if (data.curve) showCurve(data.curve);
getElement("scope").textContent = "Links below probability 0.99 and near misses above 0.1, least certain first." +
  (data.pair_count > data.pairs.length ? ` These are the first ${formatCount(data.pairs.length)} of ${formatCount(data.pair_count)}.` : "");
getElement("search").oninput = (event) => {
  const query = event.target.value.trim().toLowerCase();
  shown = data.pairs.filter((link) => Object.values(link).flat().join("\n").toLowerCase().includes(query));
  showPage(0);
};
getElement("previous").onclick = () => showPage(page - 1);
getElement("next").onclick = () => showPage(page + 1);
getElement("download").onclick = downloadDecisions;
window.onbeforeunload = () => (unsaved ? true : undefined);
showPage(0);
