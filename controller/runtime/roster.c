#include "controller/runtime/roster.h"

#include "common/json.h"
#include "common/names.h"
#include "common/secret.h"

#define REPLICA_PREFIX LEADER_LEASE "-replica-"
#define SHARD_ANNOTATION "tranche.dev/shard"
#define RECALL_ANNOTATION "tranche.dev/recalled"

char *roster_replica_name(const char *identity)
{
    g_autofree char *digest = secret_digest(16, identity, NULL);
    return g_strconcat(REPLICA_PREFIX, digest, NULL);
}

bool roster_is_replica(const json_t *lease)
{
    return g_str_has_prefix(json_text_or(lease, "metadata.name", ""), REPLICA_PREFIX);
}

static char *shard_lease_name(const char *shard)
{
    g_autofree char *readable = g_strconcat(LEADER_LEASE "-shard-", shard, NULL);
    g_autofree char *digest = secret_digest(16, shard, NULL);
    return name_shorten(readable, digest, '-', 100);
}

json_t *roster_new_lease(const char *namespace, const char *shard)
{
    g_autofree char *name = shard_lease_name(shard);
    return json_pack("{s{ss ss s{ss}}}", "metadata", "name", name, "namespace", namespace,
                     "annotations", SHARD_ANNOTATION, shard);
}

/* The name makes sure that a shard has one Lease, whoever copies it. */
const char *roster_shard(const json_t *lease)
{
    const char *shard = json_member_text(json_at(lease, "metadata.annotations"), SHARD_ANNOTATION);
    g_autofree char *name = shard ? shard_lease_name(shard) : NULL;
    return same(name, json_text(lease, "metadata.name")) ? shard : NULL;
}

bool roster_is_recalled(const json_t *lease)
{
    return json_object_get(json_at(lease, "metadata.annotations"), RECALL_ANNOTATION);
}

void roster_set_recalled(json_t *lease, bool is_recalled)
{
    json_put_text(json_at(lease, "metadata.annotations"), RECALL_ANNOTATION,
                  is_recalled ? "true" : NULL);
}
