/* Marks and claims. Whatever can be read must be written back to mean the same. */
#include "fuzz.h"

#include "adapters/venues/gcp/lowering/labels.h"
#include "controller/engine/claim.h"
#include "controller/planner/footprint.h"
#include "controller/runtime/succession.h"
#include "controller/tenancy/mark.h"

/* Its header has a Session and a Change of its own. */
json_t *s3_mark_tags(const char *mark, GError **error);
char *s3_mark_read(const json_t *tags);

static char *rewrite_tenant(const char *text)
{
    g_auto(Mark) mark = {0};
    if (!mark_parse(text, &mark))
        return NULL;
    char *written = mark_format(&mark);
    REQUIRE(written, "%s", text);
    return written;
}

static char *rewrite_login(const char *text)
{
    g_auto(LoginMark) mark = {0};
    if (!login_mark_parse(&(Login){.mark = (char *)text}, &mark))
        return NULL;
    char *written = login_mark_format(&mark);
    REQUIRE(written, "%s", text);
    return written;
}

/* The session of this provider is the claim's text. */
static bool read_claim(VenueSession *session, const char *owner G_GNUC_UNUSED, char **text,
                       GError **error G_GNUC_UNUSED)
{
    *text = g_strdup(((GString *)session)->str);
    return true;
}

static bool write_claim(VenueSession *session, const char *owner G_GNUC_UNUSED, const char *text,
                        bool first G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    REQUIRE(text, "no text would remove the claim");
    g_string_assign((GString *)session, text);
    return true;
}

static char *rewrite_claim(const char *text)
{
    static const Provider provider = {.read_claim = read_claim, .write_claim = write_claim};
    g_autoptr(GString) stored = g_string_new(text);
    Account account = {&provider, (VenueSession *)stored};
    g_auto(VenueClaim) claim = {0};
    if (!venue_claim_read(&account, "owner", &claim, NULL))
        return NULL;

    g_autoptr(json_t) footprint = json_object();
    footprint_merge(footprint, claim.footprint);
    g_array_unref(footprint_scopes(footprint, provider_find("aws")->dialect));
    const VenueClaim ours = {"cluster", "namespace", footprint, claim.succession, claim.is_vacated};
    venue_claim_write(&account, "owner", &ours, false, NULL);
    return g_strdup(stored->str);
}

static void require_stable(const char *text, char *(*rewrite)(const char *))
{
    g_autofree char *once = rewrite(text);
    g_autofree char *twice = once ? rewrite(once) : NULL;
    REQUIRE(same(once, twice), "\n%s\n%s", once, twice);
}

static void take_over(const json_t *claim)
{
    const json_t *past = json_at(claim, SUCCESSION_KEY);
    const char *holder = json_text(claim, "cluster");
    succession_has_overtaken(past, "2026-01-01T00:00:00Z_1");
    g_autoptr(json_t) next = succession_next(past, holder, "ours", "nonce");
    REQUIRE(succession_has_met(next, "nonce"), "%s", json_to_text(next));
    REQUIRE(!holder || same(holder, "ours") || succession_has_deposed(next, holder), "%s", holder);
}

/* In the tags of an IAM user, and in GCP's labels. */
static void require_carried(const char *text)
{
    g_autoptr(json_t) tags = s3_mark_tags(text, NULL);
    g_autofree char *read = s3_mark_read(tags);
    REQUIRE(!tags || same(read, text), "%s", read);

    g_autoptr(json_t) marks = json_pack("{ss}", MARK_KEY, text), labels = gcp_labels_of(marks);
    g_autoptr(json_t) again = gcp_tags_of(labels);
    require_equal(again, marks);
}

static void run(const char *text, size_t length G_GNUC_UNUSED)
{
    require_stable(text, rewrite_tenant);
    require_stable(text, rewrite_login);
    require_stable(text, rewrite_claim);
    if (*text && g_utf8_validate(text, -1, NULL))
        require_carried(text);

    g_autoptr(json_t) value = json_from_text(text);
    take_over(value);
    g_free(s3_mark_read(value));
    json_decref(gcp_tags_of(value));
}

static void sow(void)
{
    g_autoptr(json_t) marks = documents_in("tests/fuzz/seeds/marks.yaml");
    json_each (mark, marks)
        seed_value(json_incref(mark));
}

FUZZ_TARGET(marks, run, sow, .runs = 2000, .is_data = true)
