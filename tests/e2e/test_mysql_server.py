"""MySQL and MariaDB: refused set-ups, admins, TLS, and what a server may ask of Tranche."""

import socketserver
import struct
import threading
from pathlib import Path

import pytest

import drivers
from drivers.mysql import MysqlDriver, is_alive
from harness.pki import Authority
from harness.sandbox import HOST, new_folder
from harness.services.mysql import TENANT_RIGHTS, Mysql
from harness.waiting import wait_for
from mysql_support import both, realm_of, usual
from service_support import END_OVERLAP, ROTATE, Stage
from tenancy import lead, message, recheck, wait_message, wait_stalled

VERIFY = {"mode": "Verify"}


@both
def test_a_server_that_would_not_isolate_tenants_says_why(world, operator, driver):
    server = driver.server
    test_row = "INSERT INTO mysql.db (Host, Db, User, Select_priv) VALUES ('%', 'test', '', 'Y')"
    flaws = [
        ("anonymous accounts", "CREATE USER ''@localhost", "DROP USER ''@localhost"),
        ("such as test", test_row, "DELETE FROM mysql.db WHERE User = ''"),
        ("read-only", "SET GLOBAL read_only = 1", "SET GLOBAL read_only = 0"),
        (
            "lacks EVENT, PROCESS;",
            "REVOKE PROCESS, EVENT ON *.* FROM admin",
            "GRANT PROCESS, EVENT ON *.* TO admin",
        ),
        ("of PUBLIC", "GRANT SELECT ON test.* TO PUBLIC", "REVOKE SELECT ON test.* FROM PUBLIC")
        if driver.is_mariadb
        else (
            "mandatory_roles",
            "SET GLOBAL mandatory_roles = 'r'",
            "SET GLOBAL mandatory_roles = ''",
        ),
    ]
    service = driver.offer(world)
    for complaint, spoil, mend in flaws:
        server.sql(spoil)
        try:
            recheck(world, service)
            wait_message(world, service, complaint)
            wait_stalled(world, service, "ServerRefused")
        finally:
            server.sql(mend)
    world.wait_ready(service)


def test_a_server_without_grant_tables_or_tls_says_so(world, operator):
    server = world.start(Mysql("mariadb"))
    server.options += ["--skip-grant-tables", "--skip-ssl"]
    server.restart()

    open_to_all = world.service(server)
    in_the_clear = world.service(world.instance(server, tls={"mode": "Require"}))
    assert "skip-grant-tables" in message(wait_stalled(world, open_to_all, "ServerRefused"))
    assert "not offer TLS" in message(world.wait_reason(in_the_clear, "InstanceUnreachable"))


@usual
def test_a_database_with_the_realms_name_is_left_alone(world, operator, driver):
    service = driver.offer(world, name="mysql-taken")
    realm = realm_of(driver)
    world.delete(service)
    driver.server.sql(f"CREATE DATABASE {realm}")

    wait_stalled(world, world.service(driver.server, name="mysql-taken"), "Conflict")
    assert driver.server.sql(f"SHOW TABLES FROM {realm}") == []


@usual
def test_an_admin_as_on_rds_has_a_role_and_ends_sessions_by_a_procedure(world, driver):
    server, right = driver.server, "CONNECTION ADMIN" if driver.is_mariadb else "CONNECTION_ADMIN"
    server.sql(
        "CREATE PROCEDURE mysql.rds_kill(id BIGINT) KILL CONNECTION id",
        "CREATE ROLE rds_role",
        f"GRANT {TENANT_RIGHTS}, CREATE USER, PROCESS ON *.* TO rds_role WITH GRANT OPTION",
        "DO 0" if driver.is_mariadb else "GRANT XA_RECOVER_ADMIN ON *.* TO rds_role",
        "CREATE USER rds IDENTIFIED BY 'rds-0f3c9a71'",
        "GRANT rds_role TO rds",
        f"SET DEFAULT ROLE rds_role {'FOR' if driver.is_mariadb else 'TO'} rds",
    )
    keys = {"username": None, "password": None, "rootUser": "rds", "rootPassword": "rds-0f3c9a71"}
    stage = Stage(world, driver, world.instance(server, secret=keys))
    orders = stage.slice()
    binding = stage.binding(orders)
    with driver.connected(stage.secret(binding)) as session:
        world.delete(binding)
        assert not is_alive(session)

    server.sql("DROP PROCEDURE mysql.rds_kill")
    wait_message(world, stage.service, f"lacks {right};")
    server.sql("DROP USER rds", "DROP ROLE rds_role")


@usual
def test_tls_is_verified_by_name_and_by_address(world, operator, driver):
    server = driver.server
    stranger = Authority(new_folder("stranger")).pem

    def service(ca, host=HOST, tls=VERIFY):
        return world.service(world.instance(server, secret={"ca.crt": ca, "host": host}, tls=tls))

    server.sql("SET GLOBAL require_secure_transport = 1", "FLUSH PRIVILEGES")
    try:
        # "127.1" is the server's address in a spelling that its certificate does not have.
        doubted = [service(stranger), service(None), service(server.ca_pem, "127.1")]
        trusted = [service(server.ca_pem), service(server.ca_pem, "localhost")]
        unverified, plain = service(stranger, tls={"mode": "Require"}), world.service(server)

        for each in doubted:
            assert "certificate" in message(world.wait_reason(each, "InstanceUnreachable"))
        wait_stalled(world, plain, "AdminRefused")
        modes = ["VERIFY_IDENTITY", "VERIFY_IDENTITY", "REQUIRED"]
        for each, mode in zip([*trusted, unverified], modes, strict=True):
            secret = world.secret(world.wait_ready(world.slice(each)))
            assert secret["uri"].endswith(f"/{secret['database']}?ssl-mode={mode}")
            assert f"?sslMode={mode}&user={secret['username']}&" in secret["jdbc-url"]
            assert driver.sql(secret, "SHOW STATUS LIKE 'Ssl_cipher'")[0][1]
    finally:
        server.sql("SET GLOBAL require_secure_transport = 0")


@pytest.mark.long
@pytest.mark.parametrize("flavour", MysqlDriver.flavours)
def test_a_server_that_hangs_or_restarts_is_used_again(world, flavour):
    driver = MysqlDriver(world.start(Mysql(flavour, tls=True, durable=True)))
    stage = Stage(world, driver)
    orders = stage.slice()

    driver.server.pause()
    waiting = world.slice(stage.service)
    world.wait_reason(stage.service, "InstanceUnreachable", timeout=60)
    wait_for(
        lambda: "Slice" in stage.operator.log().partition("Lost connection")[2], "a deadline", 60
    )
    driver.server.resume()
    world.wait_ready(waiting)

    secrets = [stage.secret(orders), stage.request(orders, ROTATE)]
    driver.server.restart()
    for secret in secrets:
        stage.assert_serves(orders, secret)
    stage.finish(orders, waiting)


@usual
def test_no_password_is_in_a_statement(world, driver):
    """Leak."""
    server, log = driver.server, new_folder("log") / "general"
    server.sql(f"SET GLOBAL general_log_file = '{log}', GLOBAL general_log = 1")
    stage = Stage(world, driver)
    orders = stage.slice()
    passwords = [stage.secret(orders)["password"], stage.request(orders, ROTATE)["password"]]
    stage.request(orders, END_OVERLAP)

    # A tenant chooses this one.
    chosen = 'it\'s \\ "mine"; -- %L é'
    secret = world.api.get("Secret", orders["metadata"]["name"], world.namespace)
    world.patch(secret, stringData={"password": chosen})
    wait_for(lambda: stage.admits(world.secret(orders)), "the chosen password to be set")
    stage.finish(orders)

    server.sql("SET GLOBAL general_log = 0")
    statements = log.read_text(errors="replace")
    assert "CREATE USER" in statements
    assert [p for p in (*passwords, "mine", server.admin_password) if p in statements] == []


class Demanding(socketserver.StreamRequestHandler):
    """Asks for a way of logging in, or accepts the login and asks for a file."""

    def send(self, number, payload):
        self.wfile.write(struct.pack("<I", len(payload) | number << 24) + payload)

    def receive(self):
        return self.rfile.read(int.from_bytes(self.rfile.read(4)[:3], "little"))

    def handle(self):
        abilities = struct.pack("<HBHHB10x", 0xF7FF, 45, 2, 0x00FF, 21)
        salt = b"x" * 12 + b"\0mysql_native_password\0"
        self.send(0, b"\x0a8.4.0\0" + bytes(4) + b"x" * 8 + b"\0" + abilities + salt)
        self.receive()
        if self.server.demand.startswith(b"\xfe"):
            self.send(2, self.server.demand)
        else:
            self.send(2, bytes(7))
            self.receive()
            self.send(1, self.server.demand)
        self.server.answers.append(self.receive())


@drivers.each("mysql", only=["mysql"])
@pytest.mark.parametrize("wanted", ["file", "mysql_clear_password", "dialog", "mysql_old_password"])
def test_a_server_gets_no_file_and_has_no_plugin_loaded(world, operator, driver, wanted):
    private = new_folder("private") / "file"
    private.write_text("private")
    with socketserver.ThreadingTCPServer((HOST, 0), Demanding) as mock:
        mock.daemon_threads, mock.answers = True, []
        plugin = b"\xfe" + wanted.encode() + b"\0" + b"x" * 20 + b"\0"
        mock.demand = b"\xfb" + bytes(private) if wanted == "file" else plugin
        threading.Thread(target=mock.serve_forever, args=[0.02], daemon=True).start()
        world.service(world.instance(driver.server, port=mock.server_address[1]))
        wait_for(lambda: mock.answers, "the operator's answer")
        mock.shutdown()

    assert set(mock.answers) == {b""}
    loaded = Path(f"/proc/{operator.process.pid}/maps").read_text()
    plugins = {line.rsplit("/", 1)[1] for line in loaded.splitlines() if "/plugin/" in line}
    assert plugins == {"caching_sha2_password.so"}


@both
def test_an_admin_with_all_privileges_needs_only_the_grant_option_beside(world, driver):
    server, login = driver.server, {"username": "dba", "password": "a-long-password"}
    server.sql("CREATE USER dba IDENTIFIED BY 'a-long-password'", "GRANT ALL ON *.* TO dba")
    try:
        lead(world)
        plans = [{"name": "default", "deletionPolicy": "Delete"}]
        service = world.service(world.instance(server, secret=login), plans=plans)
        wait_message(world, service, "the admin lacks GRANT OPTION;")

        server.sql("GRANT ALL ON *.* TO dba WITH GRANT OPTION")
        orders = world.wait_ready(world.slice(service))
        everywhere, at_home = driver.sql(world.secret(orders), "SHOW GRANTS")
        assert everywhere.startswith("GRANT USAGE ON *.* ")
        assert at_home.startswith(f"GRANT ALL PRIVILEGES ON `{world.secret(orders)['database']}`.")
        assert "GRANT OPTION" not in everywhere + at_home
        world.delete(orders)
        world.delete(service)
    finally:
        server.sql("DROP USER dba")
