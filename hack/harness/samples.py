"""Blueprints that the benchmark and the tests share."""

from harness.api import Object

RESOURCES_PER_NETWORK = 20

POOL_MEMBER = """
location: {region: {home: {country: USA, area: northwest}}}
networking:
  network: {main: {range: 10.0.0.0/16}}
  subnet: {data: {count: 2, range: 10.0.((count)).0/24}}
managed:
  database:
    server: {engine: postgresql, version: "15", subnets: data}
outputs:
  host: ((managed.database.server.host))
  port: ((managed.database.server.port))
  username: ((managed.database.server.username))
  password: ((managed.database.server.password))
"""


def networks_and_subnets(resources: int) -> Object:
    """The sections of a blueprint in which each network has up to 19 subnets."""
    networks, subnets = {}, {}
    for number in range(resources):
        network, place = divmod(number, RESOURCES_PER_NETWORK)
        prefix, name = f"10.{network % 256}", f"net-{network}"
        if place:
            subnets[f"{name}-{place}"] = {"network": name, "range": f"{prefix}.{place}.0/24"}
        else:
            networks[name] = {"range": f"{prefix}.0.0/16"}
    return {
        "location": {"region": {"home": {"country": "USA", "area": "northwest"}}},
        "networking": {"network": networks, "subnet": subnets},
    }
