/* Virtual machines. */
#include "adapters/venues/azure/kinds/compute.h"
#include "adapters/venues/azure/kinds/quotas.h"
#include "common/secret.h"

#define INTERFACES "properties.networkProfile.networkInterfaces"
/* A create gives up sooner than this, so an older VM that has failed has worked before. */
#define YOUTH (60 * MINUTE)

json_t *azure_encode_image(const char *image)
{
    g_auto(GStrv) urn = g_strsplit(image, ":", -1);
    if (*image != '/' && g_strv_length(urn) == 4)
        return json_pack("{ss ss ss ss}", "publisher", urn[0], "offer", urn[1], "sku", urn[2],
                         "version", urn[3]);

    g_autofree char *id = azure_canonical_id(image);
    return json_pack("{ss}",
                     g_str_has_prefix(id, COMMUNITY_GALLERIES) ? "communityGalleryImageId"
                     : g_str_has_prefix(id, SHARED_GALLERIES)  ? "sharedGalleryImageId"
                                                               : "id",
                     image);
}

void azure_encode_login(const Resource *wanted, json_t *profile)
{
    const char *password = resource_text(wanted, "password"),
               *key = resource_text(wanted, "public_key");
    bool takes_key = key && !json_flag(wanted->fields, "windows");
    if (takes_key) {
        codec_put(profile, "linuxConfiguration.disablePasswordAuthentication",
                  json_boolean(!password));
        codec_put(profile, "linuxConfiguration.ssh.publicKeys",
                  json_pack("[{ss++ ss}]", "path", "/home/",
                            json_text_or(profile, "adminUsername", ""), "/.ssh/authorized_keys",
                            "keyData", key));
    } else if (!password) {
        /* Azure insists on one or the other, and on three sorts of character. */
        g_autoptr(SecretText) random = secret_new_password();
        json_object_set_new(profile, "adminPassword", json_sprintf("Aa1-%s", random));
    }

    const char *script = resource_text(wanted, "custom_data");
    g_autoptr(SecretText) encoded =
        is_blank(script) ? NULL : g_base64_encode((const guchar *)script, strlen(script));
    json_put_text(profile, "customData", encoded);
}

static json_t *interface_entry(const json_t *id, bool primary)
{
    return json_pack("{sO s{sb ss}}", "id", id, "properties", "primary", primary, "deleteOption",
                     "Detach");
}

static void encode_vm(const Draft *draft)
{
    const Resource *wanted = draft->wanted;
    const char *image = json_string_value(draft_value(draft, "image"));
    if (image)
        codec_put(draft->body, "properties.storageProfile.imageReference",
                  azure_encode_image(image));
    if (!draft->only)
        azure_encode_login(wanted, json_child(json_child(draft->body, "properties"), "osProfile"));
    if (draft_value(draft, "identities"))
        azure_encode_identities(draft->body, draft_value(draft, "identities"));
    azure_encode_zone(draft);

    if (draft_value(draft, "interface") || draft_value(draft, "other_interfaces")) {
        json_t *interfaces =
            json_pack("[o]", interface_entry(json_object_get(wanted->fields, "interface"), true));
        json_each (id, json_object_get(wanted->fields, "other_interfaces"))
            json_array_append_new(interfaces, interface_entry(id, false));
        codec_put(draft->body, INTERFACES, interfaces);
    }
}

static void decode_interfaces(const json_t *entries, Resource *vm)
{
    const json_t *primary = json_array_get(entries, 0);
    json_each (entry, entries)
        if (json_flag(entry, "properties.primary"))
            primary = entry;

    json_t *others = json_array();
    json_each (entry, entries)
        if (entry != primary)
            json_array_append(others, json_at(entry, "id"));
    json_put_text(vm->fields, "interface", json_text(primary, "id"));
    json_object_set_new(vm->fields, "other_interfaces", others);
}

static bool decode_vm(const json_t *item, Resource *vm, GPtrArray *resources)
{
    const char *system = json_text(item, "properties.storageProfile.osDisk.osType");
    json_object_set_new(vm->fields, "windows", json_boolean(azure_same(system, "Windows")));
    json_object_set_new(vm->fields, "identities", azure_decode_identities(item));
    azure_decode_first(vm, "zone", json_at(item, "zones"));
    decode_interfaces(json_at(item, INTERFACES), vm);
    azure_decode_attachments(item, vm, resources);
    json_each (extension, json_at(item, "resources"))
        if (azure_same(azure_id_leaf(json_text(extension, "id")), EXTENSION_NAME))
            azure_decode(&azure_extension, extension, resources);
    return true;
}

/* What follows `prefix` in the code of one of its statuses, or NULL. */
static const char *status_of(const json_t *statuses, const char *prefix)
{
    json_each (status, statuses)
        if (g_str_has_prefix(json_text_or(status, "code", ""), prefix))
            return json_text(status, "code") + strlen(prefix);
    return NULL;
}

/* A failed update looks much like a failed create, but STATE_FAILED has the VM deleted. So it is
 * only for one that is new, and never got a host or never came up. */
static void decode_status(const json_t *item, const json_t *statuses, Resource *vm)
{
    const char *power = status_of(statuses, "PowerState/");
    const char *failure = status_of(statuses, "ProvisioningState/failed");
    json_object_set_new(vm->fields, "running",
                        json_boolean(!power || same(power, "running") || same(power, "starting")));
    if (vm->state == STATE_READY && (same(power, "stopping") || same(power, "deallocating")))
        vm->state = STATE_BUSY;

    bool is_new = clock_age(json_text(item, "properties.timeCreated")) < YOUTH;
    if (failure && is_new && vm->state == STATE_READY && !json_flag(vm->fields, "healthy") &&
        (!power || g_str_has_prefix(failure, "/OSProvisioning"))) {
        vm->state = STATE_FAILED;
        vm->trouble = g_strdup(*failure ? azure_id_leaf(failure) : "Failed");
    }
}

/* Whether they run is in a listing of its own, which tells nothing else. */
static json_t *read_statuses(VenueSession *session, GError **error)
{
    g_autoptr(json_t) items = azure_items(session, &azure_vm, "statusOnly=true", error);
    json_t *statuses = items ? json_object() : NULL;
    json_each (item, items) {
        g_autofree char *id = azure_canonical_id(json_text(item, "id"));
        json_object_set(statuses, id, json_at(item, "properties.instanceView.statuses"));
    }
    return statuses;
}

static bool list_vms(VenueSession *session, const Scope *scope, GPtrArray *resources,
                     GError **error)
{
    g_autoptr(json_t) items = azure_items(session, scope->kind, NULL, error);
    g_autoptr(json_t) statuses = NULL;
    json_each (item, items) {
        Resource *vm = azure_decode(&azure_vm, item, resources);
        if (!vm || !resource_owner(vm))
            continue;
        statuses = statuses ? statuses : read_statuses(session, error);
        if (!statuses)
            return false;
        decode_status(item, json_object_get(statuses, vm->id), vm);
    }
    return items;
}

static bool switch_power(VenueSession *session, const Resource *vm, bool on, Operation *operation,
                         GError **error)
{
    const char *verb = on ? "start" : "deallocate";
    g_autofree char *path = g_strjoin("/", vm->id, verb, NULL);
    const AzureCall call = azure_call_on(&azure_vm, "POST", verb, path);
    g_autoptr(json_t) reply = azure_begin(session, &call, operation, error);
    return reply;
}

/* Azure restarts a VM by itself for a new size, but changes its interfaces only while it is
 * deallocated. Each step is an operation, and the next look finds what is left to do. */
static bool update_vm(VenueSession *session, const Update *update, Operation *operation,
                      GError **error)
{
    const Resource *live = update->live;
    if (update_changes(update, "other_interfaces")) {
        g_autoptr(json_t) statuses = read_statuses(session, error);
        if (!statuses)
            return false;
        if (!same(status_of(json_object_get(statuses, live->id), "PowerState/"), "deallocated"))
            return switch_power(session, live, false, operation, error) &&
                   (operation->handle || fault_set(error, FAULT_NOT_YET, "the VM is stopping"));
    }

    g_autoptr(json_t) changed = json_copy((json_t *)update->changed);
    json_object_del(changed, "running");
    Update rest = *update;
    rest.changed = changed;
    if (!azure_update(session, &rest, operation, error))
        return false;
    return operation->handle || !update_changes(update, "running") ||
           switch_power(session, live, json_flag(update->wanted->fields, "running"), operation,
                        error);
}

static void charge_vm(const Resource *vm, json_t *amounts)
{
    azure_charge_vms(amounts, resource_text(vm, "size"), 1);
}

static const Field vm_fields[] = {
    PLACED_FIELDS,
    HEALTHY_FIELD,
    {.name = "zone"},
    {.name = "size", .change = CHANGE_UPDATE, AT("properties.hardwareProfile.vmSize")},
    {.name = "interface", .type = AS_REFERENCE, .target = &azure_interface},
    {.name = "other_interfaces",
     .type = AS_REFERENCE,
     .target = &azure_interface,
     .change = CHANGE_UPDATE,
     .many = true},
    {.name = "availability_set",
     .type = AS_REFERENCE,
     .target = &azure_availability_set,
     AT("properties.availabilitySet.id")},
    {.name = "proximity_group",
     .type = AS_REFERENCE,
     .target = &azure_proximity_group,
     AT("properties.proximityPlacementGroup.id")},
    {.name = "identities",
     .type = AS_REFERENCE,
     .target = &azure_identity,
     .change = CHANGE_UPDATE,
     .many = true},
    {.name = "image", .change = CHANGE_NEVER},
    {.name = "image_choice", .recorded = true, .unsaid = true},
    {.name = "windows", .type = AS_BOOL, .change = CHANGE_NEVER},
    {.name = "computer_name",
     .change = CHANGE_NEVER,
     .unsaid = true,
     .request = "properties.osProfile.computerName"},
    {.name = "username", .change = CHANGE_NEVER, .request = "properties.osProfile.adminUsername"},
    {.name = "public_key", .change = CHANGE_NEVER, .unsaid = true},
    {.name = "password",
     .type = AS_SECRET,
     .change = CHANGE_NEVER,
     .request = "properties.osProfile.adminPassword"},
    {.name = "custom_data", .type = AS_SECRET, .change = CHANGE_NEVER},
    {.name = "running", .type = AS_BOOL, .change = CHANGE_UPDATE},
    {0},
};

static const Wire vm_wire = {
    .api = API_COMPUTE,
    .path = IN_COMPUTE "virtualMachines",
    .parent = "group",
    .start = "{properties: {storageProfile: {osDisk: {createOption: FromImage, deleteOption: "
             "Delete, managedDisk: {storageAccountType: StandardSSD_LRS}}}}}",
    .encode = encode_vm,
    .decode = decode_vm,
    .list = list_vms,
    .update = update_vm,
};

const Kind azure_vm = {
    .name = "azure.vm",
    .noun = "virtual machine",
    .fields = vm_fields,
    .naming = &azure_vm_naming,
    .within = "group",
    .global = true,
    .holds_data = true,
    .rules = azure_vm_rules,
    .uses = charge_vm,
    .wire = &vm_wire,
};
