// Asking the server. Whatever goes wrong becomes a `Failure`, with the API's code or "unreachable".
import { encoded } from "./address.js";

export class Failure extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export const keepToken = (token) => localStorage.setItem("token", token);

async function request(path, parameters, signal, read) {
  const token = localStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  try {
    const response = await fetch(`api/graphs${path}?${encoded(parameters)}`, { headers, signal });
    if (!response.ok) throw new Failure(await response.json());
    return await read(response);
  } catch (error) {
    if (error instanceof Failure || signal?.aborted) throw error;
    throw new Failure({ code: "unreachable", message: "Check that `fcagraph serve` is still running." });
  }
}

const pathOf = (graph, part) => `/${encodeURIComponent(graph)}${part && `/${part}`}`;

export const listGraphs = (signal) => request("", {}, signal, (response) => response.json());
export const ask = (graph, part, parameters = {}, signal) =>
  request(pathOf(graph, part), parameters, signal, (response) => response.json());
export const download = (graph, part, parameters) =>
  request(pathOf(graph, part), parameters, undefined, (response) => response.blob());

/** For one part of the page that asks again and again: each call gives a signal, and drops the request before. */
export function latest() {
  let current;
  return () => {
    current?.abort();
    current = new AbortController();
    return current.signal;
  };
}
