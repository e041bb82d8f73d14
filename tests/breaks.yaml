# Deliberate breaks of the checks that the promises rest on, for hack/breaks. In `file`, the text
# `sound` is replaced with `broken`, and `test` must then fail. Each has a test of its own.

- name: "ownership: an unmarked tenant is taken for the Slice's"
  file: controller/tenancy/share.c
  sound: if (tenant && (!same(visit->mark.namespace, pass->namespace)
  broken: if (tenant && tenant->mark && (!same(visit->mark.namespace, pass->namespace)
  test: test_ownership.py::test_an_unmarked_role_of_the_tenants_name_is_left_alone

- name: "ownership: a Slice deletes the tenant of another UID"
  file: controller/tenancy/slice_release.c
  sound: if (!same(visit->mark.uid, pass->uid))
  broken: if (!visit->mark.uid)
  test: test_deletion.py::test_a_refused_slice_cannot_delete_the_retained_data_of_its_name

- name: "ownership: a namespace made again inherits retained data"
  file: controller/tenancy/slice_admit.c
  sound: (exists && !holds_tenant && !check_same_namespace(
  broken: (false && !holds_tenant && !check_same_namespace(
  test: test_namespaces.py::test_a_namespace_made_again_does_not_get_the_data_of_the_old_one

- name: "ownership: a second cluster may claim a server"
  file: controller/tenancy/survey.c
  sound: if (!same(json_text(seen, "cluster"), cluster) &&
  broken: if (!json_text(seen, "cluster") &&
  test: test_postgresql_claim.py::test_a_second_cluster_needs_a_scope_of_its_own

- name: "ownership: a foreign Secret is written over"
  file: controller/tenancy/credential.c
  sound: "*taken = secret && !published_is_ours("
  broken: "*taken = false && !published_is_ours("
  test: test_ownership.py::test_a_foreign_secret_is_a_conflict_and_is_left_alone

- name: "ownership: every namespace may bind a Slice"
  file: controller/tenancy/share.c
  sound: return is_own || entry;
  broken: return slice;
  test: test_sharing.py::test_no_binding_has_more_than_was_given

- name: "ownership: another cluster's claim on a venue is ignored"
  file: controller/blueprint/tenure.c
  sound: if (!found->footprint || found->is_vacated)
  broken: if (!found->footprint || !same(found->cluster, self->cluster))
  test: test_blueprint_ownership.py::test_another_clusters_claim_stops_every_change

- name: "ownership: any Blueprint's marks count as ours"
  file: controller/planner/observe.c
  sound: if (resource->key && same(resource_owner(resource), request->owner))
  broken: if (resource->key && resource_owner(resource))
  test: test_planner.c::planner/gcp-readonly.yaml

- name: "capacity: a full instance takes one more"
  file: controller/scheduler/scheduler.c
  sound: if (candidate->taken >= candidate->capacity)
  broken: if (candidate->taken > candidate->capacity)
  test: test_scheduler.c::scheduler/max-slices.yaml

- name: "capacity: a place given in this round is not counted"
  file: controller/scheduler/scheduler.c
  sound: round->candidates[decision.chosen].taken++;
  broken: round->candidates[decision.chosen].taken += 0;
  test: test_scheduler.c::any_round_is_safe_complete_and_the_same_in_any_order

- name: "capacity: a dedicated instance is shared"
  file: controller/scheduler/scheduler.c
  sound: if (candidate->dedicated)
  broken: if (false)
  test: test_scheduler.c::scheduler/dedicated.yaml

- name: "capacity: a namespace's limit forgets this round"
  file: controller/scheduler/scheduler.c
  sound: request->namespace_held + already
  broken: request->namespace_held
  test: test_scheduler.c::scheduler/namespace-limit.yaml

- name: "capacity: retained data holds no place"
  file: controller/tenancy/ledger.c
  sound: instance->taken += sign;
  broken: instance->taken += sign * (place->state != TENANT_RETAINED);
  test: test_deletion.py::test_retain_keeps_data_and_place_for_the_same_name

- name: "capacity: a Slice gets one binding too many"
  file: controller/tenancy/binding.c
  sound: tenant_binding_count(visit->at.tenant), limit)
  broken: tenant_binding_count(visit->at.tenant) - 1, limit)
  test: test_bindings.py::test_twenty_at_once_are_ready_up_to_the_limit

- name: "capacity: the server's own count lets one more in"
  file: adapters/services/redis/tenant.c
  sound: KEYS[2]) >= tonumber(ARGV[4])
  broken: KEYS[2]) > tonumber(ARGV[4])
  test: test_redis_recovery.py::test_the_server_counts_its_places_as_it_gives_one[redis]

- name: "approval: any value of the annotation approves"
  file: controller/blueprint/approval.c
  sound: same(object_annotation(pass->object, "approve"), approval.id);
  broken: object_annotation(pass->object, "approve");
  test: test_blueprint_approval.py::test_an_approval_does_not_cover_a_larger_plan

- name: "approval: one under way covers whatever is added"
  file: controller/blueprint/approval.c
  sound: return found == json_array_size(some);
  broken: return found <= json_array_size(some);
  test: test_blueprint_approval.py::test_an_approval_under_way_does_not_cover_what_is_added

- name: "approval: a withdrawal does not stop an apply"
  file: controller/blueprint/apply.c
  sound: "!pass_is_outdated(pass) &&"
  broken: true &&
  test: test_blueprint_approval.py::test_a_withdrawn_approval_stops_the_rest

- name: "approval: vanished data is made again unasked"
  file: controller/planner/stakes.c
  sound: return held && !same(held, UNBORN);
  broken: return held && false;
  test: test_blueprint_approval.py::test_what_vanished_with_its_data_is_remade_only_on_approval

- name: "approval: a move needs none"
  file: controller/tenancy/slice_move.c
  sound: if (same(object_annotation(pass->object, "approve"), id))
  broken: if (id)
  test: test_moves.py::test_a_new_selector_or_plan_moves_a_slice_once_that_is_approved
