"""The admin, its token, and the server's address."""

import re
import shutil

import pytest

from drivers.keycloak import HOSTNAME, KeycloakDriver, admin_api
from harness.objects import is_ready, reason
from harness.pki import Authority
from harness.services.keycloak import ADMIN, LEAST_RIGHTS, ROOT, Keycloak
from harness.waiting import wait_for
from harness.world import unique
from keycloak_support import claims, on_featured, on_stock, other_admin
from service_support import END_OVERLAP, ROTATE, Stage
from tcp_proxy import TcpProxy
from tenancy import at_once, lead, message, recheck, wait_capacity, wait_reasons, wait_stalled

NO_USER = {"username": None, "password": None}


def refusal(world, instance, wanted="ServerRefused"):
    return message(world.wait_reason(world.service(instance), wanted))


def token_sizes(proxy):
    return [len(token) for call in proxy.calls for token in re.findall(rb"Bearer (\S+)", call)]


@on_stock
@pytest.mark.long
def test_a_set_up_that_would_not_do_is_refused_with_the_cure(world, operator, driver):
    server = driver.server
    for kept, lacking in (("realmRoles", "manage-clients"), ("clientRoles", "create-realm")):
        with other_admin(server, **{kept: LEAST_RIGHTS[kept]}) as login:
            assert f"the role {lacking}" in refusal(world, world.instance(server, secret=login))
    for settings, cure in (({"path": "/auth"}, "setting path"), ({"publicUrl": "sso"}, "https://")):
        assert cure in refusal(world, world.instance(server, settings=settings))
    assert driver.contents() == set()


@on_stock
def test_admin_secrets_work_as_other_tools_write_them(world, operator, driver):
    server = driver.server
    variables = {f"KC_BOOTSTRAP_ADMIN_{key.upper()}": value for key, value in ROOT.items()}
    whole = world.service(world.instance(server, secret=NO_USER | variables))
    assert world.wait_ready(whole)["status"]["instances"][0]["version"].startswith("26.")

    with other_admin(server, "user", **LEAST_RIGHTS) as login:
        chart = NO_USER | {"url": None, "admin-password": login["password"]}
        instance = world.instance(server, secret=chart, host=server.host, port=server.port)
        (status,) = world.wait_ready(world.service(instance))["status"]["instances"]
        assert status["version"] == "undisclosed"


@on_stock
@pytest.mark.long
def test_the_admin_may_be_a_client_once_its_tokens_are_light(world, driver, proxy):
    """Many realms."""
    root, name = driver.server.root, unique("admin")
    client = {"clientId": name, "secret": "s3cret", "serviceAccountsEnabled": True}
    account = {"username": f"service-account-{name}", "serviceAccountClientId": name}
    contents = {"clients": [client], "users": [account | {"enabled": True} | LEAST_RIGHTS]}
    root("POST", "/master/partialImport", contents)
    path = f"/master/clients/{root('GET', f'/master/clients?clientId={name}')[0]['id']}"
    keys = NO_USER | {"client-id": name, "client-secret": "s3cret"}

    operator = lead(world)
    service = world.service(proxy.instance(world, secret=keys))
    assert "lightweight access token" in message(wait_stalled(world, service, "ServerRefused"))

    light = {"attributes": {"client.use.lightweight.access.token.enabled": "true"}}
    root("PUT", path, client | light)
    world.wait_ready(service)
    size = token_sizes(proxy)[-1]
    orders = world.wait_ready(world.slice(service))
    driver.log_in(world.secret(orders))

    # The next operator's token is that of an admin with one realm more.
    operator.restart()
    assert is_ready(world.reconcile(orders))
    assert token_sizes(proxy)[-1] <= size
    root("DELETE", path)


@pytest.mark.long
@pytest.mark.timeout(3600)
@on_stock
def test_the_token_still_fits_with_150_realms(world, driver, proxy):
    """Many realms."""
    operator = lead(world, drift_interval="30s")
    service = driver.offer(world, proxy.instance(world, maxSlices=150))
    at_once(lambda _: world.slice(service), range(150))
    slices = wait_reasons(world, "Slice", timeout=2400, Provisioned=150)["Provisioned"]

    operator.restart()
    recheck(world, service)
    wait_capacity(world, service, used=150, free=0)
    driver.log_in(world.secret(world.wait_ready(world.binding(slices[-1]))))
    assert max(token_sizes(proxy)) < 1024
    assert len(driver.realms()) == 150


@on_stock
def test_one_login_serves_many_surveys_and_an_ended_session_is_replaced(world, driver, proxy):
    server = driver.server
    with other_admin(server, **LEAST_RIGHTS) as login:
        stage = Stage(world, driver, proxy.instance(world, secret=login))
        for _ in range(4):
            recheck(world, stage.service)

        def logins():
            return sum(b"grant_type=password" in call for call in proxy.calls)

        assert logins() <= 2  # a slow machine may outlast a token
        before = logins()
        (user,) = server.root("GET", f"/master/users?username={login['username']}")
        server.root("POST", f"/master/users/{user['id']}/logout")
        assert is_ready(recheck(world, stage.service))
        assert logins() > before
        assert "instance not ready" not in stage.operator.log()


@on_stock
def test_a_realm_that_a_new_admin_cannot_see_is_not_taken_for_lost(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice()
    secret, admin = stage.secret(orders), world.admin_secret(stage.service)

    with other_admin(driver.server, **LEAST_RIGHTS) as login:
        world.patch(admin, stringData=login)
        wait_stalled(world, orders, "Conflict")
        world.delete(orders, wait=False)
        wait_for(lambda: "has lost its roles" in stage.operator.log(), "the deletion to be held")
        assert reason(world.get(orders)) != "Provisioned"
        stage.assert_serves(orders, secret)

        world.patch(admin, stringData=ADMIN)
        world.wait_gone(orders)
    stage.finish()


@on_featured
def test_tls_is_verified_and_the_issuer_is_the_servers_own_name(world, operator, driver, tmp_path):
    server = driver.server

    def instance(ca, host=server.host, **fields):
        keys = {"url": f"https://{host}:{server.tls_port}/auth", "ca.crt": ca}
        return world.instance(server, secret=keys, **{"tls": {"mode": "Verify"}} | fields)

    stranger = Authority(tmp_path).pem
    for wrong in (instance(stranger), instance(None), instance(server.authority.pem, "localhost")):
        assert "certificate" in refusal(world, wrong, "InstanceUnreachable")
    driver.offer(world, instance(stranger, tls={"mode": "Require"}))

    orders = world.wait_ready(world.slice(driver.offer(world, instance(server.authority.pem))))
    ours, client = world.secret(orders), world.secret(world.wait_ready(world.binding(orders)))
    realm, reached = ours["realm"], f"https://{server.host}:{server.tls_port}/auth"
    for secret in (ours, client):
        assert secret["ca.crt"] == server.authority.pem
        assert secret["token-url"] == f"{reached}/realms/{realm}/protocol/openid-connect/token"
        plain = secret | {"token-url": secret["token-url"].replace(reached, server.url)}
        assert claims(plain)["iss"] == secret["issuer"] == f"{HOSTNAME}/realms/{realm}"
    assert ours["console-url"] == f"{HOSTNAME}/admin/{realm}/console/"
    assert ours["admin-url"] == f"{reached}/admin/realms/{realm}"


@pytest.mark.long
@pytest.mark.timeout(900)
def test_a_binding_leaves_its_twin_when_the_server_gains_the_feature(world):
    before, after = world.start(Keycloak()), Keycloak(secret_rotation=True)
    stage = Stage(world, KeycloakDriver(before))
    binding = stage.binding(stage.slice())
    first = stage.secret(binding)
    stage.request(binding, ROTATE)
    on_twin = stage.request(binding, END_OVERLAP)
    assert on_twin["client-id"] == first["client-id"] + "_b"

    before.stop()
    shutil.copytree(before.folder / "data/h2", after.folder / "data/h2", dirs_exist_ok=True)
    after.port, after.url, after.root = before.port, before.url, before.admin_api(ROOT)
    world.start(after)
    wait_for(lambda: world.secret(binding)["client-id"] == first["client-id"], "the move", 90)
    moved = stage.secret(binding)
    assert moved["password"] == on_twin["password"]

    rotated = stage.request(binding, ROTATE)
    assert rotated["client-id"] == first["client-id"]
    secrets = (on_twin, moved, rotated, first)
    assert [stage.admits(each) for each in secrets] == [True, True, True, False]
    stage.request(binding, END_OVERLAP)
    assert [stage.admits(each) for each in secrets] == [False, False, True, False]


@pytest.mark.long
@pytest.mark.timeout(900)
def test_a_realm_that_no_url_can_name_is_reported_and_nothing_is_sent_there(world):
    """On a server of its own, since nobody can delete that realm."""
    driver = KeycloakDriver(world.start(Keycloak()))
    with TcpProxy(driver.server) as proxy:
        stage = Stage(world, driver, proxy.instance(world))
        orders = stage.slice()
        proxy.calls.clear()
        admin_api(stage.secret(orders))("PUT", "", {"realm": ".."})

        wait_stalled(world, orders, "ServerRefused")
        assert "which no URL can name" in stage.operator.log()
        assert list(filter(driver.is_write, proxy.calls)) == []
