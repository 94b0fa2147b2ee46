/* The address under which people open the server's pages, as a mirror remembers it. Runners may reach it by another. */
#pragma once

#include "store/store.h"

/* The header of a pull's reply that states it. */
#define PT_PUBLIC_URL_HEADER "portent-public-url"

/* Makes `url` the address, until the server states one. */
bool pt_address_install(PtStore *mirror, const char *url, GError **error);

/* `stated` is NULL if the server has none. */
bool pt_address_note(PtStore *mirror, const char *stated, GError **error);

/* NULL if `store` is no mirror. */
char *pt_address_recall(PtStore *store);
