// A run's page, fed by the server.
import {every} from "../lib/dom.js";
import {RunPageView} from "../run/run_page.js";
import {runHref} from "../shell/addresses.js";
import {apiAddress, read, request} from "../shell/api.js";
import {onLive} from "../shell/live.js";

const BLOCK_LINES = 500;
const REFRESH_MILLISECONDS = 5000; // a busy server tells of a run's progress only now and then

/** @param {Visit} visit @param {string} path of the run @returns {LogSource} */
const serverLog = (visit, path) => ({
    blockSize: BLOCK_LINES,
    block: async index =>
        (await read(visit, `${path}/lines`, {from: index * BLOCK_LINES + 1, count: BLOCK_LINES})).lines,
    async search(q, from) {
        /** @type {{matches: {line: number}[], next: number | null}} */
        const {matches, next} = await read(visit, `${path}/search`, {q, from, limit: 1000});
        return {lines: matches.map(({line}) => line), next};
    },
});

/** @type {View} */
export async function runView(visit, show) {
    const {signal} = visit,
        project = visit.project.name,
        path = `runs/${encodeURIComponent(visit.parts[0] ?? "")}`;
    /** @type {RunPage} */
    const page = await read(visit, path);
    signal.throwIfAborted();
    const {id} = page.run;
    /** @type {RunHost["mark"]} */
    const mark = async (line, value) =>
        (await request(value ? "PUT" : "DELETE", `${path}/marks/${line}`, {project}, value ? {mark: value} : undefined))
            .marks;
    const view = new RunPageView(page, {
        signal,
        log: serverLog(visit, path),
        lineHref: line => runHref(visit, id, line),
        runHref: other => runHref(visit, other),
        download: apiAddress(`${path}/log`, {project}),
        mark: visit.project.can_write ? mark : undefined,
    });
    show(view.element);
    view.open(Number(/^L(\d+)$/.exec(visit.parts[1] ?? "")?.[1] ?? 0));

    let latest = 0;
    async function refresh() {
        const turn = ++latest,
            fresh = await read(visit, path).catch(() => null); // the live sign shows an outage
        if (fresh && turn === latest && !signal.aborted) view.show(fresh);
    }
    for (const name of /** @type {const} */ (["started", "alert", "ended"]))
        onLive(name, signal, event => event.run === id && refresh());
    onLive("progress", signal, ({runs}) => runs.forEach(progress => progress.run === id && view.advance(progress)));
    onLive("connected", signal, () => view.page.run.outcome === "unknown" && refresh());
    every(REFRESH_MILLISECONDS, signal, () => view.page.run.running && !document.hidden && refresh());
}
