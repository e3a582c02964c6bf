// Runs in each page before the page's own scripts. It watches what only the
// page can see (timers, the DOM, navigation); wait.go decides when to stop.
(() => {
  "use strict";
  const QUIET = 40; // ms without activity that count as quiet
  const REPORT = 250; // ms after which look() answers in any case
  const LONGEST_TIMER = 1000;
  const SCROLL_STEPS = 100; // in one call of scroll
  const SCROLLERS = 10;

  for (const name of ["alert", "print", "close"]) window[name] = () => {};
  window.confirm = () => false;
  window.prompt = window.open = () => null;
  for (const name of ["back", "forward", "go"]) History.prototype[name] = () => {}; // the history holds the tab's earlier pages
  if (window !== top || !location.protocol.startsWith("http")) return;
  sessionStorage.clear();

  // The originals, safe from the page and from the wrappers below.
  const { setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback, Promise, Map, Set, URL, navigation } = window;
  const replaceState = history.replaceState.bind(history);
  const now = performance.now.bind(performance);
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const frame = () => new Promise((done) => { requestAnimationFrame(() => setTimeout(done)); setTimeout(done, REPORT); });
  const idle = () => new Promise((done) => requestIdleCallback((t) => done(!t.didTimeout), { timeout: REPORT }));
  const wrap = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], { apply: (call, self, args) => around((...a) => call.apply(self, a), ...args) });
  };
  const notice = (owner, name, see) => wrap(owner, name, (call, ...args) => { see(...args); return call(...args); });

  let halted = false;
  let activeUntil = 0;
  const markActive = (ms = 0) => { activeUntil = Math.max(activeUntil, now() + ms); };

  // Timers. One whose code has run before is likely to repeat for ever.
  const timers = new Map(); // id → whether it repeats
  const ranBefore = new Set();
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (set, handler, delay, ...args) => {
      if (halted) return 0;
      const run = typeof handler === "function" ? handler : () => (0, eval)(String(handler));
      const awaited = !(delay > LONGEST_TIMER);
      const code = Function.prototype.toString.call(run);
      const id = set(() => {
        if (name === "setTimeout") timers.delete(id);
        if (halted) return clearTimeout(id);
        if (!code.includes("[native code]")) ranBefore.add(code); // every Promise's resolve looks alike
        markActive();
        run.apply(window, args);
      }, delay);
      if (awaited) timers.set(id, name === "setInterval" || ranBefore.has(code));
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) notice(window, name, (id) => timers.delete(Number(id)));

  // Work that goes on off the main thread, or waits for the next frame.
  let frameDue = false;
  let scrollWatched = false;
  wrap(window, "requestAnimationFrame", (request, run) => {
    frameDue = true;
    return halted ? 0 : request(run);
  });
  notice(window, "requestIdleCallback", () => markActive());
  notice(Worker.prototype, "postMessage", () => markActive(500));
  notice(IDBFactory.prototype, "open", () => markActive(250));
  notice(IntersectionObserver.prototype, "observe", () => { frameDue = scrollWatched = true; });
  notice(EventTarget.prototype, "addEventListener", (type) => { scrollWatched ||= type === "scroll"; });

  // The DOM, open shadow roots included.
  let changed = true;
  const mutations = new MutationObserver(() => { changed = true; markActive(); });
  const observe = (root) => mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  observe(document);
  wrap(Element.prototype, "attachShadow", (attach, options) => {
    const root = attach(options);
    observe(root);
    return root;
  });
  function roots() {
    const all = [document];
    for (const root of all) {
      for (const element of root.querySelectorAll("*")) if (element.shadowRoot) all.push(element.shadowRoot);
    }
    return all;
  }
  const select = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);

  const targets = new Set(); // every href so far: a new one is progress
  let passed; // href → markup, once scrolling has begun: long lists and tabs drop the links that they showed
  function noteLinks() {
    if (!changed) return;
    changed = false;
    for (const link of select("a[href]")) {
      const href = link.getAttribute("href");
      targets.add(href);
      if (passed && !passed.has(href)) passed.set(href, link.outerHTML);
    }
  }

  // Navigation is noted and cancelled: the crawl requests that URL later.
  const bare = (url) => url.split("#")[0];
  const route = (url) => url.match(/^[^#]*(#!?\/.+)/)?.[1] ?? "";
  const address = bare(location.href);
  const ownRoute = route(location.href);
  const pathOf = (url) => new URL(url).pathname + (ownRoute && route(url).split("?")[0]);
  const ownPath = pathOf(location.href);
  let leftFor = "";
  let routedTo = "";
  navigation.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    const to = bare(url) + (sameDocument && !ownRoute ? "" : route(url));
    if (beforeClick) return noteClicked(event);
    if (sameDocument) {
      if (!passed) routedTo = pathOf(url) === ownPath ? "" : to;
      return;
    }
    event.preventDefault();
    if (/^https?:/.test(to) && bare(to) !== address && event.downloadRequest === null && !event.formData && !isRefresh(bare(to))) leftFor = to;
  });
  function isRefresh(url) {
    const content = document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
    const target = content.match(/url\s*=\s*['"]?([^'"]+)/i)?.[1];
    return target !== undefined && URL.canParse(target, address) && bare(new URL(target, address).href) === url;
  }

  // quiet watches for a moment, and tells whether nothing happened in it.
  async function quiet() {
    const start = now();
    await sleep(QUIET);
    if (frameDue) {
      frameDue = false;
      await frame();
    }
    return timers.size === 0 && (await idle()) && timers.size === 0 && !frameDue && activeUntil < start;
  }

  // look answers once the page is quiet, or else with what keeps it going.
  async function look(selector) {
    if (halted) return undefined;
    try {
      if (selector) document.querySelector(selector);
    } catch {
      return { badSelector: true };
    }
    const start = now();
    let calm = false;
    do calm = await quiet();
    while (!calm && now() - start < REPORT);
    noteLinks();
    return {
      calm: calm && document.readyState === "complete",
      parsed: document.readyState !== "loading",
      timer: [...timers.values()].includes(false),
      links: targets.size,
      left: leftFor !== "",
      matched: !selector || select(selector).length > 0,
    };
  }

  // scroll takes the page and its scrolling panes to their ends, and tells whether any moved.
  async function scroll() {
    const overflows = (e) => e.clientHeight > 0 && e.scrollHeight - e.scrollTop - e.clientHeight > 1;
    const panes = select("*").filter((e) => overflows(e) && /auto|scroll/.test(getComputedStyle(e).overflowY));
    if (!passed) [passed, changed] = [new Map(), true];
    let moved = false;
    for (const pane of [document.scrollingElement, ...panes.slice(0, SCROLLERS)]) {
      if (!pane || !overflows(pane)) continue;
      const [from, end] = [pane.scrollTop, pane.scrollHeight - pane.clientHeight];
      const watched = scrollWatched || pane.onscroll || window.onscroll || document.onscroll;
      const step = watched ? Math.max(pane.clientHeight, (end - from) / SCROLL_STEPS) : end;
      for (let top = from; top < end && !halted; ) {
        noteLinks();
        pane.scrollTo({ top: (top += step), behavior: "instant" });
        if (watched) await frame();
      }
      moved ||= pane.scrollTop > from && (Boolean(watched) || timers.size > 0);
    }
    return moved;
  }

  // Clicks. Where one leads to another page, that becomes a link, and this page is taken as it was before.
  const tried = new WeakSet();
  let aimedAt, beforeClick, clickedAway;
  function noteClicked(event) {
    const { url, sameDocument } = event.destination;
    if (sameDocument && pathOf(url) === ownPath && route(url) === ownRoute) return;
    const link = Object.assign(document.createElement("a"), { href: url }).outerHTML;
    if (sameDocument) {
      clickedAway ??= beforeClick + link;
    } else {
      event.preventDefault();
      if (!event.formData) passed.set(url, link);
    }
  }
  function mayClick(element) {
    const control = element.closest("button, input, label");
    const field = control?.control ?? control;
    const submits = field?.form && /^(submit|image|reset)$/.test(field.type);
    const href = element.closest("a[href]")?.href ?? "";
    const isLink = /^https?:/.test(href) && (pathOf(href) !== ownPath || route(href) !== "" && route(href) !== ownRoute);
    const marked = element.closest("[data-confirm], [data-turbo-confirm], [hx-confirm], [data-method], [data-turbo-method], [hx-delete], [aria-disabled=true], :disabled");
    return !tried.has(element) && !submits && !isLink && !marked && element.checkVisibility();
  }

  // aim chooses the next element to click, and describes it. With again, the last one may be chosen once more.
  function aim({ selectors, again }) {
    if (again) tried.delete(aimedAt);
    try {
      aimedAt = clickedAway ? undefined : selectors.flatMap(select).find(mayClick);
    } catch {
      return { badSelector: true };
    }
    if (!aimedAt) return { found: false };
    tried.add(aimedAt);
    const control = aimedAt.closest("a, button") ?? aimedAt;
    const labels = [control.innerText, control.value, ...["aria-label", "title", "name", "id"].map((name) => control.getAttribute(name))];
    return { found: true, labels: labels.filter((text) => typeof text === "string").map((text) => text.slice(0, 200)), href: control.getAttribute("href") && control.href || "" };
  }

  function click() {
    if (!beforeClick) {
      HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
      addEventListener("submit", (event) => { event.preventDefault(); event.stopImmediatePropagation(); }, true);
    }
    noteLinks();
    beforeClick = markup();
    markActive();
    aimedAt.click();
  }

  // markup writes an open shadow root's content as the first children of its host.
  function markup() {
    const [, ...shadowRoots] = roots();
    const lost = new Map(passed);
    if (lost.size > 0) for (const link of select("a[href]")) lost.delete(link.getAttribute("href"));
    const root = document.documentElement;
    if (!root) return "";
    if (bare(location.href) !== address) pinBase();
    const tag = root.cloneNode(false).outerHTML.replace(/<\/[^<]*>$/, "");
    const inner = root.getHTML ? root.getHTML({ shadowRoots }) : root.innerHTML;
    const doctype = document.doctype ? "<!DOCTYPE html>" : "";
    return `${doctype}${tag}${inner}${[...lost.values()].join("")}</${root.localName}>`;
  }

  // pinBase keeps relative links meaning what they do at the address that a router has set.
  function pinBase() {
    if (document.querySelector("base[href]")) return;
    const base = document.createElement("base");
    base.href = document.baseURI;
    (document.head ?? document.documentElement).prepend(base);
  }

  // finish returns the page, and stops it so that it leaves the tab to the next.
  function finish(limit) {
    const html = clickedAway ?? markup();
    const page = {
      parsed: document.readyState !== "loading",
      location: leftFor || routedTo,
      html: html.slice(0, limit + 1).toWellFormed(),
    };
    halted = true;
    if (document.contentType === "text/html") document.open(); // drops its listeners, those for unloading too
    replaceState("", "", `${location.origin}/?done`); // so that another route of this document is loaded anew
    return page;
  }

  Object.defineProperty(window, "__pipecrawl", { value: Object.freeze({ look, scroll, aim, click, finish }) });
})();
