"""What is not marked as ours is never changed, and a claim keeps other clusters out."""

import json

import pytest

from aws_support import survey
from blueprint_support import (
    BUCKET,
    BUCKET_NAME,
    DISK,
    NETWORK,
    OUTPUTS,
    PATIENCE,
    SUBNET,
    VM,
    VM_WITH_SECRET,
    Site,
    at,
    plan_of,
)
from harness.aws import REGION
from harness.objects import is_ready
from harness.waiting import wait_for
from tenancy import export, message, secret_of


def read_claim(cloud):
    name = cloud.one("parameters")["Name"]
    return json.loads(cloud.client("ssm").get_parameter(Name=name)["Parameter"]["Value"])


def write_claim(cloud, text):
    name = cloud.one("parameters")["Name"]
    cloud.client("ssm").put_parameter(Name=name, Value=text, Type="String", Overwrite=True)


def delete_claim(cloud):
    cloud.client("ssm").delete_parameter(Name=cloud.one("parameters")["Name"])


def give_claim_away(cloud):
    write_claim(cloud, json.dumps(read_claim(cloud) | {"cluster": "another-cluster"}))


def test_unmarked_things_that_have_our_names_are_left_alone(world):
    """Ownership."""
    site = Site(world)
    cloud, pieces = site.cloud, (VM_WITH_SECRET, at("storage.blobstore.assets", {}))
    first = site.apply(*pieces, name="shop")
    ours = {kind: found[0] for kind, found in cloud.inventory().items()}
    site.delete_without_trace(first)

    iam, trust = cloud.client("iam"), json.dumps(ours["roles"]["AssumeRolePolicyDocument"])
    iam.create_role(RoleName=ours["roles"]["RoleName"], AssumeRolePolicyDocument=trust)
    cloud.client("secretsmanager").create_secret(Name=ours["secrets"]["Name"], SecretString="own")
    cloud.client("s3").create_bucket(
        Bucket=ours["buckets"]["Name"], CreateBucketConfiguration={"LocationConstraint": REGION}
    )
    # moto remembers the tags of a bucket that was deleted.
    cloud.client("s3").delete_bucket_tagging(Bucket=ours["buckets"]["Name"])
    theirs = survey(cloud)

    with site.untouched():
        refused = site.create(*pieces, name="shop")
        site.says(refused, "Conflict", "its role is", "its secret is", "its bucket is")
        site.delete(refused)
    assert survey(cloud) == theirs


def test_the_second_of_two_blueprints_with_one_bucket_is_refused(world):
    """Ownership."""
    site = Site(world)
    winner = site.apply(BUCKET, name="shop")
    before = survey(site.cloud)
    public = at("storage.blobstore.assets", "{public_read: true}")

    with site.untouched():
        loser = site.create(BUCKET, public, name="shop", namespace=world.new_namespace())
        refusal = message(site.says(loser, "Conflict", "storage.blobstore.assets"))
        site.delete(loser)
        assert is_ready(site.look(winner))
    assert survey(site.cloud) == before
    assert world.namespace not in refusal


@pytest.mark.parametrize("region", [REGION, "us-east-1"])
def test_the_loser_of_a_race_for_one_bucket_leaves_it_alone(world, region):
    """Ownership. In us-east-1, S3 lets an account create its own bucket again."""
    site = Site(world)
    place = at("location.region.home", {"country": None, "area": None, "aws": region})
    hold = site.cloud.hold("CreateBucket")
    loser = site.create(BUCKET, place)
    hold.wait(PATIENCE)
    winner = site.apply(BUCKET, place)
    marks = site.cloud.one("buckets")["Tags"]

    hold.release()
    site.says(loser, "Conflict")
    site.delete(loser)
    assert site.cloud.one("buckets")["Tags"] == marks
    assert is_ready(site.look(winner))


def test_what_has_lost_its_marks_since_the_last_listing_is_not_deleted(world):
    site = Site(world, drift_interval="1h")
    blueprint = site.apply(DISK, BUCKET)
    volume = site.cloud.one("volumes")
    marks = [{"Key": key} for key in volume["Tags"]]
    site.cloud.client("ec2").delete_tags(Resources=[volume["VolumeId"]], Tags=marks)
    site.cloud.client("s3").delete_bucket_tagging(Bucket=BUCKET_NAME)

    site.delete(blueprint)
    assert site.census() == {"buckets": 1, "volumes": 1}


def test_blueprints_with_the_same_objects_keep_apart(world):
    site = Site(world)
    places = [("shop", world.namespace), ("shop", world.new_namespace()), ("mail", world.namespace)]
    pieces = (SUBNET, OUTPUTS, at("storage.blobstore.assets", {}))
    gone, *kept = [
        site.ready(b) for b in [site.create(*pieces, name=n, namespace=s) for n, s in places]
    ]

    site.delete(gone)
    assert site.census() == {"buckets": 2, "parameters": 2, "subnets": 2, "vpcs": 2}
    assert {vpc["VpcId"] for vpc in site.cloud.all("vpcs")} == {
        world.secret(secret_of(world, each))["network"] for each in kept
    }


def test_readonly_objects_are_never_changed(world):
    site = Site(world)
    cloud, ec2 = site.cloud, site.cloud.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.8.0.0/16")["Vpc"]["VpcId"]
    lobby = ec2.create_subnet(VpcId=vpc, CidrBlock="10.8.0.0/24")["Subnet"]["SubnetId"]
    ec2.create_tags(Resources=[lobby], Tags=[{"Key": "Name", "Value": "lobby"}])
    cloud.client("s3").create_bucket(
        Bucket=BUCKET_NAME, CreateBucketConfiguration={"LocationConstraint": REGION}
    )
    before = survey(cloud)
    borrowed = (
        at("location.folder.main", "{tags: {team: shop}}"),
        at("networking.network.core", {"readonly": True, "venue": {"aws": {"id": vpc}}}),
        at("networking.subnet.lobby", "{readonly: true}"),
        at("storage.blobstore.assets", {"readonly": True, "name": BUCKET_NAME}),
    )

    blueprint = site.apply(*borrowed, at("networking.subnet.apps", "{range: 10.8.1.0/24}"))
    with site.untouched():
        site.says(site.edit(blueprint, at("networking.subnet.lobby", "{name: hall}")), "Invalid")
    site.ready(site.edit(blueprint, at("networking.subnet.lobby", None), storage=None))
    site.delete(blueprint)

    assert survey(cloud) == before
    named = {text for call in cloud.writes() for text in call.texts()}
    assert not named & {lobby, BUCKET_NAME}


# The claim


def test_another_clusters_claim_stops_every_change(world):
    site = Site(world)
    blueprint = site.apply(SUBNET)
    ours = read_claim(site.cloud)
    give_claim_away(site.cloud)

    with site.untouched():
        site.cloud.client("ec2").delete_subnet(SubnetId=site.cloud.one("subnets")["SubnetId"])
        site.says(blueprint, "Conflict", "another cluster")
        site.says(site.edit(blueprint, DISK), "Conflict", "another cluster")
        world.delete(blueprint, wait=False)
        site.let_pass()
        site.says(blueprint, "Conflict", "another cluster")

    write_claim(site.cloud, json.dumps(ours))
    site.gone(blueprint)
    assert site.census() == {}


@pytest.mark.parametrize("ending", ["shrinks", "is removed"])
def test_a_claim_that_is_taken_during_an_apply_stays_taken(world, ending):
    site = Site(world)
    blueprint = site.apply(SUBNET)
    hold = site.cloud.hold("DeleteSubnet")
    if ending == "shrinks":
        site.edit(blueprint, at("networking.subnet", None), approval="Never")
    else:
        world.delete(blueprint, wait=False)

    hold.wait(PATIENCE)
    give_claim_away(site.cloud)
    taken = read_claim(site.cloud)
    hold.release()
    site.says(blueprint, "Conflict", "another cluster")
    assert read_claim(site.cloud) == taken


def test_a_second_cluster_gets_the_resources_only_once_the_claim_is_removed(world):
    """Restore."""
    site = Site(world)
    site.delete(site.apply(SUBNET, BUCKET, name="shop", deletionPolicy="Retain"))
    give_claim_away(site.cloud)

    with site.untouched():
        site.delete(site.says(site.create(SUBNET, BUCKET, name="shop"), "Conflict"))
        heir = site.says(site.create(SUBNET, BUCKET, name="shop"), "Conflict", "another cluster")

    since = site.cloud.mark()
    delete_claim(site.cloud)
    site.ready(heir)
    assert site.written(since) == ["PutParameter"]


def test_a_claim_that_cannot_be_read_is_not_overwritten(world):
    site = Site(world)
    blueprint = site.apply(NETWORK)
    write_claim(site.cloud, json.dumps(read_claim(site.cloud) | {"format": 2}))

    with site.untouched():
        site.says(site.edit(blueprint, SUBNET), "Conflict", "a later version of Tranche")


def test_a_claim_that_was_deleted_is_written_again(world):
    site = Site(world)
    blueprint = site.apply(SUBNET, BUCKET)
    claim, since = read_claim(site.cloud), site.cloud.mark()

    delete_claim(site.cloud)
    assert is_ready(site.look(blueprint))
    assert read_claim(site.cloud) == claim

    with site.stopped():
        delete_claim(site.cloud)
    site.wait_calls("PutParameter", 2, since)
    assert read_claim(site.cloud) == claim
    assert site.written(since) == ["PutParameter"] * 2


def test_a_deletion_finds_the_resources_without_their_claim(world):
    site = Site(world)
    blueprint = site.apply(SUBNET, BUCKET)

    with site.stopped():
        delete_claim(site.cloud)
        world.delete(blueprint, wait=False)
    site.gone(blueprint)
    assert site.census() == {}


@pytest.mark.long
def test_a_namespace_made_again_does_not_get_the_resources_of_the_old_one(world):
    site = Site(world)
    name = world.new_namespace()
    site.apply(BUCKET, name="shop", namespace=name, deletionPolicy="Retain")
    world.api.delete("Namespace", name)
    wait_for(lambda: not world.api.find("Namespace", name), "it to go", PATIENCE)
    world.new_namespace(name)

    with site.untouched():
        heir = site.create(BUCKET, name="shop", namespace=name)
        site.delete(site.says(heir, "Conflict", "earlier namespace"))
    assert site.census() == {"buckets": 1, "parameters": 1}


# Objects that come back


@pytest.mark.parametrize("order", ["venue blueprint secret", "secret blueprint venue"])
def test_a_restore_without_status_or_uids_changes_nothing(world, order):
    """Restore."""
    site = Site(world)
    blueprint = site.apply(VM, DISK, BUCKET, OUTPUTS)
    backup = {"secret": secret_of(world, blueprint), "blueprint": blueprint, "venue": site.venue}

    with site.untouched():
        with site.stopped():
            for obj in backup.values():
                world.delete(world.patch(obj, metadata={"finalizers": None}))
        for name in order.split():
            world.api.apply(export(backup[name]))
            if name == "blueprint":
                site.let_pass(1)

        restored = site.ready(blueprint)
        uid = restored["metadata"]["uid"]
        secret = site.until(
            backup["secret"], lambda o: o["metadata"].get("ownerReferences"), "to be adopted"
        )
    assert uid != blueprint["metadata"]["uid"]
    assert [owner["uid"] for owner in secret["metadata"]["ownerReferences"]] == [uid]
    assert secret["data"] == backup["secret"]["data"]
    for field in ("resources", "holdings", "account"):
        assert restored["status"][field] == blueprint["status"][field]


def test_a_restore_from_an_older_backup_waits_before_it_deletes(world):
    """Restore."""
    site = Site(world)
    older = site.apply(NETWORK, deletionPolicy="Retain")
    site.delete(site.ready(site.edit(older, DISK)))

    with site.untouched():
        waiting = site.says(world.api.apply(export(older)), "AwaitingApproval")
    assert plan_of(waiting) == {"storage.disk.data": "delete"}
