"""Keycloak through its admin API and OpenID Connect. A key is a role, described by its value."""

import re
from contextlib import contextmanager, suppress
from urllib.parse import quote

from drivers import Driver, Refused
from harness.services.keycloak import ADMIN, Keycloak, KeycloakError, password_grant, send

# The second is all that the first is not: two secrets a client, a path, a hostname and TLS.
STOCK, FEATURED = "keycloak-stock", "keycloak-featured"
HOSTNAME = "https://sso.example.test/auth"

BUILT_IN = {
    "account",
    "account-console",
    "admin-cli",
    "broker",
    "realm-management",
    "security-admin-console",
}
CHANGE = re.compile(rb"(POST|PUT|DELETE) \S*/admin/")
# A thing with no name, by which the adapter learns of its right. The server never makes it.
QUESTION = re.compile(rb"POST \S*/admin/realms(/\S+/(roles|users))? HTTP.*\r\n\r\n\{\}$", re.DOTALL)


@contextmanager
def refusals():
    try:
        yield
    except KeycloakError as error:
        if 400 <= error.status < 500:
            raise Refused(error) from error
        raise


def grant(secret):
    if "client-id" not in secret:
        return password_grant(secret)
    return {
        "grant_type": "client_credentials",
        "client_id": secret["client-id"],
        "client_secret": secret["client-secret"],
    }


def tokens(secret, **form):
    with refusals():
        return send("POST", secret["token-url"], form=grant(secret) | form)


def admin_api(secret, realm=None):
    """Logs in, and returns a function that calls the admin API of its realm, or of another."""
    token = tokens(secret)["access_token"]
    url = f"{secret['server-url']}/admin/realms/{quote(realm or secret['realm'])}"

    def call(method, path="", body=None):
        with refusals():
            return send(method, url + path, body, token=token)

    return call


class KeycloakDriver(Driver):
    flavours = (STOCK, FEATURED)
    long_flavours = (FEATURED,)
    is_slow = True
    has_read_only = False
    most_logins = 2
    has_sessions = False
    bindings_reach_data = False
    data_lines = ("realm ",)
    data_key = "realm"
    existing_name = "Trade-örders.1"
    adoption_grant = "manage-clients, manage-realm, manage-users"

    @staticmethod
    def new_server(flavour):
        if flavour == STOCK:
            return Keycloak()
        return Keycloak(secret_rotation=True, path="/auth", hostname=HOSTNAME)

    def log_in(self, secret):
        tokens(secret)

    def write(self, secret, key, value):
        role = {"name": key, "description": value}
        change = {"ifResourceExists": "OVERWRITE", "roles": {"realm": [role]}}
        admin_api(secret)("POST", "/partialImport", change)

    def read(self, secret, key):
        roles = admin_api(secret)("GET", "/roles")
        return next((role["description"] for role in roles if role["name"] == key), None)

    def trespass(self, secret, neighbour, key):
        worked = []
        for realm in (neighbour["realm"], "master"):
            call = admin_api(secret, realm)
            attempts = [
                ("GET", "/roles"),
                ("GET", "/clients"),
                ("GET", "/users"),
                ("POST", "/roles", {"name": "intruder"}),
                ("DELETE", f"/roles/{key}"),
                ("DELETE", ""),
            ]
            for attempt in attempts:
                with suppress(Refused):
                    call(*attempt)
                    worked.append((realm, attempt))
            with suppress(Refused):
                url = secret["token-url"].replace(quote(secret["realm"]), quote(realm))
                tokens(secret | {"token-url": url})
                worked.append((realm, "a token"))
        return worked

    def realms(self):
        listed = self.server.root("GET", "?briefRepresentation=true")
        return {each["realm"] for each in listed} - {"master"}

    def records(self):
        return self.server.root("GET", "/master/clients?search=true&clientId=tranche-")

    def contents(self):
        """A client and its twin are one line, and each secret that is a login's is another."""
        lines = {f"record {each['clientId']}" for each in self.records()}
        for realm in self.realms():
            lines.add(f"realm {realm}")
            users = self.server.root("GET", f"/{quote(realm)}/users")
            lines |= {f"user {realm} {user['username']}" for user in users}
            for client in self.server.root("GET", f"/{quote(realm)}/clients"):
                if client["clientId"] not in BUILT_IN:
                    lines.add(f"client {realm} {client['clientId'].removesuffix('_b')}")
                for slot in ("tranche.secret.login", "tranche.secret.rotated.login"):
                    if login := client["attributes"].get(slot):
                        lines.add(f"secret {realm} {login}")
        return lines

    def kept_logins(self):
        every = (self.server.root("GET", f"/{quote(realm)}/clients") for realm in self.realms())
        return {each["clientId"] for clients in every for each in clients if not each["enabled"]}

    def plant_data(self, secret):
        realm = secret["realm"]
        self.server.root("POST", "", {"realm": realm, "enabled": True})
        self.server.root("POST", f"/{realm}/roles", {"name": "theirs"})
        return self._stays(f"/{realm}", f"/{realm}/roles/theirs", f"/{realm}/users")

    def plant_login(self, secret):
        clients = f"/{secret['realm']}/clients"
        self.server.root("POST", clients, {"clientId": secret["client-id"], "secret": "theirs"})
        return self._stays(f"{clients}?clientId={secret['client-id']}")

    def plant_existing(self, name):
        user = {
            "username": "owner",
            "enabled": True,
            "email": "owner@example.test",
            "firstName": "Olive",
            "lastName": "Owner",
            "credentials": [{"type": "password", "value": "theirs"}],
            "clientRoles": {"realm-management": ["realm-admin"]},
        }
        self.server.root("POST", "", {"realm": name, "enabled": True, "users": [user]})
        return {
            "realm": name,
            "server-url": self.server.url,
            "token-url": f"{self.server.url}/realms/{quote(name)}/protocol/openid-connect/token",
            "username": "owner",
            "password": "theirs",
        }

    def grant_adoption(self, name, roles=adoption_grant):
        root = self.server.root
        (admin,) = root("GET", f"/master/users?exact=true&username={ADMIN['username']}")
        (client,) = root("GET", f"/master/clients?clientId={quote(name)}-realm")
        defined = root("GET", f"/master/clients/{client['id']}/roles")
        given = [role for role in defined if role["name"] in roles.split(", ")]
        root("POST", f"/master/users/{admin['id']}/role-mappings/clients/{client['id']}", given)

    def marks(self):
        lines = {each["clientId"] for each in self.records() if "-t_" in each["clientId"]}
        for realm in map(quote, self.realms()):
            for client in self.server.root("GET", f"/{realm}/clients"):
                ours = (name for name in client["attributes"] if name.startswith("tranche"))
                lines |= {f"{name} on {client['clientId']}" for name in ours}
            for kind in ("policies", "profiles"):
                if "tranche" in str(self.server.root("GET", f"/{realm}/client-policies/{kind}")):
                    lines.add(f"{kind} of {realm}")
        return lines

    def _stays(self, *paths):
        before = [self.server.root("GET", path) for path in paths]
        return lambda: [self.server.root("GET", path) for path in paths] == before

    def remove_data(self, secret):
        self.server.root("DELETE", f"/{quote(secret['realm'])}")

    def is_write(self, call):
        return bool(CHANGE.match(call)) and not QUESTION.match(call)

    def clear(self):
        for realm in self.realms():
            self.server.root("DELETE", f"/{quote(realm)}")
        for record in self.records():
            self.server.root("DELETE", f"/master/clients/{record['id']}")
