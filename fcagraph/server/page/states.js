// What the page says when it has nothing to show, is waiting, or has failed.
import { viewLink } from "./address.js";
import { keepToken } from "./api.js";
import { fill, h } from "./dom.js";
import { visible } from "./words.js";

const NOTICE_TIME = 8000;
const TITLES = {
  unreachable: "The server does not answer",
  not_found: "That is not here",
  limit: "That is too much for the explorer",
  busy: "The server is busy",
  option: "That cannot be shown",
  store: "The store cannot be read",
};

/** Text in which `this` is a command. */
const withCode = (text) =>
  visible(text)
    .split(/`(fcagraph[^`]*)`/)
    .map((part, i) => (i % 2 ? h("code", {}, part) : part));

export const empty = (title, text, ...actions) =>
  h(
    "div.state",
    {},
    h("h2", {}, title),
    h("p.quiet", {}, withCode(text)),
    actions.length > 0 && h("div.actions", {}, actions),
  );

/** A view that has nothing for this table, under its heading, with the way to the one that has. */
export function emptyView(heading, title, text) {
  const onward = h("a.button.primary", { href: viewLink(null) }, "Explore");
  return h("div.view", {}, heading, h("div.card", {}, empty(title, text, onward)));
}

export function notForThisKind(heading, what) {
  const why = "the groups of this table are more than a count: they have degrees, or a second side";
  const text = `${what} count objects, and ${why}. Explore shows both.`;
  return emptyView(heading, `${what} do not apply to this table`, text);
}

export const waiting = (title, text) =>
  h("div.state", { role: "status" }, h("span.spinner"), h("h2", {}, title), h("p.quiet", {}, text));

export function failed(error, retry, ...actions) {
  if (error.code === "needs_token") return tokenForm(retry);
  const state = empty(
    TITLES[error.code] ?? "Something went wrong",
    error.message,
    actions,
    h("button", { onclick: retry }, "Try again"),
  );
  state.setAttribute("role", "alert");
  return state;
}

function tokenForm(retry) {
  const field = h("input", {
    type: "password",
    "aria-label": "Token",
    "data-key": "token",
    required: true,
    pattern: "[!-~]+",
    autocomplete: "current-password",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(field.value);
    retry();
  };
  const text = localStorage.getItem("token")
    ? "That token was not accepted. Ask whoever started the server."
    : "Ask whoever started the server for it.";
  return empty(
    "This server needs a token",
    text,
    h("form.actions", { onsubmit }, field, h("button.primary", {}, "Open")),
  );
}

let noticeEnd;

/** A line at the foot of the page, for some seconds. */
export function notice(text) {
  clearTimeout(noticeEnd);
  if (text) noticeEnd = setTimeout(notice, NOTICE_TIME, null);
  const close = h("button.link", { onclick: () => notice(null) }, "Close");
  fill(document.getElementById("notice"), text && [h("span", {}, withCode(text)), close]);
}

export const speak = (text) => fill(document.getElementById("spoken"), text);

/** An element that shows a wait, and then what `load` gives. So a view's controls stay in reach while it works. */
export function later(load, signal, text) {
  const element = h("div.later");
  async function attempt() {
    fill(element, waiting("Working it out", text));
    try {
      fill(element, await load());
    } catch (error) {
      if (!signal.aborted) fill(element, failed(error, attempt));
    }
  }
  attempt();
  return element;
}
