// Adds a filter and sorting to the table of URLs.
const table = document.querySelector(".urls"), filter = document.querySelector(".filter");
const body = table.tBodies[0], rows = [...body.rows], headings = [...table.tHead.rows[0].cells];
let texts;

filter.hidden = false;
filter.querySelector("input").oninput = event => {
  texts ??= rows.map(row => [...row.cells].flatMap(cell => [...cell.childNodes].map(part => part.textContent)).join(" ").toLowerCase());
  const words = event.target.value.trim().split(/\s+/).map(asShown);
  let shown = 0;
  rows.forEach((row, i) => shown += !(row.hidden = !words.every(word => texts[i].includes(word))));
  filter.querySelector("output").value = shown < rows.length ? `${shown} of ${rows.length} URLs match` : "";
};

// A pasted URL is found although the table shows it decoded and without the origin.
function asShown(word) {
  if (word.startsWith(table.dataset.origin + "/")) word = word.slice(table.dataset.origin.length);
  return word.replace(/(%[89a-f][0-9a-f])+/gi, escaped => {
    try { return decodeURIComponent(escaped); } catch { return escaped; }
  }).toLowerCase();
}

headings.forEach((heading, column) => {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.onclick = () => {
    const sign = heading.ariaSort == "ascending" ? -1 : 1, {compare} = new Intl.Collator("en", {numeric: true});
    headings.forEach(other => other.ariaSort = null);
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = rows.map(row => [row.cells[column].firstChild?.textContent ?? "", row]);
    body.replaceChildren();
    for (const [, row] of keyed.sort((a, b) => sign * compare(a[0], b[0]))) body.append(row);
  };
});
