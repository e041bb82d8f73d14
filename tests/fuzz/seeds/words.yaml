# The texts of growth.c, by a part of the key that they stand under. The last that fits counts.
other: ['', ' ', a, é, "a\0b", "a\nb", /, '-', '{', '{}', '0', '-1', '443', '80-443', '*', 'true',
  '9223372036854775807', '1e999', tcp, Allow, Inbound, INGRESS, 10.0.0.0/24, 10.0.0.1, e30=, PT5M,
  '2026-01-02T03:04:05Z', 'https://127.0.0.1:1/a', '{"tranche-owner":"shop-edge"}', tranche-key,
  tranche-owner, shop-edge, us-west1-a, us-west-2a, eastus, 'arn:aws:iam::1:role/a',
  '{"Statement":[{"Effect":"Allow"}]}', '%7B%7D']
id: &ids
- i-1
- /subscriptions/0/resourceGroups/g
- /subscriptions/0/resourceGroups/g/providers/Microsoft.A/as/a
- /subscriptions/0/resourceGroups/g/providers/Microsoft.A/as/a/bs/b
- https://www.googleapis.com/compute/v1/projects/shop/zones/us-west1-a/disks/a
- projects/shop/locations/us-west1/as/a
link: *ids
stat: [available, running, pending, active, ACTIVE, deleting, deleted, failed, stopped, attached,
  Succeeded, Failed, Updating, Deleting, InProgress, RUNNING, DONE, READY, TERMINATED, ERROR]
code: [NotFound, ResourceNotFound, NoSuchEntity, Throttling, QuotaExceeded, AuthFailure, active]
