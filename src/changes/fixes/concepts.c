#include "changes/fixes/concepts.h"

#include <stdint.h>

/* A star stands for any ending. Stored models depend on these lists: retrain after a change. */
static const char *const WORDS[PT_CONCEPT_COUNT] = {
    [PT_CONCEPT_FIX] = "fix fixes fixed fixing fixup bugfix* hotfix* quickfix repair* unbreak*",
    [PT_CONCEPT_DEFECT] = "bug bugs buggy defect* regress* flaw* glitch* bugzilla bz",
    [PT_CONCEPT_REMEDY] = ("correct corrects corrected correcting correction* resolve resolves resolved solve* "
                           "workaround* restore* revert*"),
    [PT_CONCEPT_CRASH] = ("crash* segfault* segv sigsegv panic* oops* npe* nullpointer* hang hangs hanging hung"
                          " freez* deadlock* livelock* leak* memleak* overflow* underflow* overrun* corrupt* "
                          "race races racy deref* uninitiali* infinite endless stuck vulnerab* cve xss exploit*"
                          " kasan syzbot lockdep"),
    [PT_CONCEPT_WRONG] = ("wrong* incorrect* invalid* broke* break breaks breakage breaking bad badly bogus "
                          "erroneous* mistake* accident* improper* inconsisten* unexpected* spurious* stale "
                          "mismatch* malformed forgot* unintend* inadvertent* faulty misbehav* garbage lost"),
    [PT_CONCEPT_FAILURE] = "fail* error* exception* fault* problem* issue issues trouble* throws thrown abort*",
    [PT_CONCEPT_GUARD] = "prevent* avoid* ensure* guard* protect* sure respect* honor* honour* preserve*",
    [PT_CONCEPT_NEGATION] = ("not don doesn didn isn wasn won cannot couldn wouldn shouldn aren never no dont "
                             "doesnt unable"),
    [PT_CONCEPT_CONDITION] = "when if after while during unless otherwise before case cases only even always",
    [PT_CONCEPT_CAUSE] = ("cause* causing lead leads leading result results resulting resulted trigger* happen*"
                          " occur* reproduc* because due"),
    [PT_CONCEPT_SHOULD] = "should must could would might may",
    [PT_CONCEPT_PAST] = "was were had did previously",
    [PT_CONCEPT_ABSENT] = "missing missed null empty nil undefined zero negative twice",
    [PT_CONCEPT_COSMETIC] = ("typo* spelling* spell grammar* whitespace* indent* formatting style styles "
                             "checkstyle checkpatch lint* pep cosmetic* wording comment comments codestyle sparse "
                             "warning* nit nits"),
    [PT_CONCEPT_DOCS] = ("doc docs documentation document documented javadoc* readme* changelog* docstring* "
                         "manual tutorial* example* licen* copyright* translation* kerneldoc"),
    [PT_CONCEPT_TESTS] = "test tests testing testcase* unittest* spec specs selftest* junit coverage flaky",
    [PT_CONCEPT_BUILD] = "build builds compil* makefile* ci travis maven pom gradle kconfig dependenc*",
    [PT_CONCEPT_FEATURE] = ("add adds added adding implement* introduc* support supports new feature* allow* "
                            "enable* provide* initial creat* expos* extend* option ability"),
    [PT_CONCEPT_TIDY] = ("refactor* cleanup* clean cleaned cleaning renam* move moved moves moving simplif* "
                         "reorganiz* restructur* tidy polish* extract* split* convert* replac* consolidat* "
                         "unused deprecat* redundant unnecessary unneeded obsolete rework* migrat*"),
    [PT_CONCEPT_REMOVAL] = "remov* delet* drop* rid",
    [PT_CONCEPT_IMPROVE] = "improv* optimi* better faster performance speed* enhanc* tweak* reduc*",
    [PT_CONCEPT_UPKEEP] = "updat* upgrad* bump* releas* version prepar* sync* import",
    [PT_CONCEPT_MERGE] = "merge merged merging",
    [PT_CONCEPT_CLOSE] = "close closes closed",
    [PT_CONCEPT_PROPERLY] = "properly correctly proper right actually really",
    [PT_CONCEPT_CHECK] = "handle handles handling check checks checking ignore* skip* escape* reset",
};

enum {
    MAX_NODES = 2048
};

/* A trie over letters; node 0 is the root. */
typedef struct {
    uint16_t next[26];
    uint8_t whole, stem; /* the concept of a word that ends here, and of one that runs on from here */
} Node;

static void add_words(Node *nodes, uint16_t *count, PtConcept concept)
{
    for (const char *at = WORDS[concept]; *at; at += strspn(at, "* ")) {
        Node *node = nodes;
        for (; g_ascii_islower(*at); at++) {
            uint16_t *next = &node->next[*at - 'a'];
            g_assert(*count < MAX_NODES);
            *next = *next ? *next : ++*count;
            node = &nodes[*next];
        }
        *(*at == '*' ? &node->stem : &node->whole) = (uint8_t) concept;
    }
}

static const Node *trie(void)
{
    static Node nodes[MAX_NODES + 1];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        uint16_t count = 0;
        for (unsigned concept = PT_CONCEPT_NONE + 1; concept < PT_CONCEPT_COUNT; concept ++)
            add_words(nodes, &count, concept);
        g_once_init_leave(&ready, 1);
    }
    return nodes;
}

PtConcept pt_concept_of(PtSlice word)
{
    const size_t suffix = strlen("exception");
    if (pt_slice_length(word) > suffix && pt_slice_is((PtSlice){word.end - suffix, word.end}, "exception"))
        return PT_CONCEPT_CRASH;
    const Node *nodes = trie();
    const Node *node = nodes;
    PtConcept found = PT_CONCEPT_NONE;
    for (const char *at = word.at; at < word.end; at++) {
        uint16_t next = node->next[(*at | 0x20) - 'a'];
        if (!next)
            return found;
        node = &nodes[next];
        found = node->stem ? (PtConcept)node->stem : found;
    }
    return node->whole ? (PtConcept)node->whole : found;
}
