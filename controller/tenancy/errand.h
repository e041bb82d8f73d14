/* What the platform team may ask of a SharedService, beside its spec.
 *
 * Each is an annotation that holds UID/NONCE, or for one tenant UID/NONCE/NAMESPACE/NAME. UID is
 * the SharedService's, so that a copy of the manifest asks for nothing. When the annotation is
 * echoed, status.refusals has, under the annotation's name, why it was not done, if it was not. */
#pragma once

#include "controller/runtime/succession.h"
#include "controller/tenancy/visit.h"

extern const RequestKind purge_request, release_request, import_request;

typedef struct {
    Pass *pass; /* over the SharedService */
    Ledger *ledger;
    const char *annotation, *value;
    const char *namespace, *name; /* of the Slice; NULL if it names none */
    char *tenant;                 /* ... and its name on the server */
} Errand;

/* Runs the open ones. One that has to wait does not hold up the pass. */
void errands_run(Pass *pass, Ledger *ledger);

/* Whether one lost call can cause it, so that an errand waits a while before it is refused. */
bool errand_may_outlast(Reason trouble);

/* For a tenant, or a copy of it, on one instance. It fails unless the tenant has a mark there. */
bool errand_visit(const Errand *errand, const char *instance, Visit *visit, GError **error);

/* For one whose effect leaves no trace on the server. It notes in status that it has found its
 * tenant, before it changes that. */
bool errand_note_start(const Errand *errand, GError **error);
/* When its tenant is not found: whether that is its own work, from before a crash. */
bool errand_has_finished(const Errand *errand);

/* Each is safe to repeat, and true when it is done. After REASON_PENDING or a FAULT it is run
 * again soon, and for a short while after a server has failed. Any other REASON is its refusal. */
bool errand_purge(const Errand *errand, GError **error);
bool errand_release(const Errand *errand, GError **error);
bool errand_import(const Errand *errand, GError **error);
bool errand_take_over(const Errand *errand, GError **error);
