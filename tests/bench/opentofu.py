"""OpenTofu, with its providers from conda-forge and its default settings."""

import json
import secrets
import time
from itertools import count

from bench.postgresql_floor import superuser
from harness.paths import CACHE
from harness.process import run
from harness.sandbox import new_folder

NAME = "OpenTofu"
PREFIX = CACHE / "opentofu"
REGION = "us-west-2"


class Workspace:
    """A folder with one provider, whose state file is local."""

    def __init__(self, provider, settings, env=None):
        self._folder = new_folder("opentofu")
        self._head = {
            "terraform": {
                "required_providers": {
                    provider: {"source": f"registry.terraform.io/hashicorp/{provider}"}
                }
            },
            "provider": {provider: settings},
        }
        (config := self._folder / "empty.tfrc").touch()
        self._env = {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": str(config), **(env or {})}
        self._env["HOME"] = str(self._folder)
        self.describe({})
        self._time("init", f"-plugin-dir={PREFIX / 'plugins'}")

    def describe(self, resources):
        sections = {"resource": resources} if resources else {}
        (self._folder / "main.tf.json").write_text(json.dumps(self._head | sections))

    def _time(self, *arguments):
        started = time.perf_counter()
        command = [PREFIX / "bin/tofu", f"-chdir={self._folder}", *arguments, "-no-color"]
        run(command, env=self._env, timeout=3600)
        return time.perf_counter() - started

    def apply(self):
        """Returns its seconds, as does `plan`."""
        return self._time("apply", "-auto-approve")

    def plan(self):
        """It fails if anything would change."""
        return self._time("plan", "-detailed-exitcode")


class Tenants:
    """Answers as a Stopwatch does. A tenant is a role and its database or schema."""

    MOST_SINGLES = 1
    """Each takes seconds, and the rounds give the spread."""

    def __init__(self, world, server, parameters):
        settings = {"host": server.host, "port": server.port, "sslmode": "disable"}
        login = superuser(server)
        self._workspace = Workspace("postgresql", settings | login)
        self._roles, self._homes, self._numbers = {}, {}, count()
        self._kind = f"postgresql_{parameters['isolation']}"

    def _add(self, how_many):
        for _ in range(how_many):
            name = f"t{next(self._numbers)}"
            self._roles[name] = {"name": name, "login": True, "password": secrets.token_hex(16)}
            self._homes[name] = {"name": name, "owner": f"${{postgresql_role.{name}.name}}"}
        self._workspace.describe({"postgresql_role": self._roles, self._kind: self._homes})
        return self._workspace.apply()

    def burst(self, how_many):
        return how_many / self._add(how_many)

    def singles(self, how_many):
        return [1000 * self._add(1) for _ in range(min(how_many, self.MOST_SINGLES))]


def time_networks(account, sections):
    """Makes the VPCs and subnets of a sample Blueprint. Returns each step's seconds and calls."""
    settings = {
        "region": REGION,
        "endpoints": dict.fromkeys(("ec2", "iam", "sts"), account.endpoint),
        "skip_metadata_api_check": "true",
    }
    env = {"AWS_EC2_METADATA_DISABLED": "true", **account.new_keys("*")}
    workspace = Workspace("aws", settings, env)
    networking = sections["networking"]
    workspace.describe(
        {
            "aws_vpc": {
                name: {"cidr_block": each["range"], "tags": {"Name": name}}
                for name, each in networking["network"].items()
            },
            "aws_subnet": {
                name: {
                    "vpc_id": f"${{aws_vpc.{each['network']}.id}}",
                    "cidr_block": each["range"],
                    "tags": {"Name": name},
                }
                for name, each in networking["subnet"].items()
            },
        }
    )

    seconds, calls = {}, {}
    for step, act in (("apply", workspace.apply), ("live", workspace.plan)):
        since = account.mark()
        seconds[step] = act()
        calls[step] = account.calls(since=since)
    return seconds, calls
