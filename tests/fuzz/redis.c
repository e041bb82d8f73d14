/* The lines of ACL LIST, and the text of INFO. */
#include "fuzz.h"

#include "adapters/services/redis/redis.h"

static void run(const char *text, size_t length G_GNUC_UNUSED)
{
    g_autoptr(json_t) groups = json_pack("{s[sss] s[s] s[s] s[]}", "@all", "get", "set", "acl",
                                         "@read", "get", "acl", "acl|list", "get");
    g_autoptr(json_t) meanings = json_object();
    Session session = {&(Site){.realm = "r"}, .groups = groups, .meanings = meanings};

    REQUIRE(redis_rules_agree(&session, text, text), "%s", text);
    /* A right that someone has added is never taken for the rule that we wrote. */
    g_autofree char *widened = g_strconcat(text, " +flushall", NULL);
    REQUIRE(strstr(text, "flushall") || !redis_rules_agree(&session, widened, text), "%s", text);
    REQUIRE(!redis_rule_is_open(&session, text) || strstr(text, "nopass"), "%s", text);
    g_free(redis_rule_cargo(&session, text));
    json_decref(resp_info(text));

    g_autoptr(json_t) record = json_object();
    json_put_text(record, "mark", text);
    g_autofree char *rule = redis_carrier_rule(&session, record);
    g_autofree char *cargo = redis_rule_cargo(&session, rule);
    g_autoptr(json_t) carried = json_from_text(cargo);
    require_equal(carried, record);
}

static void sow(void)
{
    seed_text("on nopass #ab %R~t:* resetchannels &t:* -@all +@read +acl -acl|list (~a +set)");
    seed_text("off ~tranche:r:record:e30= resetchannels -@all");
    seed_text("# Server\r\nredis_version:7.0.0\r\n");
}

FUZZ_TARGET(redis_rule, run, sow, .runs = 2000)
