/* A pool's member: a Blueprint in the operator's namespace, whose metadata says whose it is and how
 * far it has come, and whose outputs are an admin Secret. Pure. */
#pragma once

#include "controller/runtime/reconcile.h"

#define MEMBER_LABEL OUR_PREFIX "pool"

/* Only the pool moves a member on, by a write that fails if the Blueprint has changed. */
typedef enum {
    STAGE_BUILDING, /* made from nothing and never given a tenant, so it holds no data */
    STAGE_FOUND,    /* the venue had it already, so it may hold some */
    STAGE_SERVING,  /* a canary has worked on it */
    STAGE_LEAVING,  /* cordoned, until a survey shows whether it is empty */
    STAGE_GONE,     /* it was; there is no way back */
} Stage;

const char *stage_name(Stage stage);

/* Of the Blueprint, its Secret and the instance. It rests on no UID. The caller frees it. */
char *member_name(const json_t *service, const char *template, int number);

/* What the cache keeps of a member's Blueprint:
 *
 *   name, uid, realm, venue, recipe
 *   service, template, number, terms   `terms` are the template's, as of when it last was Ready
 *   deleting, hasOutputs, ready        flags
 *   stall                              its Stalled condition, if it has one
 *   takeover                           requests: `asked`, `answered`, and the latter's `refusal` */
json_t *member_summary(const json_t *blueprint);
/* By the realm of its service. One that a later version wrote has no template, and is no member. */
void member_index(const json_t *summary, GPtrArray *terms);

Stage member_stage(const json_t *summary);
/* Lends the service's template for it, or NULL if that has been taken away. */
const json_t *member_template(const json_t *service, const json_t *summary);

/* Its entry for spec.instances, with "template" and "stage" too. NULL while it has no server to
 * speak of. */
json_t *member_instance(const json_t *service, const json_t *summary, const char *namespace);

/* The Blueprint of a new member. */
json_t *member_new(const json_t *service, const json_t *template, int number, Stage stage,
                   const char *namespace);

/* Whether member_revise would change anything. */
bool member_is_current(const json_t *service, const json_t *summary, Stage stage);
/* Gives a member's Blueprint this stage, and what its template now says. */
void member_revise(json_t *blueprint, const json_t *service, Stage stage);

/* What the version of a template's servers must start with, or NULL. The caller frees it. */
char *template_version(const json_t *template);
