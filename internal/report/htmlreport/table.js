// Adds a filter and sorting to the table of URLs, and a view of each page. The address holds both, so that Back returns to them.
const table = document.querySelector(".urls"), filter = document.querySelector(".filter"), input = filter.querySelector("input");
const body = table.tBodies[0], rows = [...body.rows], headings = [...table.tHead.rows[0].cells], panel = document.querySelector(".view");
const origin = table.dataset.origin, textOf = (row, column) => row.cells[column].firstChild?.textContent ?? "";
const urlOf = row => textOf(row, 0).replace(/^\/ \(home\)$/, "/");
const once = make => { let value; return () => value ??= make(); };
const rowsByURL = once(() => new Map(rows.map(row => [urlOf(row), row])));
const texts = once(() => rows.map(row => [...row.cells].slice(0, 3).flatMap(cell => [...cell.childNodes].map(part => part.textContent)).join(" ").toLowerCase()));
const views = once(() => new Map(document.querySelector("#views").content.textContent.split("\n").filter(Boolean).map(JSON.parse).map(view => [view.url, view])));

// A pasted URL is found with or without scheme, "www." and fragment, although the table shows it decoded and without the origin.
function asShown(word) {
  const bare = text => text.replace(/^(https?:\/\/)?(www\.)?/i, ""), host = bare(origin);
  word = word.replace(/(.)#(?![\/!]).*/, "$1");
  if ((bare(word) + "/").toLowerCase().startsWith(host + "/")) word = bare(word).slice(host.length) || "/";
  return word.replace(/(%[89a-f][0-9a-f])+/gi, escaped => {
    try { return decodeURIComponent(escaped); } catch { return escaped; }
  });
}

function find(query) {
  const tests = query.trim().split(/\s+/).map(asShown).map(word =>
    rows.some(row => textOf(row, 1) == word) ? row => textOf(row, 1) == word :
    word == "/" ? row => urlOf(row) == "/" : (_, i) => texts()[i].includes(word.toLowerCase()));
  let shown = 0;
  rows.forEach((row, i) => shown += !(row.hidden = !tests.every(test => test(row, i))));
  filter.querySelector("output").value = shown < rows.length ? `${shown} of ${rows.length} URLs match` : "";
  if (query) table.closest("details").open = true;
}

function element(name, content, attributes) {
  const made = Object.assign(document.createElement(name), attributes);
  made.append(...[content].flat());
  return made;
}

const addressOf = url => "#" + new URLSearchParams({find: input.value, page: url});

function linkTo(url) {
  const row = rowsByURL().get(url), whole = url.startsWith("/") ? origin + url : url;
  if (row) return [element("a", url, {href: addressOf(url), className: "url"}), textOf(row, 1) == "200" ? "" : ` (${textOf(row, 1)})`];
  return [/^https?:\/\//.test(whole) ? element("a", url, {href: whole, className: "url"}) : url];
}

function list(title, entries, total) {
  const cut = entries.length < total ? `, the first ${entries.length} of ${total}` : ` (${entries.length})`;
  return element("div", [element("h4", title + cut), element("ul", entries.map(entry => element("li", entry)))]);
}

function show(url) {
  const row = rowsByURL().get(url), view = views().get(url);
  panel.hidden = !row;
  if (!row) return;
  const facts = [["Title", row.cells[0].querySelector("small")?.textContent ?? "–"],
    ...headings.slice(1).map((heading, i) => [heading.textContent, [...row.cells[i + 1].childNodes].map(part => part.textContent).join(" ")]), ...view?.facts ?? []];
  const finding = ([check, detail, target]) => [element("a", document.querySelector(`.index [href="#${check}"] b`).textContent, {href: "#" + check}), `: ${detail} `, ...target ? linkTo(target) : []];
  panel.replaceChildren(
    element("h3", element("a", url, {href: url.startsWith("/") ? origin + url : url, className: "url"})),
    element("dl", facts.flatMap(([name, value]) => [element("dt", name), element("dd", value)])),
    ...view ? [list("Findings", (view.findings ?? []).map(finding), view.found),
      element("div", [list("Links in", (view.in ?? []).map(linkTo), +textOf(row, 4)), list("Links out", (view.out ?? []).map(linkTo), view.links)], {className: "columns"})]
    : [element("p", "To keep this file small, it has findings and links only for the pages nearest to the start.", {className: "cut"})]);
  panel.scrollIntoView();
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  if (state.has("find")) find(input.value = state.get("find"));
  if (state.has("find") || !location.hash) show(state.get("page"));
}

filter.hidden = false;
addEventListener("hashchange", restore);
input.oninput = () => {
  history.replaceState(null, "", "#" + new URLSearchParams({find: input.value}));
  restore();
};
input.onkeydown = event => {
  if (event.key != "Enter") return;
  const row = rowsByURL().get(asShown(input.value.trim())) ?? rows.find(row => !row.hidden);
  if (row) location.hash = addressOf(urlOf(row));
};
body.onclick = event => {
  if (event.ctrlKey || event.metaKey || !getSelection().isCollapsed) return;
  event.preventDefault();
  location.hash = addressOf(urlOf(event.target.closest("tr")));
};

headings.forEach((heading, column) => {
  const button = element("button", [...heading.childNodes]);
  heading.append(button);
  button.onclick = () => {
    const sign = heading.ariaSort == "ascending" ? -1 : 1, {compare} = new Intl.Collator("en", {numeric: true});
    headings.forEach(other => other.ariaSort = null);
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = rows.map(row => [textOf(row, column), row]);
    body.replaceChildren();
    for (const [, row] of keyed.sort((a, b) => sign * compare(a[0], b[0]))) body.append(row);
  };
});
restore();
