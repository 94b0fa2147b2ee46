// Requests to the server. Addresses are relative, so that the dashboard works under a proxy's path.

/** @typedef {Record<string, string | number | null | undefined>} Query */

const PATIENCE_MILLISECONDS = 30_000;

/** Tells of a reply that asks for a token, with the event "refused". */
export const authority = new EventTarget();

/** The query part of an address; empty values are left out. @param {Query} query */
export function queryText(query) {
    const given = Object.entries(query)
        .filter(([, value]) => value)
        .map(([name, value]) => [name, String(value)]);
    return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** @param {string} path @param {Query} query */
export const apiAddress = (path, query) => `api/v1/${path}${queryText(query)}`;

/** @param {string} method @param {string} path @param {Query} query @param {object} [body] @returns {Promise<any>} */
export async function request(method, path, query = {}, body) {
    const response = await fetch(apiAddress(path, query), {
        method,
        signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
        ...(body && {body: JSON.stringify(body), headers: {"Content-Type": "application/json"}}),
    }).catch(() => {
        throw new Error("The server does not answer.");
    });
    const reply = await response.json().catch(() => null);
    if (response.ok) return reply;
    if (response.status === 401 && path !== "session") authority.dispatchEvent(new Event("refused"));
    throw new Error(reply?.error ?? `The server answered with status ${response.status}.`);
}

/** @param {Visit} visit @param {string} path @param {Query} query */
export const read = (visit, path, query = {}) => request("GET", path, {project: visit.project.name, ...query});
