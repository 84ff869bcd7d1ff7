// The page reads without this. It adds values under the pointer, legend toggles, sorting,
// and zooming and searching in a flame graph.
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

// A figure holds a drawing for each size of screen, and they all change together.
function toggleSeries(key) {
  const figure = key.closest("figure");
  const on = key.getAttribute("aria-pressed") === "false";
  for (const twin of figure.querySelectorAll(`[data-key="${key.dataset.key}"]`)) {
    twin.setAttribute("aria-pressed", on);
  }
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
