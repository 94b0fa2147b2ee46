import {h} from "../lib/dom.js";
import {errorText} from "../lib/format.js";
import {request} from "./api.js";

/** The form that trades a token for a session cookie. @param {() => void} signedIn */
export function signInForm(signedIn) {
    const token = h("input", {id: "token", type: "password", required: true, autocomplete: "current-password"});
    const fault = h("p", {class: "fault", role: "alert"});
    /** @param {SubmitEvent} event */
    const onsubmit = event => {
        event.preventDefault();
        request("POST", "session", {}, {token: token.value.trim()}).then(
            signedIn,
            error => (fault.textContent = errorText(error)),
        );
    };
    return h(
        "form",
        {class: "card padded sign-in", onsubmit},
        h("h1", "", "Sign in"),
        h("label", "", "Token", token),
        fault,
        h("button", "primary", "Sign in"),
        h("p", "muted", "Whoever runs this server makes tokens with ", h("code", "", "portent token"), "."),
    );
}
