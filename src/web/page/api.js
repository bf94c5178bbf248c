// Requests to the server that served this page.

import { currentRoute } from "./route.js";
import { token } from "./token.js";

const STOPPED = "okaeri ui is not answering. Start it again, and open the address that it prints.";
const NO_TOKEN = "This tab has no valid token. Open the address that okaeri ui printed.";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @template T
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @param {Record<string, string>} [query]
 * @returns {Promise<T>}
 */
export function get(path, signal, query) {
  return request(path, { signal }, query);
}

/**
 * @param {string} id
 * @param {"edit" | "decline" | "restore" | "forget" | "dismiss" | "keep" | "settle" | "decide"} verb
 * @param {object} [body]
 * @returns {Promise<import("./types.js").MemoryRecord>}
 */
export function post(id, verb, body = {}) {
  return request(`${recordPath(id)}/${verb}`, { method: "POST", body: JSON.stringify(body) });
}

/** @param {string} id */
export function recordPath(id) {
  return `records/${encodeURIComponent(id)}`;
}

/** @param {unknown} error */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^(?!okaeri)[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @param {Record<string, string>} [query] Empty values are left out.
 */
async function request(path, options, query) {
  const pairs = Object.entries({ project: currentRoute().project, ...query }).filter(([, value]) => value);
  const headers = {
    Authorization: `Bearer ${token()}`,
    ...(options.body ? { "Content-Type": "application/json" } : {}),
  };
  const address = `/api/${path}?${new URLSearchParams(pairs)}`;
  const response = await fetch(address, { ...options, headers }).catch(() => null);
  const body = await response?.json().catch(() => null);
  options.signal?.throwIfAborted();
  if (!response) throw new ApiError(STOPPED, 0);
  if (response.status === 401) throw new ApiError(NO_TOKEN, 401);
  if (!response.ok || !body) {
    throw new ApiError(body?.error ?? `The server answered with status ${response.status}.`, response.status);
  }
  return body;
}
