"""What is particular to adopting a vhost, a bucket and a realm."""

from urllib.parse import quote

import pytest

import drivers
from adoption_support import adopt, assert_refused, plant, purge, release, run_import, unmarked
from drivers.keycloak import admin_api
from drivers.rabbitmq import segment
from service_support import END_OVERLAP, KEY, ROTATE, VALUE, Stage
from tenancy import name_of, recheck, wait_message

pytestmark = pytest.mark.long


@drivers.each("rabbitmq")
def test_the_default_vhost_keeps_its_settings(world, driver):
    call, path = driver.server.call, "vhosts/%2F"
    at_first = call("GET", path)
    plant(driver, "/")
    call("PUT", path, {"description": "theirs", "tags": ["prod"], "default_queue_type": "quorum"})
    call("POST", f"{path}/deletion/protection", {})
    call("PUT", "vhost-limits/%2F/max-queues", {"value": 7})

    def settings():
        vhost = call("GET", path)
        kept = [vhost[k] for k in ("description", "default_queue_type", "protected_from_deletion")]
        return kept, call("GET", "vhost-limits/%2F"), call("GET", "operator-policies/%2F")

    try:
        before, stage = settings(), Stage(world, driver)
        orders = world.wait_ready(adopt(stage, "/"))
        recheck(world, orders)
        assert stage.secret(orders)["uri"].endswith("/%2F")
        stage.assert_serves(orders)
        assert settings() == before

        release(stage, orders)
        assert settings() == before
        assert call("GET", path)["tags"] == ["prod"]
    finally:
        call("DELETE", f"{path}/deletion/protection")
        call("DELETE", "vhost-limits/%2F/max-queues")
        call("DELETE", f"queues/%2F/{KEY}")
        call("PUT", path, {k: at_first[k] for k in ("description", "tags", "default_queue_type")})


@drivers.each("rabbitmq")
def test_an_edited_dossier_gives_no_other_vhost(world, driver):
    call = driver.server.call
    plant(driver)
    stage = Stage(world, driver)
    orders = world.wait_ready(adopt(stage, driver.existing_name))
    theirs = stage.secret(stage.slice("billing"))

    (dossier,) = (p for p in call("GET", "global-parameters") if "_orders_" in p["name"])
    value = dossier["value"] | {"vhost": theirs["vhost"]}
    call("PUT", f"global-parameters/{segment(dossier['name'])}", {"value": value})
    world.wait_reason(orders, "Conflict")
    assert driver.trespass(stage.secret(orders), theirs, KEY) == []


@drivers.each("s3")
def test_an_adopted_bucket_is_never_written_to_and_is_purged_only_with_the_rights(world, driver):
    server, name = driver.server, driver.existing_name
    old = plant(driver, granted=False)
    server.allow_admin(name, "s3:*")
    allowance = server.policy["Statement"][-1]
    elsewhere = {"LocationConstraint": "ap-south-1"}
    server.client("s3", "ap-south-1").create_bucket(
        Bucket="far", CreateBucketConfiguration=elsewhere
    )
    server.allow_admin("far", "s3:GetBucketTagging")
    stage = Stage(world, driver, terms={"parameters": {"expireAfterDays": 1, "versioning": True}})
    since = server.mark()

    assert_refused(stage, name, "In the permissions boundary, allow s3:")
    assert_refused(stage, "trade*", "there is no bucket")
    assert "its own region" in unmarked(stage)["far"]
    server.widen_boundary(name)
    orders = world.wait_ready(adopt(stage, name))
    recheck(world, orders)
    world.delete(orders)
    world.wait_until(stage.service, lambda o: o["status"].get("retained"), "to list it")
    assert [call.action for call in server.writes(since) if call.service == "s3"] == []

    allowance["Action"] = ["s3:GetBucketTagging", "s3:Delete*Version"]
    with pytest.raises(AssertionError, match=r"Allow it .*s3:DeleteBucket"):
        purge(stage, orders)
    assert driver.read(old, KEY) == VALUE


@drivers.each("s3")
def test_a_release_names_the_rights_that_it_lacks_and_keeps_other_tags(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice()
    bucket, theirs = {"Bucket": stage.secret(orders)["bucket"]}, {"Key": "team", "Value": "<shop>"}
    tags = [*driver.s3.get_bucket_tagging(**bucket)["TagSet"], theirs]
    driver.s3.put_bucket_tagging(**bucket, Tagging={"TagSet": tags})
    before, statements = driver.marks(), driver.server.policy["Statement"]

    statements.append({"Effect": "Deny", "Action": "s3:PutBucketTagging", "Resource": "*"})
    with pytest.raises(AssertionError, match="lacks s3:PutBucketTagging"):
        release(stage, orders)
    assert driver.marks() == before

    statements.pop()
    release(stage, orders)
    assert driver.s3.get_bucket_tagging(**bucket)["TagSet"] == [theirs]


@drivers.each(where=lambda driver: driver.data_key)
def test_another_service_cannot_adopt_the_same(world, driver):
    name = driver.existing_name
    plant(driver)
    stage = Stage(world, driver)
    orders = world.wait_ready(adopt(stage, name))

    stage.service = driver.offer(world)
    assert name not in unmarked(stage)
    assert_refused(stage, name, "tenant's")
    stage.assert_serves(orders)


@drivers.each("keycloak")
def test_an_adopted_realm_is_checked_first_and_never_changed(world, driver):
    name, root = driver.existing_name, driver.server.root
    old, realm = plant(driver, granted=False), f"/{quote(driver.existing_name)}"
    stage = Stage(world, driver)
    assert "master" not in unmarked(stage)
    assert_refused(stage, "master", "administers the server")

    driver.grant_adoption(name, "view-realm, view-users, view-clients")
    assert unmarked(stage)[name].endswith(": manage-clients, manage-realm, manage-users")
    driver.grant_adoption(name, "manage-realm, manage-clients")
    assert unmarked(stage)[name].endswith(": manage-users")
    driver.grant_adoption(name)

    (cli,) = root("GET", f"{realm}/clients?clientId=admin-cli")
    profile = root("GET", f"{realm}/users/profile")
    badge = {"name": "badge", "required": {"roles": ["user"]}, "permissions": {"edit": ["user"]}}
    own_url = {"attributes": {"frontendUrl": "https://login.example.test"}}
    for path, unfit, fit, cause in [
        ("", {"enabled": False}, {"enabled": True}, "is disabled"),
        ("", own_url, {"attributes": {"frontendUrl": ""}}, "frontend URL"),
        (f"/clients/{cli['id']}", cli | {"enabled": False}, cli, "admin-cli"),
        ("/users/profile", {"attributes": [*profile["attributes"], badge]}, profile, "badge"),
    ]:
        root("PUT", realm + path, unfit)
        assert cause in unmarked(stage)[name]
        root("PUT", realm + path, fit)

    before, owner = root("GET", realm), admin_api(old)
    orders = world.wait_ready(adopt(stage, name))
    binding = stage.binding(orders)
    world.delete(orders)
    assert owner("GET") == before, "the owner's session goes on, in a realm that is as it was"
    orders = world.wait_ready(adopt(stage, name))
    stage.assert_serves(binding, stage.request(world.wait_ready(binding), ROTATE))

    # Another realm that takes the name does not become the Slice's, nor get its passwords.
    root("PUT", realm, {"realm": "renamed"})
    driver.plant_existing(name)
    driver.grant_adoption(name)
    wait_message(world, orders, "renamed or disabled")
    world.delete(orders)
    assert [user["username"] for user in root("GET", f"{realm}/users")] == ["owner"]
    assert [user["username"] for user in root("GET", "/renamed/users")] == ["owner"]
    assert name_of(orders) in str(driver.marks())


@drivers.each("keycloak")
def test_a_realm_with_strict_rules_for_people_is_adopted(world, driver):
    name, root = driver.existing_name, driver.server.root
    plant(driver)
    realm = f"/{quote(name)}"
    rules = {
        "registrationEmailAsUsername": True,
        "verifyEmail": True,
        "bruteForceProtected": True,
        "passwordPolicy": "length(80) and specialChars(3) and passwordHistory(3)",
    }
    root("PUT", realm, rules)
    for alias in ("CONFIGURE_TOTP", "TERMS_AND_CONDITIONS", "UPDATE_PASSWORD"):
        path = f"{realm}/authentication/required-actions/{alias}"
        root("PUT", path, root("GET", path) | {"enabled": True, "defaultAction": True})

    before, stage = root("GET", realm), Stage(world, driver)
    orders = world.wait_ready(adopt(stage, name))
    for holder in (orders, stage.binding(orders)):
        stage.assert_serves(holder)
        stage.assert_serves(holder, stage.request(holder, ROTATE, END_OVERLAP))
    release(stage, orders)
    assert root("GET", realm) == before


@drivers.each("s3")
def test_import_prints_the_first_of_too_many(world, driver):
    from harness.aws import emulator

    with emulator.LOCK:
        for number in range(2001):
            emulator.backend("s3").create_bucket(f"far{number}", "ap-south-1")
    driver.server.allow_admin("far*", "s3:GetBucketTagging")
    stage = Stage(world, driver)
    printed = run_import(stage)
    assert "Only the first 2000 are listed" in printed
    assert printed.count("its own region") == 2000
