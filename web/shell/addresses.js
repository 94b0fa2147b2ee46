// The dashboard's own addresses: #/VIEW/PROJECT/PART…?QUERY, each part percent-encoded.
import {queryText} from "./api.js";

/** @param {string[]} parts @param {import("./api.js").Query} query */
export const href = (parts, query = {}) => `#/${parts.map(encodeURIComponent).join("/")}${queryText(query)}`;

/** @param {Visit} visit @param {string} id @param {number} [line] */
export const runHref = (visit, id, line) => href(["run", visit.project.name, id, ...(line ? [`L${line}`] : [])]);

export function currentAddress() {
    const [path, ...query] = location.hash.slice("#/".length).split("?");
    return {parts: path.split("/").map(decodeURIComponent), query: new URLSearchParams(query.join("?"))};
}

/** Sets one of a view's filters, and keeps the others. @param {string} name @param {string} value */
export function setFilter(name, value) {
    const {parts, query} = currentAddress();
    location.hash = href(parts, {...Object.fromEntries(query), [name]: value});
}
