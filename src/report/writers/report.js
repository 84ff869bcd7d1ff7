// The page reads without this. It adds values under the pointer, legend toggles and sorting.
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
