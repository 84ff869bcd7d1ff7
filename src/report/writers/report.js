// The page reads without this. It adds values under the pointer, legend toggles, sorting, a note
// on tables that scroll sideways, and zooming and searching in a flame graph.
"use strict";

const REACH = 28;
const tip = document.body.appendChild(document.createElement("div"));
tip.id = "tip";
tip.hidden = true;
let shown = null;

// The browser's own tooltips come late, and never on a touch screen.
for (const title of document.querySelectorAll("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}

function nearestPoint(event) {
  let nearest = null;
  let least = REACH;
  for (const point of event.target.closest("svg")?.querySelectorAll(":not(.off) > .point") ?? []) {
    const box = point.getBoundingClientRect();
    const distance = Math.hypot(
      box.x + box.width / 2 - event.clientX,
      box.y + box.height / 2 - event.clientY,
    );
    if (distance < least) [nearest, least] = [point, distance];
  }
  return nearest;
}

function showTip(event) {
  shown?.classList.remove("near");
  shown = nearestPoint(event) ?? event.target.closest("[data-tip]");
  tip.hidden = !shown;
  if (!shown) return;
  shown.classList.add("near");
  tip.textContent = shown.dataset.tip;
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 6;
  const above = event.clientY - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(6, Math.min(event.clientX + 12, room))}px`;
  tip.style.top = `${above < 0 ? event.clientY + 18 : above}px`;
}

document.body.addEventListener("pointermove", showTip);
document.body.addEventListener("pointerdown", showTip);
document.addEventListener("scroll", () => (tip.hidden = true));

// A real button can't be part of a drawing, and is blank where print repeats a table's head.
function makeButton(element, action) {
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", "0");
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
}

// Hiding a series fits the axis to the rest. A mark's data-at has the values of its points.
const numbersIn = (text) => text.split(" ").map(Number);
const valuesOf = (mark) => numbersIn(mark.dataset.at);
const VISIBLE_MARKS = "[data-series]:not(.off) [data-at]";
const DIGIT_WIDTH = 7.7;
const firstDrawn = new Map();

function move(mark, along, places) {
  if (mark.matches("path")) {
    let count = 0;
    const moved = (_, command, x, y) => {
      const place = places[Math.min(count++, places.length - 1)].toFixed(1);
      return along === "x" ? `${command}${place} ${y}` : `${command}${x} ${place}`;
    };
    mark.setAttribute("d", mark.getAttribute("d").replace(/([ML])(-?[\d.]+) (-?[\d.]+)/g, moved));
  } else if (mark.matches("rect")) {
    mark.setAttribute("x", places[0]);
    mark.setAttribute("width", Math.max(places[1] - places[0] - 0.5, 1));
  } else {
    mark.setAttribute(`c${along}`, places[0]);
    const marker = mark.previousElementSibling;
    if (marker?.matches("path:not([class])")) move(marker, along, places);
  }
}

function restack(row, factor, unit) {
  let end = 0;
  for (const span of row.querySelectorAll(VISIBLE_MARKS)) {
    const [from, to] = valuesOf(span);
    span.dataset.at = `${end} ${end + to - from}`;
    end += to - from;
  }
  const total = row.querySelector("text[text-anchor=end]");
  if (total) total.textContent = `${Number((end / factor).toPrecision(3))} ${unit}`;
}

function roundValues(low, high, log, most) {
  if (log && high / low > 8) {
    const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
    const stride = Math.ceil((last - first + 1) / most);
    const values = [];
    for (let power = first - 1; power <= last; power += stride || 1) {
      for (const digit of last - first < most / 3 ? [1, 2, 5] : [1]) values.push(digit * 10 ** power);
    }
    return values.filter((value) => value >= low && value <= high);
  }
  const decade = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = [1, 2, 5, 10].map((d) => d * decade).find((s) => (high - low) / s <= most);
  const values = Array.from({ length: most + 1 }, (_, i) => (Math.ceil(low / step) + i) * step);
  return values.filter((value) => value <= high);
}

// An axis is a line and a label for each tick. The first pair is the pattern for the new ones.
function retick(svg, along, ticks) {
  const axis = [...svg.querySelectorAll(".axis")].at(along === "x" ? -1 : 0);
  const labels = [...axis.querySelectorAll("path + text")].filter((t) => !isNaN(t.textContent));
  if (!labels.length) return;
  const line = labels[0].previousElementSibling;
  let [left, right] = [0, Number(svg.getAttribute("width"))];
  for (const { shown, place } of ticks) {
    const [tick, label] = [line.cloneNode(), labels[0].cloneNode()];
    move(tick, along, [place]);
    label.setAttribute(along, along === "x" ? place : place + 4);
    label.textContent = Number(shown.toPrecision(10));
    line.before(tick, label);
    const [x, length] = [Number(label.getAttribute("x")), label.textContent.length * DIGIT_WIDTH];
    left = Math.min(left, x - (along === "x" ? length / 2 : length));
    right = Math.max(right, along === "x" ? x + length / 2 : x);
  }
  // The new labels may be longer than those that the drawing left room for.
  Object.assign(svg.viewBox.baseVal, { x: left, width: right - left });
  for (const label of labels) {
    label.previousElementSibling.remove();
    label.remove();
  }
  for (const grid of svg.querySelectorAll(".grid")) {
    const upright = grid.getAttribute("d").match(/ [^M]+/)[0];
    grid.setAttribute("d", ticks.map(({ place }) => `M${place}${upright}`).join(""));
  }
}

function rescale(svg) {
  const { scale, along, log, unit } = svg.querySelector("[data-scale]").dataset;
  const [from, to, least, most, factor] = numbersIn(scale);
  const logarithmic = log !== undefined;
  const [there, back] = logarithmic ? [Math.log, Math.exp] : [Number, Number];
  for (const row of svg.querySelectorAll("[data-stack]")) restack(row, factor, unit);

  const marks = [...svg.querySelectorAll(VISIBLE_MARKS)];
  const values = marks.flatMap(valuesOf).map(there);
  let low = values.reduce((a, b) => Math.min(a, b), Infinity);
  let high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!(low < high)) return;
  // The axis never grows, so a whisker that ran off it still ends at its edge.
  const room = (high - low) * 0.04;
  [low, high] = [Math.max(low - room, there(least)), Math.min(high + room, there(most))];
  const place = (value) => from + ((there(value) - low) / (high - low)) * (to - from);
  for (const mark of marks) move(mark, along, valuesOf(mark).map(place));

  const count = Math.max(3, Math.min(8, Math.floor(Math.abs(to - from) / (along === "x" ? 70 : 30))));
  const round = roundValues(back(low) / factor, back(high) / factor, logarithmic, count);
  retick(svg, along, round.map((shown) => ({ shown, place: place(shown * factor) })));
}

// Each fit starts from the drawing as it came. The legend stays, since a key has the focus.
function refit(svg) {
  const plot = () => [...svg.children].filter((child) => child.matches("g:not(.key)"));
  if (!firstDrawn.has(svg)) firstDrawn.set(svg, plot().map((part) => part.cloneNode(true)));
  plot().forEach((part, i) => part.replaceWith(firstDrawn.get(svg)[i].cloneNode(true)));

  const hidden = [...svg.querySelectorAll(".key[aria-pressed=false]")];
  for (const key of hidden) {
    for (const mark of svg.querySelectorAll(`[data-series="${key.dataset.key}"]`)) {
      mark.classList.add("off");
    }
  }
  Object.assign(svg.viewBox.baseVal, { x: 0, width: Number(svg.getAttribute("width")) });
  if (hidden.length) rescale(svg);
}

// A figure holds a drawing for each size of screen, and they all change together.
function toggleSeries(key) {
  const figure = key.closest("figure");
  const on = key.getAttribute("aria-pressed") === "false";
  for (const twin of figure.querySelectorAll(`[data-key="${key.dataset.key}"]`)) {
    twin.setAttribute("aria-pressed", on);
  }
  const scales = figure.querySelectorAll("[data-scale]");
  for (const scale of scales) refit(scale.ownerSVGElement);
  if (scales.length) return;
  for (const mark of figure.querySelectorAll(`[data-series="${key.dataset.key}"]`)) {
    mark.classList.toggle("off", !on);
  }
}

for (const key of document.querySelectorAll(".key")) {
  key.setAttribute("aria-pressed", "true");
  makeButton(key, () => toggleSeries(key));
}

const collator = new Intl.Collator("en", { numeric: true });

// Cells without a number come last in either direction.
function compareCells(a, b, sign) {
  const [x, y] = [a.dataset.sort, b.dataset.sort];
  if (x && y) return sign * (x - y);
  if (x || y) return x ? -1 : 1;
  return sign * collator.compare(a.textContent, b.textContent);
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...[...body.rows].sort((a, b) => compareCells(cell(a), cell(b), sign)));
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("span");
  button.append(...heading.childNodes);
  makeButton(button, () => sortBy(heading));
  heading.append(button);
}

// Phones hide their scroll bars.
const widths = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
  }
});
for (const table of document.querySelectorAll(".table")) {
  const textContent = "Scroll sideways for more columns →";
  const note = { className: "sideways", textContent, hidden: true };
  table.before(Object.assign(document.createElement("p"), note));
  widths.observe(table);
}

// A flame graph: a click zooms to a frame, and a search marks the frames whose names match.
const spanOf = (frame) => frame.dataset.span.split(" ").map(Number);
const nameOf = (frame) => frame.dataset.tip.split("\n")[0];
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "12px system-ui, sans-serif";

function fitted(name, room) {
  if (ruler.measureText(name).width <= room) return name;
  for (let letters = Math.min(name.length, Math.floor(room / 4)); letters >= 3; letters--) {
    const cut = `${name.slice(0, letters)}…`;
    if (ruler.measureText(cut).width <= room) return cut;
  }
  return "";
}

function zoom(figure, [from, to]) {
  for (const frame of figure.querySelectorAll(".frame")) {
    const full = frame.ownerSVGElement.viewBox.baseVal.width;
    const [left, right] = spanOf(frame).map(
      (at) => full * Math.min(1, Math.max(0, (at - from) / (to - from))),
    );
    const width = right - left;
    const [box, label] = frame.children;
    frame.classList.toggle("outside", width < 0.05);
    box.setAttribute("x", left);
    box.setAttribute("width", Math.max(width - 1, width / 2));
    label.setAttribute("x", left + 3);
    label.textContent = fitted(nameOf(frame), width - 6);
  }
  figure.querySelector(".controls button").disabled = from === 0 && to === 1;
}

// A match that another one calls is counted once.
function search(figure, text) {
  const spans = [];
  for (const frame of figure.querySelectorAll(".frame")) {
    const found = text !== "" && nameOf(frame).toLowerCase().includes(text.toLowerCase());
    frame.classList.toggle("found", found);
    if (found) spans.push(spanOf(frame));
  }
  let [share, end] = [0, 0];
  for (const [from, to] of spans.sort((a, b) => a[0] - b[0])) {
    share += Math.max(0, to - Math.max(from, end));
    end = Math.max(end, to);
  }
  const result = spans.length ? `${(100 * share).toFixed(1)}% of the time` : "No match";
  figure.querySelector("output").textContent = text ? result : "";
}

for (const figure of document.querySelectorAll("figure:has(.frame)")) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const field = make("input", { type: "search", placeholder: "Find a function" });
  const reset = make("button", { textContent: "Zoom out", disabled: true });
  const controls = make("div", { className: "controls" });
  field.setAttribute("aria-label", field.placeholder);
  controls.append(field, reset, make("output"));
  figure.firstElementChild.after(controls);
  figure.lastElementChild.append(" Click a function to zoom in.");
  field.addEventListener("input", () => search(figure, field.value));
  reset.addEventListener("click", () => zoom(figure, [0, 1]));
  figure.addEventListener("click", (event) => {
    const frame = event.target.closest(".frame");
    if (frame) zoom(figure, spanOf(frame));
  });
}
