// Lists the labels that overlap, leave their drawing or are too small, as the browser sets them.
const faults = [];
let labels = 0;
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  if (!frame.width) continue;
  const size = (svg.getAttribute("font-size") * frame.width) / svg.viewBox.baseVal.width;
  if (size < 10) faults.push(`text of ${size}px in ${svg.ariaLabel}`);
  const texts = [...svg.querySelectorAll("text")].map((t) => [t.textContent, t.getBoundingClientRect()]);
  labels += texts.length;
  texts.forEach(([text, a], i) => {
    const beyond = Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
    if (beyond > 1.5) faults.push(`"${text}" leaves ${svg.ariaLabel}`);
    for (const [other, b] of texts.slice(i + 1)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 0 && down > 0.5) faults.push(`"${text}" overlaps "${other}"`);
    }
  });
}
const page = document.documentElement;
if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
return { faults, labels };
