#include "server/tokens.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    SECRET_BYTES = 32,
    MAX_NAME_BYTES = 100
};

PtToken *pt_token_ref(PtToken *token)
{
    return g_atomic_rc_box_acquire(token);
}

static void clear_token(void *data)
{
    PtToken *token = data;
    g_free(token->hash);
    g_free(token->name);
    g_ptr_array_unref(token->projects);
}

void pt_token_unref(PtToken *token)
{
    g_atomic_rc_box_release_full(token, clear_token);
}

char *pt_token_hash(const char *secret)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
}

bool pt_token_allows(const PtToken *token, const char *project, bool write)
{
    return (token->right == PT_RIGHT_WRITE || !write) &&
           (g_ptr_array_find_with_equal_func(token->projects, PT_ALL_PROJECTS, g_str_equal, NULL) ||
            g_ptr_array_find_with_equal_func(token->projects, project, g_str_equal, NULL));
}

static char *new_secret(GError **error)
{
    unsigned char bytes[SECRET_BYTES];
    int source = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    bool filled = (source >= 0 && read(source, bytes, sizeof bytes) == sizeof bytes) ||
                  pt_fail_errno(error, "cannot read /dev/urandom");
    if (source >= 0)
        close(source);
    if (!filled)
        return NULL;
    GString *secret = g_string_new("portent_");
    for (size_t i = 0; i < sizeof bytes; i++)
        g_string_append_printf(secret, "%02x", bytes[i]);
    return g_string_free(secret, FALSE);
}

static bool count_in_force(PtStore *store, const char *name, int64_t *count, GError **error)
{
    return pt_store_select_int(store, "SELECT count(*) FROM tokens WHERE name = ?1 AND revoked_at IS NULL",
                               PT_VALUES(PT_TEXT(name)), count, error);
}

static bool check_new_name(PtStore *store, const char *name, GError **error)
{
    if (!*name || strlen(name) > MAX_NAME_BYTES || !g_utf8_validate(name, -1, NULL))
        return pt_fail(error, PT_ERROR_USAGE, "a token's name is text of 1 to %d bytes", MAX_NAME_BYTES);
    int64_t taken = 0;
    return count_in_force(store, name, &taken, error) &&
           (!taken ||
            pt_fail(error, PT_ERROR_INPUT, "there is a token named \"%s\"; revoke it, or choose another name", name));
}

char *pt_token_create(PtStore *store, const char *name, const char *const *projects, PtRight right, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    g_autofree char *secret = transaction && check_new_name(store, name, error) ? new_secret(error) : NULL;
    if (!secret)
        return NULL;
    g_autofree char *hash = pt_token_hash(secret);
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    for (const char *const *project = projects; *project; project++)
        if (!pt_store_execute(store,
                              "INSERT INTO tokens (hash, project, name, writes, created_at) "
                              "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING",
                              PT_VALUES(PT_TEXT(hash), PT_TEXT(*project), PT_TEXT(name), PT_INT(right), PT_INT(now)),
                              error))
            return NULL;
    return pt_transaction_commit(transaction, error) ? g_steal_pointer(&secret) : NULL;
}

bool pt_token_revoke(PtStore *store, const char *name, GError **error)
{
    int64_t found = 0;
    if (!count_in_force(store, name, &found, error))
        return false;
    if (!found)
        return pt_fail(error, PT_ERROR_NOT_FOUND, "no token in force is named \"%s\"; see portent token list", name);
    return pt_store_execute(store, "UPDATE tokens SET revoked_at = ?2 WHERE name = ?1 AND revoked_at IS NULL",
                            PT_VALUES(PT_TEXT(name), PT_INT(g_get_real_time() / G_USEC_PER_SEC)), error);
}

GPtrArray *pt_tokens_load(PtStore *store, GError **error)
{
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func((GDestroyNotify)pt_token_unref);
    g_autoptr(PtQuery) query = pt_store_query(store,
                                              "SELECT hash, name, writes, created_at, revoked_at, project FROM tokens "
                                              "ORDER BY created_at, name, hash, project",
                                              NULL);
    PtToken *token = NULL;
    while (pt_query_next(query)) {
        if (!token || !g_str_equal(token->hash, pt_query_text(query, 0))) {
            token = g_atomic_rc_box_new0(PtToken);
            *token = (PtToken){.hash = g_strdup(pt_query_text(query, 0)),
                               .name = g_strdup(pt_query_text(query, 1)),
                               .projects = g_ptr_array_new_with_free_func(g_free),
                               .right = (PtRight)CLAMP(pt_query_int(query, 2), 0, PT_RIGHT_BRANCHES),
                               .created_at = pt_query_int(query, 3),
                               .revoked_at = pt_query_int(query, 4)};
            g_ptr_array_add(tokens, token);
        }
        g_ptr_array_add(token->projects, g_strdup(pt_query_text(query, 5)));
    }
    return pt_query_check(query, error) ? g_steal_pointer(&tokens) : NULL;
}
