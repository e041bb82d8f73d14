"""Things of somebody else's, each as like one of Tranche's as can be."""

from harness.objects import secret_manifest


def plant_on_servers(world, promises, service, driver, others=(), **spec):
    """Returns a neighbour: a Ready Slice with data, which must be placed on `driver`'s server.

    Beside it stand a login with the name of a former binding of its, and on every server data with
    the name of a former Slice.
    """
    type_ = driver.server.type
    neighbour, former = (
        world.wait_ready(world.slice(service, f"{name}-{type_}", deletionPolicy="Delete", **spec))
        for name in ("neighbour", "former")
    )
    binding = world.wait_ready(world.binding(neighbour, f"reader-{type_}"))
    login, data = world.secret(binding), world.secret(former)
    world.delete(binding)
    world.delete(former)
    promises.write(neighbour)

    with promises.planting():
        promises.watch_bystander(f"a namesake login on {type_}", driver.plant_login(login))
        for each in (driver, *others):
            promises.watch_bystander(f"namesake data at {each.server.port}", each.plant_data(data))
    theirs = secret_manifest(f"former-{type_}", world.namespace, {"password": "theirs"})
    promises.watch_object(world.api.create(theirs))
    return neighbour
