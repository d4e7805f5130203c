"use strict";
// How one finding is shown. Text enters the page only as text nodes, and the
// page's policy forbids every way of parsing a string as HTML.

// visible spells out control characters and invisible marks, as the console does.
function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{C}\n\t]/gu, (mark) => {
    const code = mark.codePointAt(0).toString(16);
    return code.length <= 2 ? "\\x" + code.padStart(2, "0") : "\\u" + code.padStart(4, "0");
  });
}

// h makes an element from "tag.class.class" and children, of which empty ones are left out.
function h(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

function button(kind, label, press) {
  return Object.assign(h(kind, label), { type: "button", onclick: press });
}

// folded makes a details element whose content is built when it is first opened.
function folded(kind, summary, build, open) {
  const details = h(kind, summary);
  let built = false;
  const fill = async () => {
    if (built) return;
    built = true;
    details.append(await build());
  };
  details.addEventListener("toggle", fill);
  if (open) {
    details.open = true;
    fill();
  }
  return details;
}

// indented lays out JSON token by token, since parsing would round large numbers
// and drop duplicate keys, either of which may be the very finding.
function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return [text];
  }
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g);
  let depth = 0;
  const line = () => "\n" + "  ".repeat(Math.min(depth, 20));
  return tokens.map((token, i) => {
    if (token === "{" || token === "[") return depth++, token + line();
    if (token === "}" || token === "]") return depth--, line() + token;
    if (token === ",") return token + line();
    if (token === ":") return ": ";
    return tokens[i + 1] === ":" ? h("span.key", token) : token;
  });
}

// common returns, for each of two lists, the places of their longest common subsequence.
function common(a, b) {
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const kept = [new Set(), new Set()];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) {
      kept[0].add(i++);
      kept[1].add(j++);
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return kept;
}

// diffView sets want over got. If they have words in common, it marks the others.
function diffView({ want, got }) {
  const mostWords = 2000;
  const sides = [want, got].map((text) => text.match(/[\p{L}\p{N}_]+\s*|[^]\s*/gu) ?? []);
  const bare = sides.map((words) => words.map((word) => word.trim()));
  const kept = sides.some((words) => words.length > mostWords) ? [new Set(), new Set()] : common(...bare);
  const alike = kept[0].size > 0 && 3 * kept[0].size >= Math.min(...sides.map((words) => words.length));
  const marked = (side) => {
    const runs = [];
    sides[side].forEach((word, i) => {
      const differs = alike && !kept[side].has(i);
      if (runs.at(-1)?.differs === differs) runs.at(-1).text += word;
      else runs.push({ differs, text: word });
    });
    return runs.flatMap(({ differs, text }) => (differs ? [h("mark", text.trimEnd()), text.slice(text.trimEnd().length)] : text));
  };
  return h("div.well.diff",
    h("div.pass", h("span.label", "want"), h("pre", marked(0))),
    h("div.fail", h("span.label", "got"), h("pre", marked(1))));
}

function messageView(title, message) {
  return h("div", h("h3", title), h("pre", message.line),
    message.headers && h("pre.muted", message.headers.join("\n")),
    message.body && h("pre", indented(message.body)),
    message.stderr && [h("h3", "stderr"), h("pre", indented(message.stderr))]);
}

function exchangeView(exchange, blamed) {
  const summary = h("summary", exchange.step && h("span.tag", "step " + exchange.step),
    exchange.identity && h("span.tag", "as " + exchange.identity),
    h("code", exchange.note ? exchange.note + ": " : "", exchange.request.line), h("code", exchange.answer.line));
  const sides = () => h("div.sides", messageView("Request", exchange.request), messageView("Answer", exchange.answer));
  return folded(blamed ? "details.well.exchange.blamed" : "details.well.exchange", summary, sides, blamed);
}

// exchangesView lists a case's exchanges, with those open that the findings are about.
function exchangesView(exchanges, findings) {
  const blamed = (i) => findings.some((finding) => finding.exchange === i + 1);
  if (exchanges?.length) {
    return h("div", h("h3", "Requests and answers"), exchanges.map((exchange, i) => exchangeView(exchange, blamed(i))));
  }
  const request = findings.find((finding) => finding.request)?.request;
  return request && h("div", h("h3", "Request"), h("div.well", h("pre", request)));
}

function commandView(command) {
  const text = h("pre", command);
  const copy = button("button", "Copy", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected"; // a page served over plain HTTP has no clipboard
    }
  });
  return h("div.well.command", text, copy);
}

function commandsView(commands) {
  const given = [...new Set(commands.filter(Boolean))];
  return given.length && h("div", h("h3", "See it again"), given.map(commandView));
}

// prose shows the `quoted` parts of a rule's own text as code.
function prose(text) {
  return text.split("`").map((part, i) => (i % 2 ? h("code", part) : part));
}

// findingView shows the promise, and how the answer differs from it.
function findingView(finding, rule, heading) {
  return h("div.finding",
    h("div", heading ?? h("h3", "The promise"),
      rule?.demands && h("p", prose(rule.demands), " ", h("span.muted", "(" + rule.source + ")")),
      finding.where && h("div.well.promise", h("code.where", finding.where), h("code", finding.promise?.replace(/ +/g, " ")))),
    diffView(finding));
}

