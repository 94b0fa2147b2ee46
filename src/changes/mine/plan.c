/* The order is that of a depth-first walk from the tip, first parents first. The graph of the mined commits is known,
 * so git is only asked for the new ones. Nodes are the mined commits and then those. */
#include "changes/mine/plan.h"

#include "base/error.h"
#include "git/graph.h"

typedef struct {
    PtMined *mined;
    GArray *names;       /* each new commit, then its parents */
    GArray *starts;      /* of each in `names`, and the end */
    GHashTable *numbers; /* of new nodes, each + 1 */
} Graph;

static void add_commit(const PtOid *names, size_t count, void *data)
{
    Graph *graph = data;
    if (pt_mined_find(graph->mined, names) != PT_NO_INDEX)
        return;
    g_array_append_vals(graph->names, names, (guint)count);
    g_array_append_val(graph->starts, graph->names->len);
}

static const PtOid *id_of(const Graph *graph, uint32_t node)
{
    uint32_t known = graph->mined->n_commits;
    return node < known ? &graph->mined->commits[node].id
                        : &g_array_index(graph->names, PtOid, g_array_index(graph->starts, guint, node - known));
}

static uint32_t node_of(const Graph *graph, const PtOid *id)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(graph->numbers, id));
    return number ? number - 1 : pt_mined_find(graph->mined, id);
}

/* PT_NO_INDEX past the last. */
static uint32_t parent_of(const Graph *graph, uint32_t node, uint32_t index)
{
    const PtMined *mined = graph->mined;
    if (node < mined->n_commits)
        return index < mined->commits[node].n_parents ? mined->parents[mined->commits[node].first_parent + index]
                                                      : PT_NO_INDEX;
    const guint *start = &g_array_index(graph->starts, guint, node - mined->n_commits);
    return start[0] + 1 + index < start[1] ? node_of(graph, id_of(graph, node) + 1 + index) : PT_NO_INDEX;
}

static void mark_ignored(const Graph *graph, const PtRepo *repo, const char *text, uint16_t *flags)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        PtOid id;
        uint32_t node = pt_oid_parse(g_strchug(*line), 2 * repo->oid_size, &id) ? node_of(graph, &id) : PT_NO_INDEX;
        if (node != PT_NO_INDEX)
            flags[node] |= PT_COMMIT_IGNORED;
    }
}

static void add_step(PtMinePlan *plan, const Graph *graph, const PtRepo *repo, uint32_t node, uint16_t flags,
                     const uint32_t *places)
{
    const PtMined *mined = graph->mined;
    if (!plan->ids->len && node == plan->kept && node < mined->n_commits &&
        !((mined->commits[node].flags ^ flags) & PT_COMMIT_IGNORED)) {
        plan->kept++;
        return;
    }
    PtMinePlanStep step = {plan->parents->len, 0, flags};
    for (uint32_t parent; (parent = parent_of(graph, node, step.n_parents)) != PT_NO_INDEX; step.n_parents++)
        g_array_append_vals(plan->parents, &places[parent], 1);
    step.flags |= step.n_parents > 1                              ? PT_COMMIT_MERGE
                  : pt_repo_is_boundary(repo, id_of(graph, node)) ? PT_COMMIT_BOUNDARY
                                                                  : 0;
    g_array_append_vals(plan->ids, id_of(graph, node), 1);
    g_array_append_val(plan->steps, step);
}

/* False if the graph has a cycle. */
static bool put_in_order(PtMinePlan *plan, const Graph *graph, const PtRepo *repo, const PtOid *tip,
                         const char *ignored)
{
    uint32_t count = graph->mined->n_commits + graph->starts->len - 1;
    for (uint32_t node = graph->mined->n_commits; node < count; node++)
        g_hash_table_insert(graph->numbers, (PtOid *)id_of(graph, node), GUINT_TO_POINTER(node + 1));
    g_autofree uint16_t *flags = g_new0(uint16_t, count + 1);
    g_autofree uint32_t *places = g_new(uint32_t, count + 1), *visits = g_new0(uint32_t, count + 1),
                        *path = g_new(uint32_t, count + 1);
    for (uint32_t node = 0; node < count; node++)
        places[node] = PT_NO_INDEX;
    mark_ignored(graph, repo, ignored, flags);
    path[0] = node_of(graph, tip);
    for (uint32_t node = path[0]; node != PT_NO_INDEX && !(flags[node] & PT_COMMIT_MAINLINE);
         node = parent_of(graph, node, 0))
        flags[node] |= PT_COMMIT_MAINLINE;
    for (uint32_t depth = path[0] != PT_NO_INDEX; depth;) {
        uint32_t node = path[depth - 1], parent = parent_of(graph, node, visits[node]++);
        if (parent == PT_NO_INDEX) {
            places[node] = plan->kept + plan->ids->len;
            add_step(plan, graph, repo, node, flags[node], places);
            depth--;
        } else if (!visits[parent]) {
            path[depth++] = parent;
        } else if (places[parent] == PT_NO_INDEX) {
            return false;
        }
    }
    return true;
}

PtMinePlan *pt_mine_plan_new(const PtRepo *repo, PtMined *mined, const PtOid *tip, const char *ignored, GError **error)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(PtOid)),
                      starts = g_array_new(FALSE, TRUE, sizeof(guint));
    g_autoptr(GHashTable) numbers = g_hash_table_new(pt_oid_hash, pt_oid_equal);
    Graph graph = {mined, names, g_array_set_size(starts, 1), numbers};
    PtOid last = mined->n_commits ? mined->commits[mined->n_commits - 1].id : (PtOid){0};
    if (pt_mined_find(mined, tip) == PT_NO_INDEX && !pt_repo_walk(repo, tip, &last, add_commit, &graph, error))
        return NULL;

    g_autoptr(PtMinePlan) plan = g_new(PtMinePlan, 1);
    *plan = (PtMinePlan){0, g_array_new(FALSE, FALSE, sizeof(PtOid)), g_array_new(FALSE, FALSE, sizeof(PtMinePlanStep)),
                         g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1)};
    if (put_in_order(plan, &graph, repo, tip, ignored))
        return g_steal_pointer(&plan);
    pt_error_set(error, PT_ERROR_CORRUPT,
                 "git lists a commit as its own ancestor; check the repository with `git fsck`");
    return NULL;
}

void pt_mine_plan_free(PtMinePlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->ids);
    g_array_unref(plan->steps);
    g_array_unref(plan->parents);
    g_free(plan);
}
