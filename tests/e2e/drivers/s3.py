"""S3 through boto3. A key is an object."""

import json
import re
from contextlib import contextmanager, suppress
from functools import lru_cache

from drivers import Driver, Refused

CHANGE = re.compile(
    rb"^(PUT|DELETE) /|^POST /\S+\?delete|Action=(Create|Delete|Detach|Put|Tag|Untag)"
)
REFUSALS = ("AccessDenied", "InvalidAccessKeyId", "InvalidClientTokenId", "SignatureDoesNotMatch")


@lru_cache(maxsize=16)
def _client(service, url, region, key_id, secret_key, ca_file):
    from botocore.config import Config

    from harness.aws.emulator import LOCK
    from harness.aws.wire import BOTOCORE

    config = Config(retries={"total_max_attempts": 1}, request_checksum_calculation="when_required")
    with LOCK:
        return BOTOCORE.create_client(
            service,
            "us-east-1" if service == "iam" else region,
            endpoint_url=url,
            aws_access_key_id=key_id,
            aws_secret_access_key=secret_key,
            verify=ca_file,
            config=config,
        )


@contextmanager
def client(secret, service="s3", ca_file=None):
    """As an SDK that got the Secret through envFrom. A "no" is raised as Refused."""
    from botocore.exceptions import ClientError

    names = ("AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
    try:
        yield _client(service, *(secret[name] for name in names), ca_file)
    except ClientError as error:
        if error.response["Error"]["Code"] in REFUSALS:
            raise Refused(error) from error
        raise


def allowed(secret, attempts):
    """Those of the attempts that work. Each is a service, an action and its parameters."""
    worked = []
    for service, action, parameters in attempts:
        with suppress(Refused), client(secret, service) as caller:
            getattr(caller, action)(**parameters)
            worked.append(action)
    return worked


class S3Driver(Driver):
    flavours = ("s3",)
    has_sessions = False
    data_lines = ("bucket ",)
    data_key = "bucket"
    existing_name = "trade.orders"
    adoption_grant = "s3:GetBucketTagging"

    def __init__(self, server):
        super().__init__(server)
        self.s3, self.iam = server.client("s3", server.region), server.client("iam")

    @staticmethod
    def new_server(flavour):
        from harness.services.s3 import S3

        return S3()

    def log_in(self, secret):
        with client(secret) as s3:
            s3.list_objects_v2(Bucket=secret["bucket"], MaxKeys=0)

    def write(self, secret, key, value):
        with client(secret) as s3:
            s3.put_object(Bucket=secret["bucket"], Key=key, Body=value.encode())

    def read(self, secret, key):
        with client(secret) as s3, suppress(s3.exceptions.NoSuchKey):
            return s3.get_object(Bucket=secret["bucket"], Key=key)["Body"].read().decode()
        return None

    def trespass(self, secret, neighbour, key):
        bucket = {"Bucket": neighbour["bucket"]}
        theirs = {**bucket, "Key": key}
        return allowed(
            secret,
            [
                ("s3", "list_buckets", {}),
                ("s3", "list_objects_v2", bucket),
                ("s3", "get_object", theirs),
                (
                    "s3",
                    "copy_object",
                    {"Bucket": secret["bucket"], "Key": "x", "CopySource": theirs},
                ),
                ("s3", "put_object", {**theirs, "Body": b"mine"}),
                ("s3", "delete_objects", {**bucket, "Delete": {"Objects": [{"Key": key}]}}),
                ("s3", "delete_bucket", bucket),
                ("iam", "create_access_key", {"UserName": self.user_of(neighbour)}),
            ],
        )

    def users(self):
        """moto's own objects, by name, but for those of the harness."""
        from harness.aws import emulator

        with emulator.LOCK:
            held = emulator.backend("iam").users
            return {name: user for name, user in held.items() if not name.startswith("user-")}

    def user_of(self, secret):
        """The name of the user that has, or once had, this key."""
        return self.server.holder_of(secret["AWS_ACCESS_KEY_ID"])

    def contents(self):
        from harness.aws import emulator

        with emulator.LOCK:
            lines = {f"bucket {name}" for name in emulator.backend("s3").buckets}
            for name, user in self.users().items():
                lines.add(f"user {name}")
                lines.update(f"policy {policy} of {name}" for policy in user.policies)
                lines.update(f"key {number} of {name}" for number in range(len(user.access_keys)))
            return lines

    def _make_bucket(self, name):
        where = {"LocationConstraint": self.server.region}
        self.s3.create_bucket(Bucket=name, CreateBucketConfiguration=where)
        return {"Bucket": name}

    def plant_data(self, secret):
        bucket = self._make_bucket(secret["bucket"])
        self.s3.put_object(**bucket, Key="theirs", Body=b"7")
        since = self.server.mark()

        def is_untouched():
            written = [
                c for c in self.server.writes(since) if bucket.items() <= c.parameters.items()
            ]
            return not written and self.s3.get_object(**bucket, Key="theirs")["Body"].read() == b"7"

        return is_untouched

    def plant_login(self, secret):
        user = {"UserName": self.user_of(secret)}
        self.iam.create_user(**user)
        self.iam.create_access_key(**user)

        def state():
            return (
                self.iam.get_user(**user)["User"],
                self.iam.list_access_keys(**user)["AccessKeyMetadata"],
                self.iam.list_user_policies(**user)["PolicyNames"],
            )

        before = state()
        return lambda: state() == before

    def plant_existing(self, name):
        from harness.services.s3 import bucket_arns

        self._make_bucket(name)
        user = {"UserName": f"{name}-app"}
        statement = {"Effect": "Allow", "Action": "s3:*", "Resource": bucket_arns(name)}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        self.iam.create_user(**user)
        self.iam.put_user_policy(**user, PolicyName="theirs", PolicyDocument=policy)
        key = self.iam.create_access_key(**user)["AccessKey"]
        return {
            "bucket": name,
            "AWS_ENDPOINT_URL_S3": self.server.endpoint,
            "AWS_REGION": self.server.region,
            "AWS_ACCESS_KEY_ID": key["AccessKeyId"],
            "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"],
        }

    def grant_adoption(self, name):
        self.server.allow_admin(name, "s3:GetBucketTagging")
        self.server.widen_boundary(name)

    def grant_purge(self, name):
        listing = ("s3:ListBucketVersions", "s3:ListBucketMultipartUploads")
        deleting = ("s3:DeleteBucket", "s3:DeleteObject", "s3:DeleteObjectVersion")
        self.server.allow_admin(name, *listing, *deleting, "s3:AbortMultipartUpload")

    def marks(self):
        from harness.aws import emulator

        with emulator.LOCK:
            s3 = emulator.backend("s3")
            tags = {f"user {name}": user.tags or [] for name, user in self.users().items()}
            tags |= {f"bucket {name}": s3.get_bucket_tagging(name)["Tags"] for name in s3.buckets}
        return {
            f"{tag['Key']} on {holder}"
            for holder, held in tags.items()
            for tag in held
            if tag["Key"].startswith("tranche") and not holder.startswith("user tranche_")
        }

    def remove_data(self, secret):
        bucket = {"Bucket": secret["bucket"]}
        for each in self.s3.list_objects_v2(**bucket).get("Contents", []):
            self.s3.delete_object(**bucket, Key=each["Key"])
        self.s3.delete_bucket(**bucket)

    def is_write(self, call):
        return bool(CHANGE.search(call))
