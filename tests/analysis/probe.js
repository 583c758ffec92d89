// Appended to a page: leaves what a reader would see, and any fault of layout, as its only text.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const faults = [];
for (const chart of all("svg")) {
  const frame = chart.getBoundingClientRect();
  const title = chart.getAttribute("aria-label");
  const labels = all("text", chart).map((text) => [text.textContent, text.getBoundingClientRect()]);
  const marks = all("rect, circle, .line path[d^=M]", chart);
  if (marks.length === 0) faults.push(`${title}: nothing is drawn`);
  const shapes = marks.map((mark) => [mark.tagName, mark.getBoundingClientRect()]);
  for (const [name, box] of [...labels, ...shapes]) {
    const sideways = Math.max(frame.left - box.left, box.right - frame.right);
    const upright = Math.max(frame.top - box.top, box.bottom - frame.bottom);
    if (Math.max(sideways, upright) > 1) faults.push(`${title}: ${name} is cut off`);
  }
  labels.forEach(([name, a], index) => {
    for (const [other, b] of labels.slice(index + 1)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 2 && down > 2) faults.push(`${title}: ${name} covers ${other}`);
    }
  });
}
if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
const seen = {
  faults,
  headings: texts("h2"),
  findings: texts("#findings dd p"),
  charts: texts("figcaption b"),
  cells: texts("td"),
  bars: all(".bar").map((bar) => [bar.textContent, bar.getBoundingClientRect().width]),
  links: all(".link").map((link) => [link.textContent, link.getAttribute("fill")]),
  elements: [...new Set(all("body *").map((element) => element.tagName.toLowerCase()))],
  scripts: all("script").length,
  fetched: performance.getEntriesByType("resource").length,
};
document.documentElement.textContent = encodeURIComponent(JSON.stringify(seen));
