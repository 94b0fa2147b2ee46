// Defect reports that are like a failure or another report.
import {h, outsideLink} from "./dom.js";
import {percent} from "./format.js";
import {badge} from "./parts.js";

/** @param {DefectMatch[]} matches */
export const matchList = matches =>
    h(
        "ul",
        "plain",
        matches.map(match =>
            h(
                "li",
                "",
                outsideLink(match.url, [h("b", "", match.id), " ", match.title]),
                " ",
                h("span", "muted", `${percent(match.likeness)} alike, ${match.resolution}`),
                " ",
                match.possible_regression && badge("warn", "Possible regression"),
            ),
        ),
    );
