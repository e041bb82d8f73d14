/* Records of retained tenants: a ConfigMap each, in the operator's namespace.
 *
 * The server is the truth, but it may be down. A record says that a Slice of this name has data
 * there, so that it waits and is not given a second, empty tenant. */
#pragma once

#include "controller/tenancy/mark.h"
#include "controller/tenancy/tenancy.h"

#define RECORD_LABEL OUR_PREFIX "record"

/* From the cache: its data, or NULL. The caller owns it. */
json_t *record_find(Tenancy *tenancy, const char *tenant);

/* Fails with REASON_CONFLICT if a later version of Tranche wrote it. So do the next two. */
bool record_check(Tenancy *tenancy, const char *tenant, GError **error);
bool record_write(Tenancy *tenancy, const char *tenant, const char *instance, const Mark *mark,
                  GError **error);
bool record_remove(Tenancy *tenancy, const char *tenant, GError **error);

/* For the cache. */
json_t *record_reduce(const json_t *config_map);
void record_index(const json_t *record, GPtrArray *terms);
