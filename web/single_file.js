// The page that `explain --html` writes. Its run is JSON in #page. Its log is in the scripts of class "block", each a
// JSON array of lines, compressed by zlib, in base64.
import {fill, h} from "./lib/dom.js";
import {brand, startToolbar} from "./lib/toolbar.js";
import {foldCase} from "./run/log_view.js";
import {RunPageView} from "./run/run_page.js";

/** @param {Element[]} blocks @param {number} blockSize @returns {LogSource} */
function packedLog(blocks, blockSize) {
    /** @type {LogSource["block"]} */
    const block = index => {
        const packed = atob(blocks[index]?.textContent ?? ""),
            bytes = new Uint8Array(packed.length);
        for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
        return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
    };
    return {
        blockSize,
        block,
        async search(text, from) {
            const index = Math.floor((from - 1) / blockSize),
                sought = foldCase(text);
            const texts = index < blocks.length ? await block(index) : [];
            const lines = texts.flatMap((line, at) =>
                line && foldCase(line).includes(sought) ? index * blockSize + at + 1 : [],
            );
            return {lines, next: index + 1 < blocks.length ? from + blockSize : null};
        },
    };
}

const stored = document.getElementById("page");
const fileView = new RunPageView(JSON.parse(stored?.textContent ?? ""), {
    log: packedLog([...document.querySelectorAll("script.block")], Number(stored?.dataset.blockSize)),
    signal: new AbortController().signal,
    lineHref: line => `#L${line}`,
});
const linkedLine = () => Number(/^#L(\d+)$/.exec(location.hash)?.[1] ?? 0);
fill(document.body, h("div", "top", brand(), h("div", "tools", startToolbar())), h("main", "wide", fileView.element));
fileView.open(linkedLine());
addEventListener("hashchange", () => fileView.open(linkedLine()));
