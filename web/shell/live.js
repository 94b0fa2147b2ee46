// The stream of a project's live events, and the sign that shows whether it is open.
import {h} from "../lib/dom.js";
import {apiAddress, request} from "./api.js";

const FIRST_RETRY_MILLISECONDS = 500;
const LAST_RETRY_MILLISECONDS = 15_000;

const hub = new EventTarget();
export const liveSign = h("span", {class: "live-sign", role: "status"});
/** @type {EventSource | null} */
let stream = null;
/** @type {string | null} */
let followed = null;
let retryTimer = 0;

/** @template {keyof LiveEvents} Name
 * @param {Name} name @param {AbortSignal | null} until @param {(event: LiveEvents[Name]) => void} handle */
export function onLive(name, until, handle) {
    hub.addEventListener(name, event => handle(/** @type {CustomEvent} */ (event).detail), {
        signal: until ?? undefined,
    });
}

/** @param {string} text */
function showState(text) {
    if (liveSign.textContent !== text) liveSign.textContent = text;
    liveSign.dataset.state = text;
}

/** A hidden tab holds no stream, because a browser opens only six connections to a server. */
function connect(pause = FIRST_RETRY_MILLISECONDS) {
    clearTimeout(retryTimer);
    stream?.close();
    if (followed == null || document.hidden) return showState("");
    stream = new EventSource(apiAddress("events", {project: followed}));
    for (const name of ["started", "progress", "alert", "ended"])
        stream.addEventListener(name, event =>
            hub.dispatchEvent(new CustomEvent(name, {detail: JSON.parse(event.data)})),
        );
    stream.onopen = () => {
        pause = FIRST_RETRY_MILLISECONDS;
        showState("Live");
        hub.dispatchEvent(new CustomEvent("connected"));
    };
    stream.onerror = () => {
        // A refused stream gives no status, so another request finds out whether the token has lapsed.
        if (stream?.readyState === EventSource.CLOSED) request("GET", "projects").catch(() => {});
        stream?.close();
        showState("Reconnecting");
        retryTimer = setTimeout(
            () => connect(Math.min(2 * pause, LAST_RETRY_MILLISECONDS)),
            pause * (1 + Math.random()),
        );
    };
}

/** @param {string | null} project */
export function followProject(project) {
    if (project === followed) return;
    followed = project;
    connect();
}

document.addEventListener("visibilitychange", () => connect());
