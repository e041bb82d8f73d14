"""On every type, no login fails across rotations. test_crash_points.py breaks each step."""

import drivers
from harness.waiting import wait_for
from rotation_support import Client
from service_support import END_OVERLAP, ROTATE, Stage


@drivers.each(usually=["postgresql18", "mysql", "redis"])
def test_no_login_fails_across_three_rotations(world, driver):
    stage = Stage(world, driver, terms={"rotation": {"overlap": "1h"}})
    orders = stage.slice()
    holders = [orders, stage.binding(orders)]
    size = len(driver.contents())
    clients = [Client(stage, holder) for holder in holders]

    with clients[0].running(), clients[1].running():
        for number in range(1, 4):
            for holder, client in zip(holders, clients, strict=True):
                if number >= driver.most_logins:
                    stage.request(holder, END_OVERLAP)
                old = client.held
                assert stage.request(holder, ROTATE)["password"] != old["password"]
                stage.assert_serves(holder, old)
                client.reread()
        for holder in holders:
            stage.request(holder, END_OVERLAP)

    # With nothing to ask for it, and no client that a slow machine could make late.
    stage.change_plan(rotation={"overlap": "1s"})
    for holder in holders:
        stage.request(holder, ROTATE)
    wait_for(lambda: not any(stage.admits(c.held) for c in clients), "the overlaps to end")
    wait_for(lambda: len(driver.contents()) == size, "the old logins to go")
    for holder in holders:
        stage.assert_serves(holder)
    stage.finish(*reversed(holders))
