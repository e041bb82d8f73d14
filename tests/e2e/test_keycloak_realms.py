"""A Slice's realm and its admin user, whatever that admin does to them."""

import json
import time
from urllib.parse import quote

import pytest

from drivers import Refused
from drivers.keycloak import admin_api, refusals, tokens
from harness.objects import is_ready
from harness.process import run
from harness.services.keycloak import DISTRIBUTION, JAVA_HOME, send
from harness.waiting import wait_for
from keycloak_support import on_stock, person
from service_support import KEY, ROTATE, VALUE, Stage
from tenancy import recheck, secret_of, wait_stalled

pytestmark = on_stock


@pytest.mark.long
def test_realms_that_swap_names_get_them_back_and_a_renamed_one_is_deleted(world, driver):
    stage = Stage(world, driver)
    orders, billing = stage.slice(), stage.slice(value="blue")
    ours, theirs = stage.secret(orders), stage.secret(billing)
    settings = {
        "displayName": "Shop",
        "attributes": {"mine": "kept", "cibaInterval": "9", "parRequestUriLifespan": "99"},
        "webAuthnPolicyRpEntityName": "shop",
        "otpPolicyDigits": 8,
        "otpPolicyType": "totp",
        "otpPolicyAlgorithm": "HmacSHA1",
        "eventsEnabled": True,
    }
    admin = admin_api(ours)
    admin("PUT", "", admin("GET") | settings)
    before = driver.server.root("GET", f"/{ours['realm']}")

    def rename(old, new, **more):
        realm = driver.server.root("GET", f"/{old}")
        driver.server.root("PUT", f"/{old}", realm | {"realm": new, **more})

    stage.operator.stop()
    rename(ours["realm"], "é 1")
    rename(theirs["realm"], ours["realm"])
    rename(quote("é 1"), theirs["realm"], enabled=False)
    stage.operator.start()

    wait_for(lambda: stage.admits(ours) and stage.admits(theirs), "both to have their names")
    assert [driver.read(secret, KEY) for secret in (ours, theirs)] == [VALUE, "blue"]
    assert driver.server.root("GET", f"/{ours['realm']}") == before

    # The one that is deleted has a new name, and its neighbour has taken the old.
    stage.operator.stop()
    rename(ours["realm"], "é 2")
    rename(theirs["realm"], ours["realm"])
    world.delete(orders, wait=False)
    stage.operator.start()
    world.wait_gone(orders)
    wait_for(lambda: stage.admits(theirs), "the neighbour to have its name")
    assert driver.realms() == {theirs["realm"]}
    assert driver.read(theirs, KEY) == "blue"
    stage.finish(billing)


def test_retain_ends_the_sessions_of_the_realms_own_users(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice("orders", deletionPolicy="Retain")
    secret = stage.secret(orders)
    user = person("ada", "lovelace") | {"realmRoles": ["offline_access"]}
    admin_api(secret)("POST", "/partialImport", {"users": [user]})
    ada = secret | {"username": "ada", "password": "lovelace"}
    sessions = [tokens(ada), tokens(ada, scope="offline_access")]

    def refresh(session):
        form = {"grant_type": "refresh_token", "refresh_token": session["refresh_token"]}
        with refusals():
            send("POST", secret["token-url"], form=form | {"client_id": "admin-cli"})

    for session in sessions:
        refresh(session)
    # Keycloak dates revocations to the second.
    issued = int(time.time())
    wait_for(lambda: int(time.time()) > issued, "the next second")

    world.delete(orders)
    assert driver.server.root("GET", f"/{secret['realm']}")["enabled"] is False
    assert not stage.admits(ada)

    orders = world.wait_ready(world.slice(stage.service, "orders", deletionPolicy="Delete"))
    assert stage.admits(ada)
    for session in sessions:
        with pytest.raises(Refused):
            refresh(session)
    stage.finish(orders)


def test_the_admin_user_works_under_a_strict_realm_and_is_put_back(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice()
    secret = stage.secret(orders)

    def root(method, path="", body=None):
        return driver.server.root(method, f"/{secret['realm']}{path}", body)

    def user_path():
        (user,) = root("GET", f"/users?exact=true&username={secret['username']}")
        return f"/users/{user['id']}"

    assert len(root("GET", f"{user_path()}/sessions")) == 1  # the driver's, and not Tranche's
    strict = {
        "passwordPolicy": "specialChars(2) and length(64) and passwordHistory(3)",
        "bruteForceProtected": True,
        "failureFactor": 1,
        "permanentLockout": True,
    }
    root("PUT", "", strict)
    action = "/authentication/required-actions/CONFIGURE_TOTP"
    root("PUT", action, root("GET", action) | {"defaultAction": True})

    session = admin_api(secret)
    assert is_ready(world.reconcile(orders))
    assert session("GET")["realm"] == secret["realm"]
    secret = stage.request(orders, ROTATE)

    def take_role():
        (granted,) = root("GET", f"{user_path()}/role-mappings")["clientMappings"].values()
        root("DELETE", f"{user_path()}/role-mappings/clients/{granted['id']}", granted["mappings"])

    def lock_out():
        assert not stage.admits(secret | {"password": "wrong"})
        wait_for(lambda: not root("GET", user_path())["enabled"], "the lock-out")

    for harm in (
        lock_out,
        take_role,
        lambda: root("PUT", user_path(), {"requiredActions": ["UPDATE_PASSWORD"]}),
        lambda: root("DELETE", user_path()),
    ):
        harm()
        with pytest.raises(Refused):
            driver.read(secret, KEY)
        assert is_ready(world.reconcile(orders))
        stage.assert_serves(orders, secret)

    root("PUT", "", {"registrationEmailAsUsername": True})
    world.patch(secret_of(world, orders), stringData={"password": "é &+=%"})
    stage.assert_serves(recheck(world, orders), secret | {"password": "é &+=%"})

    # A Secret that named another issuer than the realm does would not work.
    root("PUT", "", {"attributes": {"frontendUrl": "https://login.example.test"}})
    binding = wait_stalled(world, world.binding(orders), "ServerRefused")
    assert secret_of(world, binding) is None
    assert "the issuer is https://login.example.test/realms/" in stage.operator.log()
    stage.finish(binding, orders)


@pytest.mark.long
def test_keycloaks_own_command_line_works_with_the_secret(world, driver, tmp_path):
    stage = Stage(world, driver)
    secret = stage.secret(stage.slice())
    login = ["--server", secret["server-url"], "--realm", secret["realm"]]
    login += ["--user", secret["username"], "--password", secret["password"]]
    command = [DISTRIBUTION / "bin/kcadm.sh", "get", f"roles/{KEY}", "--no-config", *login]
    result = run(command, env={"JAVA_HOME": str(JAVA_HOME), "HOME": str(tmp_path)})
    assert json.loads(result.stdout)["description"] == VALUE
