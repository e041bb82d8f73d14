/* One login and its Secret. */
#include "controller/tenancy/share.h"

#include "common/json.h"
#include "controller/runtime/owned.h"
#include "controller/tenancy/rotation.h"

#define LONGEST_PASSWORD 256
/* That a server may take to learn of a login, before the wait is reported. */
#define USUAL_DELAY MINUTE

static json_t *cached_summary(const Pass *pass)
{
    const Share *share = pass->state;
    const Tenancy *tenancy = pass->context;
    g_autofree char *key = store_key(pass->namespace, published_name(pass));
    g_autoptr(json_t) summary = store_get(tenancy->secrets, key);
    return published_is_ours(summary, pass, share->stem) ? g_steal_pointer(&summary) : NULL;
}

bool credential_is_cached(const Pass *pass)
{
    g_autoptr(json_t) summary = cached_summary(pass);
    return summary;
}

/* The names that its Secret has had. Status may have missed one, if renames came quickly. */
static GPtrArray *earlier_names(const Pass *pass)
{
    const Tenancy *tenancy = pass->context;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const char *reported = json_text(pass->object, "status.binding.name");
    if (reported && !same(reported, published_name(pass)))
        g_ptr_array_add(names, g_strdup(reported));

    g_autoptr(GPtrArray) keys = store_keys(tenancy->secrets, pass->uid);
    g_autofree char *prefix = store_key(pass->namespace, "");
    array_each (char, key, keys) {
        const char *name = g_str_has_prefix(key, prefix) ? key + strlen(prefix) : NULL;
        if (name && !same(name, published_name(pass)) && !same(name, reported))
            g_ptr_array_add(names, g_strdup(name));
    }
    return names;
}

static void take_seat(Share *share, const Seat *seat)
{
    g_free(share->login);
    g_free(share->key_id);
    share->login = g_strdup(seat->name);
    share->key_id = seat->login ? g_strdup(seat->login->key_id) : NULL;
}

static char *recipe_of(const Pass *pass, GError **error)
{
    const Share *share = pass->state;
    const Credential credential = share_credential(share);
    return published_recipe(pass, share->visit.at.link->type, &credential, error);
}

bool credential_assess(Pass *pass, GError **error)
{
    Share *share = pass->state;
    g_autoptr(json_t) summary = cached_summary(pass);
    g_auto(Keyring) keyring = share_keyring(share);
    const Seat *seat = keyring_current(&keyring, json_text(summary, "login"));
    take_seat(share, seat);
    g_autofree char *recipe = recipe_of(pass, error);
    if (!recipe)
        return false;

    bool secret_sound =
        json_flag(summary, "intact") && same(json_text(summary, "login"), seat->name);
    bool login_sound = seat_is_ours(seat) && !seat->login->drifted && !seat->mark.until &&
                       same(seat->mark.serial, json_text(summary, "serial"));

    bool stays = same(json_text(pass->object, "status.instance"), share->visit.at.instance);
    if (stays && pass_was_settled(pass) && !pass->repaired && !(secret_sound && login_sound))
        pass->repaired = secret_sound
                             ? "The login had been changed on the server, and was set again."
                             : "The Secret had been changed or deleted, and was written again.";

    g_autoptr(GPtrArray) earlier = earlier_names(pass);
    share->is_current = secret_sound && login_sound &&
                        login_is_as_wanted(seat->login, share->access, share->parameters) &&
                        same(json_text(summary, "recipe"), recipe) && !earlier->len &&
                        !pass_request(pass, &reconcile_request);
    return true;
}

/* `*out` is the Secret if it is ours, and `*taken` says whether another has the name. */
static bool fetch(Pass *pass, const char *name, json_t **out, bool *taken, GError **error)
{
    Share *share = pass->state;
    g_autoptr(json_t) secret = NULL;
    if (!kube_find(pass->runtime->kube, &kube_secrets, pass->namespace, name, &secret, error))
        return false;

    g_autoptr(json_t) summary = secret ? published_summary(secret) : NULL;
    *taken = secret && !published_is_ours(summary, pass, share->stem);
    if (!*taken && published_is_later(secret)) {
        share->published = true;
        return reason_set(error, REASON_CONFLICT,
                          "Secret \"%s\" was sealed by a later version of Tranche, so it is left "
                          "alone. Ask the platform team to upgrade Tranche, or delete the Secret "
                          "to get a new password.",
                          name);
    }
    *out = *taken ? NULL : g_steal_pointer(&secret);
    return true;
}

void credential_replace(Pass *pass, const Seat *seat)
{
    Share *share = pass->state;
    const Tenancy *tenancy = pass->context;
    take_seat(share, seat);
    secret_free(share->password);
    g_free(share->serial);

    bool is_issued = share->visit.at.link->type->issue_key;
    share->password =
        is_issued ? drafts_find(tenancy->drafts, share->key_id) : secret_new_password();
    bool resumes = is_issued && share->password && seat->mark.serial;
    share->serial = resumes ? g_strdup(seat->mark.serial) : secret_random_hex(12);
    share->is_new = true;
    share->is_current = false;
}

/* A password that the server issued cannot be set again, so it is kept only if it is the key's. */
static bool can_keep_password(const Pass *pass)
{
    const Share *share = pass->state;
    const Tenancy *tenancy = pass->context;
    const Service *type = share->visit.at.link->type;
    if (is_blank(share->password) || strlen(share->password) > LONGEST_PASSWORD)
        return false;
    if (!type->issue_key)
        return true;

    const Credential credential = share_credential(share);
    g_autoptr(SecretText) draft = drafts_find(tenancy->drafts, share->key_id);
    g_autoptr(GError) failure = NULL;
    if (draft || !share->key_id)
        return draft && same(draft, share->password);
    return type->try_login(&credential, &failure) || !fault_is(failure, FAULT_DENIED);
}

/* Nothing is trusted from a tenant's Secret but its password, and which of its logins that is. */
static void choose_password(Pass *pass, const json_t *secret)
{
    Share *share = pass->state;
    g_auto(Keyring) keyring = share_keyring(share);
    const Seat *seat = keyring_current(&keyring, published_login(secret));
    take_seat(share, seat);
    share->password = secret_decode(json_text(secret, "data.password"));
    /* An old copy of the Secret must not bring back a password that a rotation has revoked. */
    const Seat *newest = keyring_current(&keyring, NULL);
    bool is_revoked = !seat->login && seat_is_ours(newest) && !newest->mark.until;
    if (is_revoked || !can_keep_password(pass)) {
        credential_replace(pass, seat);
        return;
    }
    g_autoptr(json_t) summary = published_summary(secret);
    const char *serial = json_text(summary, "serial");
    share->serial = serial ? g_strdup(serial) : secret_random_hex(12);
}

bool credential_fetch(Pass *pass, GError **error)
{
    Share *share = pass->state;
    bool taken = false;
    g_clear_pointer(&share->secret, json_decref);
    if (!fetch(pass, published_name(pass), &share->secret, &taken, error))
        return false;

    share->published = share->secret;
    if (!taken)
        return true;
    pass->longest_retry = pass->runtime->options.drift_interval; /* no watch sees that Secret go */
    return reason_set(error, REASON_CONFLICT,
                      "Secret \"%s\" exists and belongs to something else. Set spec.secret.name to "
                      "another name, or delete that Secret.",
                      published_name(pass));
}

bool credential_read(Pass *pass, GError **error)
{
    Share *share = pass->state;
    if (share->is_current)
        return true;
    if (!visit_begin(&share->visit, error) || !credential_fetch(pass, error))
        return false;

    bool taken = false;
    /* A Secret that is being renamed keeps its password, so that pods on the old one carry on. */
    g_autoptr(json_t) earlier = NULL;
    g_autoptr(GPtrArray) names = earlier_names(pass);
    array_each (char, name, names)
        if (!share->secret && !earlier && !fetch(pass, name, &earlier, &taken, error))
            return false;

    share->published = share->secret || earlier;
    choose_password(pass, share->secret ? share->secret : earlier);
    return true;
}

static bool issue_key(Pass *pass, GError **error)
{
    Share *share = pass->state;
    Visit *visit = &share->visit;
    if (!visit_check_lease(visit, error))
        return false;
    g_clear_pointer(&share->key_id, g_free);
    if (!visit->at.link->type->issue_key(visit->session, share->login, &share->key_id,
                                         &share->password, &visit->fault))
        return visit_failed(visit, error);
    drafts_keep(visit->tenancy->drafts, share->key_id, share->password);
    return true;
}

bool credential_set(Pass *pass, GError **error)
{
    Share *share = pass->state;
    Visit *visit = &share->visit;
    if (share->is_current)
        return true;

    g_auto(Keyring) keyring = share_keyring(share);
    const Seat *seat = keyring_current(&keyring, share->login);
    if (seat->login && !seat_is_ours(seat))
        return reason_set(
            error, REASON_CONFLICT,
            "The login %s on instance %s is not marked as this one, so it is left alone. "
            "Use another name, or ask the platform team to remove it.",
            share->login, visit->at.instance);

    g_autofree char *request = request_digest(pass, &rotate_request);
    bool stays = seat->login && !seat->mark.until;
    bool keeps_age = seat->login && (!share->is_new || same(share->serial, seat->mark.serial));
    share->since = keeps_age ? seat->mark.since : clock_wall();
    const LoginMark mark = {
        .serial = share->serial,
        .binding = share->binding,
        .generation = stays ? seat->mark.generation : keyring_next_generation(&keyring),
        .since = share->since,
        .request = share->is_new ? request : seat->mark.request,
    };
    Credential credential = share_credential(share);
    if (visit->at.link->type->issue_key)
        credential.password = NULL;
    return visit_ensure_login(visit, &credential, &mark, error) &&
           (share->password || issue_key(pass, error));
}

bool credential_try(Pass *pass, GError **error)
{
    Share *share = pass->state;
    Visit *visit = &share->visit;
    const Credential credential = share_credential(share);
    if (share->is_current || visit->at.link->type->try_login(&credential, &visit->fault))
        return true;

    if (fault_is(visit->fault, FAULT_NOT_YET) && clock_wall() - share->since < USUAL_DELAY) {
        g_clear_error(&visit->fault);
        pass->longest_retry = SECOND;
        return reason_pending(error);
    }
    if (fault_is(visit->fault, FAULT_NOT_YET))
        return reason_set(error, REASON_RETRYING,
                          "Instance %s does not let the login in yet. Tranche keeps trying; if "
                          "this lasts, ask the platform team.",
                          visit->at.instance);
    if (fault_is(visit->fault, FAULT_DENIED) || fault_is(visit->fault, FAULT_REFUSED))
        return reason_set(
            error, REASON_SERVER_REFUSED,
            "Instance %s does not let the new login in. Ask the platform team to check "
            "who the server, or its pooler, admits.",
            visit->at.instance);
    return reason_set(
        error, REASON_INSTANCE_UNREACHABLE,
        "The login could not be tried at the address that instance %s has for tenants. "
        "Tranche keeps trying; if this lasts, ask the platform team.",
        visit->at.instance);
}

static bool write_secret(Pass *pass, const json_t *wanted, GError **error)
{
    Share *share = pass->state;
    const Tenancy *tenancy = pass->context;
    g_autoptr(GError) failure = NULL;
    owned_write_secret(pass, tenancy->secrets, wanted, share->secret, &failure);
    /* Unless it was refused, someone may have the password by now. */
    share->published |= !reason_is(failure, REASON_SECRET_REFUSED);
    if (failure)
        return fault_pass(error, &failure);
    return true;
}

static bool delete_if_owned(Pass *pass, const char *name, GError **error)
{
    g_autoptr(json_t) secret = NULL;
    if (!kube_find(pass->runtime->kube, &kube_secrets, pass->namespace, name, &secret, error))
        return false;
    g_autoptr(json_t) summary = secret ? published_summary(secret) : NULL;
    /* One that we did publish is ours also when an orphaning deletion has cut it loose. */
    bool owned = json_at(pass->object, "status.binding")
                     ? secret && published_is_ours(summary, pass, NULL)
                     : same(json_text(summary, "uid"), pass->uid);
    return !owned || kube_delete(pass->runtime->kube, &kube_secrets, pass->namespace, name,
                                 json_text(secret, "metadata.uid"), error);
}

static bool delete_earlier(Pass *pass, GError **error)
{
    g_autoptr(GPtrArray) names = earlier_names(pass);
    array_each (char, name, names)
        if (!delete_if_owned(pass, name, error))
            return false;
    return true;
}

static bool publish(Pass *pass, GError **error)
{
    Share *share = pass->state;
    const Credential credential = share_credential(share);
    g_autoptr(json_t) content =
        published_content(pass, share->visit.at.link->type, &credential, error);
    g_autofree char *recipe = content ? recipe_of(pass, error) : NULL;
    if (!recipe)
        return false;

    g_autoptr(json_t) wanted =
        published_secret(pass, content, recipe, share->login, share->serial, share->secret);
    if (!json_equal(wanted, share->secret) &&
        !(visit_check_claim(&share->visit, error) && write_secret(pass, wanted, error)))
        return false;
    drafts_forget(share->visit.tenancy->drafts, share->key_id);
    return delete_earlier(pass, error);
}

bool credential_publish(Pass *pass, GError **error)
{
    Share *share = pass->state;
    if (!share->is_current && !publish(pass, error))
        return false;

    json_put_text(json_child(pass->status, "binding"), "name", published_name(pass));
    json_put_text(pass->status, "instance", share->visit.at.instance);
    g_string_printf(pass->message, "Secret \"%s\" has the credentials.", published_name(pass));
    return true;
}

bool credential_withdraw(Pass *pass, GError **error)
{
    if (!delete_if_owned(pass, published_name(pass), error) || !delete_earlier(pass, error))
        return false;
    json_object_del(pass->status, "binding");
    return true;
}

bool credential_disown(Pass *pass, GError **error)
{
    g_autoptr(GPtrArray) names = earlier_names(pass);
    g_ptr_array_add(names, g_strdup(published_name(pass)));
    array_each (char, name, names) {
        g_autoptr(json_t) secret = NULL;
        bool taken = false;
        if (!fetch(pass, name, &secret, &taken, error))
            return false;
        if (!secret)
            continue;
        published_disown(secret);
        g_autoptr(json_t) written = kube_update(pass->runtime->kube, &kube_secrets, secret, error);
        if (!written)
            return false;
    }
    return true;
}

bool credential_revoke(Visit *visit, const char *login, GError **error)
{
    if (!visit_begin(visit, error) || !visit_check_lease(visit, error))
        return false;
    if (!visit->at.link->type->revoke_login(visit->session, visit->at.tenant, login, &visit->fault))
        return visit_failed(visit, error);
    return visit_refresh_marked(visit, error);
}
