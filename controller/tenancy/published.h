/* The Secret that a Slice or SliceBinding publishes. Pure.
 *
 * Its seal, an annotation, lets a pass see from the cache alone that the Secret is right. It holds
 * the serial of the password, a digest of what the Secret was made from, and one of what it
 * holds. */
#pragma once

#include "controller/runtime/reconcile.h"
#include "controller/tenancy/mark.h"

#define PUBLISHED_LABEL OUR_PREFIX "published"

/* spec.secret.name, or else the owner's. */
const char *published_name(const Pass *owner);

/* Everything that goes into the Secret: its keys as text, and its labels and annotations.
 * NULL, with REASON_INVALID, if the owner's template is at fault. */
json_t *published_content(const Pass *owner, const Service *type, const Credential *credential,
                          GError **error);

/* A digest of all that the content depends on but the password. NULL as above. */
char *published_recipe(const Pass *owner, const Service *type, const Credential *credential,
                       GError **error);

/* The whole object. What others have added to the metadata of `live`, if given, is kept. */
json_t *published_secret(const Pass *owner, const json_t *content, const char *recipe,
                         const char *login, const char *serial, const json_t *live);

/* Takes all that is Tranche's out of a Secret's metadata. */
void published_disown(json_t *secret);

/* Lends the name of the login that a Secret says it is for, or NULL. */
const char *published_login(const json_t *secret);

/* Whether a later version of Tranche sealed it. */
bool published_is_later(const json_t *secret);

/* What the cache keeps: owner, login, serial, recipe, and whether it is intact. No secret. */
json_t *published_summary(const json_t *secret);

/* Whether the summary is of this owner's Secret. It still is after a restore has changed UIDs, if
 * it is for a login of `stem` or that is NULL. */
bool published_is_ours(const json_t *summary, const Pass *owner, const char *stem);

/* Indexes an intact Secret by its owner's UID. */
void published_index(const json_t *summary, GPtrArray *terms);
