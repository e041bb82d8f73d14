"""A SliceBinding's client: its tokens, its parameters, and what rotations keep."""

from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from drivers import Refused
from drivers.keycloak import admin_api, tokens
from keycloak_support import change_client, claims, client_of, on_both, on_stock, person
from service_support import END_OVERLAP, ROTATE, Stage
from tenancy import at_once, message, wait_capacity, wait_reasons, wait_stalled

PLANS = [{"name": "small", "maxBindings": 3}, {"name": "large", "maxBindings": 7}]


def offer_ten(world, driver):
    instance = world.instance(driver.server, maxSlices=10)
    return world.wait_ready(world.service(instance, plans=PLANS))


def redirects_to(secret, uri):
    """Whether the server shows its login page to a browser that is to come back there."""
    query = {"client_id": secret["client-id"], "response_type": "code", "redirect_uri": uri}
    url = urlsplit(secret["token-url"].removesuffix("token") + "auth")
    browser = HTTPConnection(url.netloc)
    browser.request("GET", f"{url.path}?{urlencode(query)}")
    status = browser.getresponse().status
    browser.close()
    assert status in (200, 400)
    return status == 200


@on_stock
def test_ten_places_hold_seventy_bindings_whose_tokens_are_their_own_realms(
    world, operator, driver
):
    service = offer_ten(world, driver)
    wait_capacity(world, service, total=10, free=10, maxBindings=70)

    small, large = (world.slice(service, plan=plan["name"]) for plan in PLANS)
    for slice_ in (small, large):
        at_once(lambda _, slice_=slice_: world.binding(world.get(slice_)), range(8))
    bound = wait_reasons(world, "SliceBinding", Provisioned=10, LimitReached=6)["Provisioned"]
    wait_capacity(world, service, used=2, bindings=10, maxBindings=70)

    realms = {each["metadata"]["name"]: world.secret(each) for each in (small, large)}
    for binding in bound:
        secret = world.secret(binding)
        own = realms[binding["spec"]["slice"]]
        (other,) = (each for each in realms.values() if each is not own)
        token = claims(secret)
        assert token["iss"] == secret["issuer"] == f"{driver.server.url}/realms/{own['realm']}"
        assert token["azp"] == secret["client-id"]
        with pytest.raises(Refused):
            tokens(secret | {"token-url": other["token-url"]})
    with pytest.raises(Refused, match="403"):
        admin_api(secret)("GET", "/users")


@pytest.mark.long
@on_stock
def test_seventy_bindings_are_served_and_no_more(world, operator, driver):
    service = offer_ten(world, driver)
    at_once(lambda _: world.slice(service, plan="large"), range(11))
    for slice_ in wait_reasons(world, "Slice", Provisioned=10, NoCapacity=1)["Provisioned"]:
        at_once(lambda _, slice_=slice_: world.binding(slice_), range(8))

    bound = wait_reasons(world, "SliceBinding", Provisioned=70, LimitReached=10)["Provisioned"]
    wait_capacity(world, service, used=10, bindings=70, maxBindings=70)
    assert len({claims(world.secret(each))["azp"] for each in bound}) == 70


@on_stock
def test_parameters_change_what_they_set_and_keep_what_the_tenant_did(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice()
    admin = admin_api(stage.secret(orders))
    first, second, theirs = (f"https://{host}.example.test/back" for host in ("a", "b", "c"))
    asked = {
        "redirectUris": [first],
        "postLogoutRedirectUris": [first, second],
        "webOrigins": ["https://a.example.test"],
    }
    binding = stage.binding(orders, parameters=asked)
    secret = stage.secret(binding)
    assert [redirects_to(secret, uri) for uri in (first, second)] == [True, False]
    assert client_of(admin, secret)["webOrigins"] == asked["webOrigins"]

    admin("POST", "/partialImport", {"users": [person("ada", "lovelace")]})
    as_ada = {"grant_type": "password", "username": "ada", "password": "lovelace"}
    with pytest.raises(Refused, match="direct access"):
        tokens(secret, **as_ada)

    change_client(admin, secret, redirectUris=[first, theirs], description="ours")
    asked = {"redirectUris": [second], "postLogoutRedirectUris": [second], "webOrigins": None}
    world.wait_ready(world.patch(binding, spec={"parameters": asked}))
    assert [redirects_to(secret, uri) for uri in (first, second, theirs)] == [False, True, True]
    client = client_of(admin, secret)
    assert (client["description"], client["webOrigins"]) == ("ours", [])
    assert client["attributes"]["post.logout.redirect.uris"] == second

    asked = {"flows": ["password", "deviceCode"], "requirePkce": True}
    world.wait_ready(world.patch(binding, spec={"parameters": asked}))
    assert claims(secret, **as_ada)["preferred_username"] == "ada"
    assert not stage.admits(secret)
    attributes = client_of(admin, secret)["attributes"]
    assert attributes["oauth2.device.authorization.grant.enabled"] == "true"
    assert attributes["pkce.code.challenge.method"] == "S256"

    # The client is known by its id, whatever is done to it.
    broken = {"clientId": "mine", "enabled": False, "secret": "theirs", "publicClient": True}
    change_client(admin, secret, **broken)
    world.reconcile(binding)
    assert claims(secret, **as_ada)["azp"] == secret["client-id"]
    assert client_of(admin, secret)["id"] == client["id"]

    wild = world.binding(orders, parameters={"redirectUris": ["https://a.example.test*"]})
    assert "Set redirectUris to" in message(wait_stalled(world, wild, "Invalid"))
    change_client(admin, secret, clientId="mine")
    world.delete(binding)
    assert admin("GET", "/clients?clientId=mine") == []
    stage.finish(wild, orders)


def configure(admin, secret):
    """Gives a client one of each thing that shapes its tokens."""
    path = f"/clients/{client_of(admin, secret)['id']}"
    account = admin("GET", f"{path}/service-account-user")["id"]
    config = {"claim.name": "team", "claim.value": "shop", "access.token.claim": "true"}
    mapper = {"name": "team", "protocolMapper": "oidc-hardcoded-claim-mapper", "config": config}
    admin("POST", f"{path}/protocol-mappers/models", mapper | {"protocol": "openid-connect"})

    admin("POST", f"{path}/roles", {"name": "cashier"})
    admin("POST", f"/users/{account}/role-mappings{path}", admin("GET", f"{path}/roles"))
    admin("POST", "/groups", {"name": "staff"})
    group, roles = f"/groups/{admin('GET', '/groups')[0]['id']}", [admin("GET", "/roles/colour")]
    admin("POST", f"{group}/role-mappings/realm", roles)
    admin("PUT", f"/users/{account}{group}")
    admin("POST", f"{path}/scope-mappings/realm", roles)

    scopes = {each["name"]: each["id"] for each in admin("GET", "/client-scopes")}
    admin("DELETE", f"{path}/optional-client-scopes/{scopes['phone']}")
    admin("PUT", f"{path}/default-client-scopes/{scopes['phone']}")
    admin("DELETE", f"{path}/default-client-scopes/{scopes['email']}")
    change_client(admin, secret, fullScopeAllowed=False)


def shape(secret):
    token = claims(secret)
    return {
        "life": round(token["exp"] - token["iat"], -1),
        "scope": set(token["scope"].split()),
        **{key: token.get(key) for key in ("team", "realm_access", "resource_access")},
    }


@on_both
@pytest.mark.long
def test_rotations_and_retain_keep_what_shapes_a_clients_tokens(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice("orders", deletionPolicy="Retain")
    binding = stage.binding(orders)
    first = stage.secret(binding)

    def admin(*call):
        return admin_api(stage.secret(orders))(*call)

    configure(admin_api(stage.secret(orders)), first)
    expected = {
        "life": 300,
        "scope": {"profile", "phone"},
        "team": "shop",
        "realm_access": {"roles": ["colour"]},
        "resource_access": {first["client-id"]: {"roles": ["cashier"]}},
    }
    assert shape(first) == expected
    subject = claims(first)["sub"]

    old = first
    for life in (400, 500, 600):
        new = stage.request(binding, ROTATE)
        assert shape(new) == expected
        if driver.server.secret_rotation:
            assert (new["client-id"], claims(new)["sub"]) == (first["client-id"], subject)
        else:
            assert new["client-id"] in {first["client-id"], first["client-id"] + "_b"}

        # On a client with two secrets, each of these would wipe one but for the policy.
        attributes = {"access.token.lifespan": str(life)}
        change_client(admin, new, attributes=attributes)
        expected["life"] = life
        uris = [f"https://{life}.example.test/"]
        world.wait_ready(world.patch(binding, spec={"parameters": {"redirectUris": uris}}))
        assert redirects_to(old, uris[0])
        assert stage.admits(old)

        stage.request(binding, END_OVERLAP)
        assert not stage.admits(old)
        assert "client.secret.expiration.time" not in client_of(admin, new)["attributes"]
        old = new

    world.delete(orders)
    world.wait_reason(binding, "SliceNotFound")
    orders = world.wait_ready(world.slice(stage.service, "orders", deletionPolicy="Delete"))
    assert shape(stage.secret(world.wait_ready(binding))) == expected
    assert not stage.admits(old)
    stage.finish(binding, orders)
