/* The repository's own blueprints, and plans of them. */
#pragma once

#include "fuzz.h"

#include "controller/blueprint/look.h"

#define OWNER "shop-edge"

/* A new array of {"provider", "blueprint"}, from the planner's golden cases and deploy/examples. */
json_t *example_blueprints(void);

/* Plans one of those, or with no "blueprint" the deletion of everything. Takes `snapshot`. */
void example_plan(const json_t *example, Snapshot *snapshot, const json_t *footprint, Look *look);

/* Its provider, which is AWS unless it names another. */
const Provider *example_provider(const json_t *example);
