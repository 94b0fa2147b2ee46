#include "logs/cause/kinds.h"

#include "base/pattern.h"

enum {
    MATCHED_BYTES = 320
};

#define SOURCE "(?:[A-Za-z]:)?[\\w./\\\\@+~-]*\\.[A-Za-z]\\w{0,7}"
#define CROSS "(?:✗|✖|✘|×|✕|❌|⨯)"
#define TICK "(?:✓|✔|√|✅)"
#define SOME "\\b[1-9][\\d,]*"

/* Tags that build tools, containers and monorepo runners put before other tools' lines. */
#define MARGIN                                                                                                         \
    "^\\s*(?:\\[(?i:info|error|warn(?:ing)?|exec|java|javac|junit|test|\\d+)\\]\\s+|#\\d+ \\d+\\.\\d+ |\\d+> ?|"       \
    "[\\w.-]+[_-]\\d+ +\\| |\\[\\d\\d:\\d\\d:\\d\\d\\] |\\[ *\\d+\\.\\d{6}\\] |@?[\\w/-]+:(?:build|test|lint): )*\\s*"

/* Tags that are a line's own, however many lines in a row have them. */
#define LABEL "(?i)err|fail|fatal|warn|info|debug|trace|note|hint|pass|^\\W*(?:ok|[ew])\\W|\\.[a-z]\\w{0,3}:"

typedef struct {
    const char *at_start; /* matched after the margin */
    const char *anywhere; /* matched only in lines that hold one of `words`, if any are given */
    uint16_t words;
} Convention;

#define ANY_WORD UINT16_MAX

static const Convention CONVENTIONS[PT_KIND_COUNT] = {
    [PT_KIND_COMPILER_ERROR] =
        {"error(?:\\[E\\d+\\]| [A-Z]{1,5}\\d{3,5}):|e: \\S+\\.kts?|CMake Error|" SOURCE ":\\[\\d+,\\d+\\] |"
         "(?:Syntax|Indentation|Parse|Compile)Error\\b|(?:PHP )?(?:Parse|Fatal) error:|ERROR in \\S|-- \\[E\\d+\\]|"
         ".*: multiple definition of |duplicate symbol|\\S+:\\d+: \\*\\*\\* .*Stop\\.$|" SOURCE
         " ?\\(\\d+,\\d+\\): (?!warning|note|info)|"
         "\\S+\\.go:\\d+:\\d+: |Undefined symbols|\\S*meson\\.build:\\d+:\\d+: ERROR|! "
         "(?:LaTeX|Undefined|Package)|" CROSS " +" SOURCE
         ":\\d+:\\d+: |Module not found:|\\*\\* \\((?:Compile|Syntax)Error",
         "(?:\\d|\\d\\)):? (?:- )?(?i:(?:fatal |syntax )?error)(?: [A-Z]+\\d+)?:|undefined reference to|"
         "unresolved external|cannot find symbol|ld(?:\\.\\w+)?: (?:error|cannot find)|\\d: syntax error",
         ANY_WORD},
    [PT_KIND_LINT] = {"\\d+:\\d+ +(?:error|✖) |" SOURCE ": ?\\d+(?::\\d+)?:? (?:[A-Z]{1,4}\\d{2,4}\\b|[CWEF]: )|"
                      "would reformat|Would reformat|Diff in \\S+|\\d+ \\| ERROR|Line \\d+:\\d+: |" SOURCE
                      ":\\d+(?::\\d+)?:? .* \\([a-z@][\\w/-]+\\)$|Code style issues|\\^-+\\^? SC\\d+",
                      NULL, 0},
    [PT_KIND_TEST_FAILED] =
        {"--- FAIL: |(?:FAIL|FAILED|ERROR): +\\w+ ?[(\\[]|FAIL(?:ED)?:? +\\S|not ok\\b|\\[ *FAIL(?:ED)? *\\]|" CROSS
         " +[^\\d ]|● (?!Console)|_{3,} \\S.* _{3,}$|---- \\S+ stdout ----|(?:\\d+\\) )?(?:Failure|Error):$|"
         "#\\s+Failed test|Failed \\S+ \\[|\\[-\\] |(?:--|──) (?:\\d+\\. )?(?:Failure|Error)|rspec \\./|"
         "\\d+ - \\S+ \\((?:Failed|SEGFAULT|Timeout)|\\[Fail\\] |\\[ +ERROR +\\] |"
         "(?:\\S+ \\.+ )?Dubious, test returned|\\d+/\\d+ .* (?:FAIL|ERROR|TIMEOUT) +[\\d.]+s",
         "\\.{4}Failed$|\\S +(?:FAILED|FAIL)(?: +\\[ *\\d+%\\]| \\(.*| in \\S+)?$|\\[FAIL(?:ED)?\\]|\\*\\*\\* "
         "?(?:FAILED|Failed)|"
         "<<< (?:FAILURE|ERROR)|\\.\\.\\. ?(?:FAIL(?:ED)?|ERROR)\\b|' failed \\(|\\w failed on line \\d",
         PT_WORD_FAIL | PT_WORD_ERROR},
    [PT_KIND_ASSERTION] =
        {"E {3,}\\S|(?:[-+#] *)?(?i:expected|actual|received|got|want|left|right|but was)(?! Fail:)(?: \\w+)? "
         "*:|Failure/Error:|"
         "expect\\(|Expected (?!Fail:)|Failed asserting|\\S+_test\\.go:\\d+: |Error Trace:|Value of:",
         "Assertion(?:Failed)?Error|[Aa]ssert(?:ion)?\\b.{0,80}(?i:fail)|ComparisonFailure|XCTAssert|"
         "(?<!note: )\\b[Ee]xpected\\b.{1,120}\\b(?:but|to (?:be|equal|have|match|deep\\w*)|got|actual)\\b|\\d: "
         "Failure$",
         PT_WORD_ASSERT | PT_WORD_FAIL},
    [PT_KIND_EXCEPTION] =
        {"(?:E +|Caused by: |Uncaught |Unhandled \\w+[:.]? |\\*\\* "
         "\\()?(?:[\\w$]+[.:\\\\]+)*(?:[A-Z]\\w*)(?:Error|Exception)"
         "(?: \\[\\w+\\])?(?:[:)]|$)|Exception(?: in thread|:)|panic: |thread '.*' panicked|terminate called|"
         "Error: (?!Process completed)|Error in .* :|Fatal (?:\\w+ )?error:",
         "\\(\\w+(?:::\\w+)*Error\\)$|[Uu]n(?:caught|handled) (?:[Ee]xception|[Ee]rror)",
         PT_WORD_ERROR | PT_WORD_EXCEPTION},
    [PT_KIND_CRASH] = {"Killed\\b|Aborted\\b|(?:WARNING|SUMMARY): (?:DATA RACE|\\w+Sanitizer)|Bus error|BUG: |"
                       "Illegal instruction|Access violation|Invalid (?:read|write) of|No output has been received",
                       "Segmentation fault|core dumped|SIG(?:SEGV|ABRT|BUS|ILL|KILL)|ERROR: \\w+Sanitizer|"
                       "runtime error:|Kernel panic|Oops:|(?i:out ?of ?memory|stack ?overflow)|\\d Killed|"
                       "internal compiler error|exit(?:ed with| code| status):? 1(?:24|3[479])\\b",
                       ANY_WORD},
    [PT_KIND_ENVIRONMENT] =
        {"E: |No (?:rule|matching|\\w+ (?:found|named))|The job exceeded|CONFLICT \\(",
         "(?i)command not found|: not found|no such file|permission denied|no space left|connection (?:refused|reset|"
         "timed out)|could(?:n't| not) (?:resolve|find|connect|read|open|load|be (?:found|resolved))|unable to "
         "(?:locate|access|"
         "find|resolve|connect|load|open)|can(?:no|')t (?:find|open|locate|load|connect|stat|access|import)|"
         "no module named|no rule to make|no matching (?:version|distribution)|\\b(?:40[134]|429|50[0234])\\b:? "
         "\\(?(?:not|forb|unauth|too|int|bad|serv|gate)|timed out|does not exist|is not (?:recognized|installed)|"
         "(?-i:\\bE(?:NOENT|ACCES|CONN\\w+|TIMEDOUT|NOTFOUND|RESOLVE)\\b)|rate limit|certificate verify|"
         "(?:unknown|unrecognized|invalid) (?:option|flag|argument|command)|\\b(?:not|never) "
         "(?:defined|found|installed)\\b",
         0},
    [PT_KIND_ERROR_LABEL] =
        {"(?:[\\w./+-]+: ){0,2}\\W{0,4}(?i:error|fatal|fatal error|failure|critical)\\]?[:!] *\\S|"
         "\\S+: line \\d+: \\S|\\S*sh: \\d+: \\S|ERR_[A-Z_]+ |.* at \\S+\\.(?:pl|pm|t) line \\d+\\.$",
         NULL, 0},
    [PT_KIND_NUMBERED] = {"\\d{1,3}[).] +\\S", NULL, 0},
    [PT_KIND_LOCATED] = {SOURCE "(?::\\[?\\d+|: \\d+:| ?\\(\\d+[,)])|File \".*\", line \\d+, char|--> \\S+:\\d", NULL,
                         0},
    [PT_KIND_HEADING] = {"\\W*(?i:failures|errors|failed tests|failing tests|tests in error|failed examples|"
                         "what went wrong|compilation error|offenses|issues|short test summary info|"
                         "summary of (?:all )?fail\\w+(?: tests)?|the following tests failed)\\W*$|\\d+ failing$|"
                         "rake aborted",
                         NULL, 0},
    [PT_KIND_FRAME] = {"at \\S.*(?:\\)|:\\d+|>)$|at [\\w.$/<>]+ ?\\(|File \".*\", line \\d+(?:, in|$)|#\\d+ +(?:0x|/)|"
                       "(?:from |# )?\\S+:\\d+:in [`']|\\.\\.\\. \\d+ (?:more|common)|\\d+: +(?:0x|\\S+::)|"
                       "\\S+\\.go:\\d+(?: \\+0x\\w+)?$|goroutine \\d+|created by "
                       "|[\\w./*()-]+\\((?:0x|\\{0x|\\.\\.\\.)|[\\w/]+\\.[\\w.*()]+\\(\\)$|\\[signal SIG|"
                       "(?i:stack ?(?:back)?trace(?:back)?):|\\S+: in (?:function|main|\\w+$)|\\S+\\.php:\\d+$",
                       NULL, 0},
    [PT_KIND_SNIPPET] = {"(?:> *)?\\d* *(?:\\||│|╵)(?: |$)|[-~ ]*\\^[~^-]*(?: |$)|~+$|= (?:note|help):|> {3,}\\S", NULL,
                         0},
    [PT_KIND_DIFF] = {"diff --git|index \\w+\\.\\.\\w+|(?:new|deleted) file mode|@@ |(?:---|\\+\\+\\+) "
                      "\\S+(?:$|\\t)|[-+](?:\\t| {2,}|[\"<#])",
                      NULL, 0},
    [PT_KIND_CONSEQUENCE] =
        {"\\w*make(?:\\[\\d+\\])?: \\*\\*\\* (?!No rule)|npm (?:ERR!|error)(?:$| (?:code|errno|Exit|Failed at|Test "
         "fail|"
         "path|command|argv|node|npm|Linux|Darwin|workspace|location|Lifecycle|\\S+@\\S+ \\S+: `))|ninja: build "
         "stopped|"
         "\\W*(?:\\w+ )?(?i:build|tests?|compilation|job) (?i:failed|failure)\\b|Result: FAIL|FAILURE: "
         "Build|FAIL(?:ED|URE)?$|FAIL\\t|"
         "error: (?:[Cc]ould not compile|aborting due|test failed|build failed|failed to run custom)|collect2:|"
         "> Task \\S+ FAILED|Execution halted|compilation terminated|Finished: FAILURE|ELIFECYCLE|Build step '|"
         "\\S+: Exiting with failure|Aborted due to|-- Configuring "
         "incomplete|(?:subprocess\\.)?CalledProcessError|Error: .*\\btests? failed$|Failed to execute "
         "goal|Errors while running CTest|\\S+: (?:commands failed|FAIL "
         "code)",
         "(?i)^\\d+/\\d+ .*(*SKIP)(*FAIL)|exit(?:ed)?(?: with)?(?: (?:exit|error))?(?: (?:code|status|value))?:? "
         "\\(?-?[1-9]|non-zero "
         "(?:exit|code)|"
         "recipe for target|command failed|InvocationError|linker command|did not complete succ",
         ANY_WORD},
    [PT_KIND_ADVICE] =
        {"(?:npm (?:ERR!|error) +)?(?:(?i:note|hint|help|usage(?: of \\S+)?|tip):|Did you mean|To \\w+ "
         ".*(?:run|try)|\\* (?:Try|Get "
         "more)|> Run with|"
         "Run with |Re-run |To see the|For more |See |Please |Visit |info Visit|-> \\[Help|\\[Help \\d|"
         "A complete log|This is (?:probably|most likely)|Make sure|If you |You can |Try |After correcting)",
         NULL, 0},
    [PT_KIND_BAD_TOTAL] =
        {NULL,
         "(?i)" SOME
         " (?:tests? |specs? |examples? )?(?:failed|failing|failures?|errors?|problems?|violations?|offenses?)\\b|"
         "\\b(?:failures|errors|failed|fail)[:= ] *[1-9](?!\\d\\d [a-z])",
         0},
    [PT_KIND_GOOD_TOTAL] =
        {"(?:BUILD SUCCESS|OK(?: \\(|$)|PASS$|All (?:\\d+ )?tests (?:passed|succ)|Result: PASS|"
         "test result: ok|100% tests passed|=+ \\d+ passed|Tests: +\\d+ passed|\\*\\* \\w+ SUCCEEDED|"
         "Tests run: \\d+, Failures: 0, Errors: 0|\\d+ \\w+, (?:\\d+ \\w+, )?0 failures(?!, [1-9]\\d* e))",
         NULL, 0},
    [PT_KIND_PASSED] = {TICK "|ok\\b|(?:--- )?PASS\\b|\\[ *(?:OK|PASSED|\\+) *\\]|"
                             ".*(?:\\.\\.\\.? ?(?:ok|OK|yes|done|Passed)| (?:OK|SUCCESS)(?: [(\\[].*)?|PASSED(?: "
                             "+\\[.*)?| [Pp]assed +\\(?[\\d.]+ sec.*)$",
                        NULL, 0},
    [PT_KIND_WARNING] = {"W: |-- Could NOT find|\\W{0,3}(?:npm )?(?i:warn(?:ing)?|deprecat\\w+)\\b",
                         "(?i)warning\\b ?\\w*:|\\[warn|deprecat", PT_WORD_WARNING},
    [PT_KIND_TOLERATED] = {NULL,
                           "(?i)ignor(?:ed|ing)|expected fail|xfail|\\bskip(?:ped|ping)|retrying|will retry|optional|"
                           "falling back|non-?fatal|continuing|# TODO",
                           0},
    [PT_KIND_ROUTINE] =
        {"(?:go: |-- )?(?i:download|compil|install|build|fetch|collect|unpack|check|resolv|extract|link|"
         "copy|creat|generat|pull|updat|runn|us|sett|prepar|select|process|look|clon|remov|upload|lint|test|scann|"
         "analy[sz]|finish|start|load|writ)"
         "(?:ing|ed)\\b|\\[ *\\d+(?:%|/\\d+)\\]|=== (?:RUN|CONT|PAUSE)|(?:Get|Hit|Ign):? ?\\d|CC |"
         "\\w*make(?:\\[\\d+\\])?: (?:Entering|Leaving)|yarn run v|> \\S+@\\d|Requirement already|Done in |\\[ RUN|> "
         "Task",
         NULL, 0},
    [PT_KIND_LOGGED] =
        {"\\W?(?:\\d{4}[-/]\\d\\d[-/]\\d\\d[ T]|\\w{3} \\d\\d, \\d{4} |[IWE]\\d{4} )?\\d\\d?:\\d\\d:\\d\\d|"
         "\\W?(?:INFO|DEBUG|TRACE)\\b|time=\"|\\{\"",
         NULL, 0},
    [PT_KIND_RULE] = {"[-=_*#~+ ]{8,}$|={5,} .* ={5,}$|(?:⎯|─|―|━){8}", NULL, 0},
    [PT_KIND_TRACEBACK] = {"Traceback \\(most recent", NULL, 0},
    [PT_KIND_STEP_PASSED] = {NULL, "exited with (?:status |code )?0\\b|exit (?:code|status):? 0\\b", PT_WORD_EXIT},
    [PT_KIND_RECAP] = {"\\W*(?i:failing tests|failed examples|short test summary info|test summary report|"
                       "summary of (?:all )?fail\\w+(?: tests)?|the following tests failed)\\W*$",
                       NULL, 0},
    [PT_KIND_STRICT] = {NULL,
                        "(?i)(?:due to|and|under) -(?:Werror|Xfatal-warnings)|warnings? (?:being )?treated as errors?|"
                        "due to warnings|too many warnings",
                        PT_WORD_ERROR | PT_WORD_WARNING},
};

struct PtKinds {
    PtPattern *margin, *label;
    PtPattern *at_start[PT_KIND_COUNT];
    PtPattern *anywhere[PT_KIND_COUNT];
};

PtKinds *pt_kinds_new(void)
{
    PtKinds *kinds = g_new0(PtKinds, 1);
    kinds->margin = pt_pattern_builtin(MARGIN);
    kinds->label = pt_pattern_builtin(LABEL);
    for (size_t kind = 0; kind < PT_KIND_COUNT; kind++) {
        const Convention *convention = &CONVENTIONS[kind];
        if (convention->at_start) {
            g_autofree char *anchored = g_strconcat("^(?:", convention->at_start, ")", NULL);
            kinds->at_start[kind] = pt_pattern_builtin(anchored);
        }
        if (convention->anywhere)
            kinds->anywhere[kind] = pt_pattern_builtin(convention->anywhere);
    }
    return kinds;
}

void pt_kinds_free(PtKinds *kinds)
{
    if (!kinds)
        return;
    pt_pattern_free(kinds->margin);
    pt_pattern_free(kinds->label);
    for (size_t kind = 0; kind < PT_KIND_COUNT; kind++) {
        pt_pattern_free(kinds->at_start[kind]);
        pt_pattern_free(kinds->anywhere[kind]);
    }
    g_free(kinds);
}

size_t pt_kinds_margin(PtKinds *kinds, const PtLine *line, size_t tag)
{
    if (tag && pt_pattern_find(kinds->label, line->text, tag))
        tag = 0;
    size_t length = 0;
    if (pt_pattern_find(kinds->margin, line->text + tag, MIN(line->text_length - tag, MATCHED_BYTES)))
        pt_pattern_group(kinds->margin, 0, &length);
    return tag + length;
}

/* A line that passed, warns or only sums up states no fault, whatever words it quotes. */
static uint32_t settle(uint32_t found)
{
    if (found & (PT_KIND(PASSED) | PT_KIND(GOOD_TOTAL)) && !(found & PT_KIND(TEST_FAILED)))
        found &= ~PT_KINDS_FAULT;
    if (found & PT_KIND(WARNING) && !(found & PT_KIND(CRASH)))
        found &= ~PT_KINDS_FAULT | PT_KIND(LINT) | PT_KIND(ERROR_LABEL);
    if (found & PT_KIND(STRICT))
        found |= PT_KIND(CONSEQUENCE);
    if (found & (PT_KIND(CONSEQUENCE) | PT_KIND(BAD_TOTAL)))
        found &= ~(PT_KIND(TEST_FAILED) | PT_KIND(ERROR_LABEL) | PT_KIND(EXCEPTION));
    if (found & PT_KIND(CONSEQUENCE) && !(found & PT_KIND(LOCATED)))
        found &= ~PT_KIND(COMPILER_ERROR);
    if (found & PT_KIND(TEST_FAILED))
        found &= ~PT_KIND(ROUTINE);
    if (found & PT_KIND(TOLERATED))
        found &= ~PT_KIND(ENVIRONMENT);
    if (found & (PT_KIND(ROUTINE) | PT_KIND(SNIPPET)))
        found &= ~(PT_KIND(ASSERTION) | PT_KIND(ENVIRONMENT) | PT_KIND(CRASH));
    return found;
}

uint32_t pt_kinds_of(PtKinds *kinds, const PtLine *line, size_t tag)
{
    if (line->flags & PT_LINE_BLANK)
        return 0;
    size_t margin = pt_kinds_margin(kinds, line, tag);
    const char *text = line->text + margin;
    size_t length = MIN(line->text_length - margin, MATCHED_BYTES);
    uint32_t found = 0;
    for (size_t kind = 0; kind < PT_KIND_COUNT; kind++) {
        uint16_t words = CONVENTIONS[kind].words;
        bool worth_searching = kinds->anywhere[kind] && (!words || line->words & words);
        if ((kinds->at_start[kind] && pt_pattern_find(kinds->at_start[kind], text, length)) ||
            (worth_searching && pt_pattern_find(kinds->anywhere[kind], text, length)))
            found |= UINT32_C(1) << kind;
    }
    return settle(found);
}
