// The lists of findings and cases, with their search and filters.

const outcomes = { fail: "failed", error: "not judged", known: "known", skip: "skipped", pass: "passed" };
const weights = { FAIL: "failing", WARN: "warning", KNOWN: "known" };
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const duration = (seconds) => (seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);

async function readBlock(id) {
  const block = document.getElementById(id);
  if (block.type === "application/json") return JSON.parse(block.textContent);
  const bytes = Uint8Array.from(atob(block.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A List shows the items that pass the filters, a page at a time.
class List {
  constructor(section, { items, noun, kinds, kindOf, view, size, none }) {
    Object.assign(this, { section, items, noun, kinds, kindOf, view, size, none, kind: "", matching: items });
    const present = new Set(items.map(kindOf));
    this.choices = ["", ...Object.keys(kinds).filter((kind) => present.has(kind))].map((kind) =>
      Object.assign(button("button", "", () => this.choose(kind)), { value: kind }));
    if (present.size > 1) section.querySelector(".choices").append(...this.choices);
  }

  filter(passes) {
    this.matching = this.items.filter(passes);
    this.choose(this.kind);
  }

  choose(kind) {
    this.kind = kind;
    const ofKind = (wanted) => this.matching.filter((item) => !wanted || this.kindOf(item) === wanted);
    for (const choice of this.choices) {
      choice.textContent = `${number(ofKind(choice.value).length)} ${this.kinds[choice.value] ?? "in all"}`;
      choice.ariaPressed = choice.value === kind;
    }
    const shown = ofKind(kind);
    const total = count(this.items.length, this.noun);
    this.section.querySelector("[role=status]").textContent = shown.length === this.items.length ? total : `${number(shown.length)} of ${total}`;
    const list = this.section.querySelector(".list");
    list.replaceChildren();
    if (shown.length === 0) list.append(h("p.empty", this.items.length ? "Nothing matches." : this.none));
    this.page(list, shown, 0);
  }

  page(list, shown, start) {
    const end = start + Math.max(this.size, start);
    const rows = shown.slice(start, end).map((item, i) => this.view(item, start + i === 0));
    list.append(...rows);
    if (end < shown.length) {
      const more = button("button.more", `Show more (${number(shown.length - end)} left)`, () => {
        more.remove();
        Object.assign(this.page(list, shown, end)[0].firstChild, { tabIndex: 0 }).focus();
      });
      list.append(more);
    }
    return rows;
  }

  reveal() {
    const heading = this.section.querySelector("h2");
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  }
}

// A Run is one run's part of the page. A case has the short keys of pageCase in htmldata.go.
class Run {
  constructor(article, place, index) {
    Object.assign(this, { article, place, index, chunks: new Map() });
    for (const cause of index.causes) {
      cause.cases = cause.at.map(([i]) => index.cases[i]).filter(Boolean);
      for (const c of cause.cases) (c.causes ??= []).push(cause);
    }
    this.findings = new List(article.querySelector(".findings"), {
      items: index.causes, noun: "cause", kinds: weights, kindOf: (cause) => cause.weight, size: 25,
      view: (cause, first) => this.causeView(cause, first), none: "No findings.",
    });
    this.cases = new List(article.querySelector(".cases"), {
      items: Object.keys(outcomes).flatMap((outcome) => index.cases.filter((c) => c.o === outcome)),
      noun: "case", kinds: outcomes, kindOf: (c) => c.o, size: 25, view: (c) => this.caseView(c), none: "No cases.",
    });
    this.fields = Object.fromEntries([...article.querySelectorAll(".filters [name]")].map((field) => [field.name, field]));
    this.fields.rule.append(...Object.keys(index.rules).map((rule) => Object.assign(h("option", rule), { value: rule })));
    article.querySelector(".filters").oninput = () => this.filter();
    this.fields.clear.onclick = () => {
      this.narrow({});
      this.fields.search.focus();
    };
    article.onclick = ({ target }) => {
      const asked = target.closest("button")?.dataset ?? {};
      if (!asked.outcome && !asked.search) return;
      this.narrow(asked);
      (asked.outcome ? this.cases : this.findings).reveal();
    };
    this.filter();
  }

  narrow({ search = "", surface = "", outcome = "" }) {
    this.fields.search.value = search;
    this.fields.surface.value = surface;
    this.fields.rule.value = this.findings.kind = "";
    this.cases.kind = outcome;
    this.filter();
  }

  filter() {
    const [search, surface, rule] = ["search", "surface", "rule"].map((name) => this.fields[name].value);
    this.fields.clear.hidden = !(search || surface || rule);
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    // Each cause is searched once, however many cases it has.
    for (const cause of this.index.causes) {
      if (words.length) cause.text ??= [cause.rule, cause.want, cause.got, cause.where, ...cause.words].join("\n").toLowerCase();
      cause.has = words.map((word) => cause.text.includes(word));
    }
    const inCase = (c, word) => (c.text ??= `${c.n}\n${c.r ?? ""}`.toLowerCase()).includes(word);
    this.findings.filter((cause) => {
      const wanting = words.filter((_, i) => !cause.has[i]);
      // A cause that is found by one of its cases opens on that case.
      cause.first = wanting.length && cause.cases.findIndex((c) => wanting.every((word) => inCase(c, word)));
      return cause.first >= 0 && (!rule || cause.rule === rule) && (!surface || (cause.cases[0]?.s ?? surface) === surface);
    });
    this.cases.filter((c) =>
      (!rule || c.causes?.some((cause) => cause.rule === rule)) && (!surface || c.s === surface) &&
      words.every((word, i) => inCase(c, word) || c.causes?.some((cause) => cause.has[i])));
  }

  // detail returns a case as the JSON report has it.
  async detail(c) {
    const chunk = Math.floor((c.d - 1) / this.index.chunk);
    if (!this.chunks.has(chunk)) this.chunks.set(chunk, readBlock(`details-${this.place}-${chunk}`));
    return (await this.chunks.get(chunk))[(c.d - 1) % this.index.chunk];
  }

  causeView(cause, open) {
    const summary = h("summary.row", h("span.pill." + cause.weight.toLowerCase(), cause.weight), h("span.name", cause.rule),
      h("span.gist", `want ${cause.want}, got ${cause.got}`), h("span.tag", cause.cases[0]?.s ?? "run"),
      cause.cases.length && h("span.aside", count(cause.cases.length, "case")));
    return folded("details.card.cause", summary, () => this.causeDetail(cause), open);
  }

  async causeDetail(cause) {
    const mostOptions = 500;
    const rule = this.index.rules[cause.rule];
    const occurrence = h("div.finding");
    const show = async ([i, n]) => {
      const whole = i < 0 ? { findings: this.index.findings, rerun: this.index.command } : await this.detail(this.index.cases[i]);
      const finding = whole.findings[n];
      occurrence.replaceChildren(...[
        findingView(finding, rule), exchangesView(whole.exchanges, [finding]), commandsView([whole.rerun, finding.command]),
      ].filter(Boolean));
    };
    const start = cause.first - (cause.first % mostOptions);
    const picker = h("select.occurrence", cause.cases.slice(start, start + mostOptions).map((c) => h("option", c.n)));
    const onchange = () => show(cause.at[start + Math.max(0, picker.selectedIndex)]);
    Object.assign(picker, { ariaLabel: "Case", selectedIndex: cause.first - start, onchange });
    await onchange();
    return h("div.detail", cause.cases.length > 1 ? picker : cause.cases[0] && h("code", cause.cases[0].n),
      occurrence, rule.remedy && h("div", h("h3", "How to mend it"), h("p", prose(rule.remedy))));
  }

  caseView(c) {
    const gist = c.r ?? [...new Set(c.causes?.map((cause) => cause.rule))].join(", ");
    const cells = [h("span.sign." + c.o), h("span.spoken", outcomes[c.o]), h("span.name", c.n),
      h("span.gist", gist), h("span.tag", c.s), h("span.aside", duration(c.t))];
    if (!c.d && !c.r) return h("div.case", h("div.row", cells));
    return folded("details.case", h("summary.row", cells), async () => {
      const { findings = [], exchanges, rerun, flaky } = c.d ? await this.detail(c) : {};
      const heading = (finding) => h("h3", `${finding.rule} · ${finding.known ? "known" : finding.level}`);
      return h("div.detail", c.r && h("p.reason", c.r),
        flaky && h("p.reason", `Flaky: ${flaky.failed} of ${flaky.runs} runs did not pass.`),
        findings.map((finding) => findingView(finding, this.index.rules[finding.rule], heading(finding))),
        exchangesView(exchanges, findings), commandsView([rerun, ...findings.map((finding) => finding.command)]));
    });
  }
}

async function start() {
  const articles = [...document.querySelectorAll(".run")];
  const tabs = [...document.querySelectorAll(".tabs button")];
  const runs = [];
  let current;
  const select = async (place) => {
    articles.forEach((article, i) => (article.hidden = i !== place));
    tabs.forEach((tab, i) => (tab.ariaPressed = i === place));
    current = await (runs[place] ??= readBlock(`index-${place}`).then((index) => new Run(articles[place], place, index)));
  };
  await select(0);
  tabs.forEach((tab, i) => (tab.onclick = () => select(i)));
  for (const jump of document.querySelectorAll("[data-jump]")) jump.onclick = () => current[jump.dataset.jump].reveal();

  const theme = document.getElementById("theme");
  const setTheme = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    Object.assign(theme, { textContent: dark ? "Light" : "Dark", onclick: () => setTheme(!dark) });
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => setTheme(system.matches);
  system.onchange();

  document.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const step = { j: 1, k: -1 }[event.key];
    if (event.key === "/") {
      event.preventDefault();
      current.fields.search.select();
      current.fields.search.focus();
    } else if (step) {
      const rows = [...current.article.querySelectorAll("summary.row")];
      const at = rows.findIndex((row) => row.parentElement.contains(document.activeElement));
      rows[Math.max(0, at + step)]?.focus();
    }
  };
  for (const scroller of document.querySelectorAll(".trend .scroll")) scroller.scrollLeft = scroller.scrollWidth;
}

document.documentElement.classList.add("js");
document.addEventListener("DOMContentLoaded", () =>
  start().catch((error) => {
    document.documentElement.classList.remove("js"); // which brings back the summary as text
    throw error;
  }));
