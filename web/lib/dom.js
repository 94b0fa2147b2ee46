// Builds elements. A string is always text here, so nothing that users wrote can become markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/** Replaces an element's children. @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
    const nodes = document.createDocumentFragment();
    /** @param {Child} child */
    const add = child => {
        if (Array.isArray(child)) child.forEach(add);
        else if (child instanceof Node) nodes.append(child);
        else if (child || child === 0) nodes.append(String(child));
    };
    add(children);
    parent.replaceChildren(nodes);
}

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function furnish(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
        else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
    }
    fill(element, children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes | string} attributes or just the classes @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
    const named = typeof attributes === "string" ? {class: attributes || null} : attributes;
    return furnish(document.createElement(tag), named, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
    return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A link to a stored address if that is http or https, else plain text.
 * @param {string | null} url @param {Child} text */
export function outsideLink(url, text) {
    return url && /^https?:\/\//i.test(url)
        ? h("a", {href: url, rel: "noreferrer", target: "_blank"}, text)
        : h("span", "", text);
}

/** Makes a function that runs `work` before the next paint, once however often it is called.
 * @param {() => void} work */
export function oncePerFrame(work) {
    let due = false;
    return () => {
        if (due) return;
        due = true;
        requestAnimationFrame(() => {
            due = false;
            work();
        });
    };
}

/** @param {Element} element @param {AbortSignal} signal @param {() => void} work */
export function onResize(element, signal, work) {
    const observer = new ResizeObserver(work);
    observer.observe(element);
    signal.addEventListener("abort", () => observer.disconnect());
}

/** @param {number} milliseconds @param {AbortSignal} signal @param {() => void} work */
export function every(milliseconds, signal, work) {
    const timer = setInterval(work, milliseconds);
    signal.addEventListener("abort", () => clearInterval(timer));
}
