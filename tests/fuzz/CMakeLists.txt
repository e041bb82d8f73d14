# Any compiler builds the objects, so that they are linted and cannot fall behind the product.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT ${sources})
target_link_libraries(fuzz_targets PUBLIC cli aws)
target_compile_definitions(fuzz_targets PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
if(NOT TRANCHE_FUZZ)
  return()
endif()

# One program for all targets, since each link takes seconds. What it wraps is in cloud.c and watch.c.
add_executable(tranche-fuzz)
target_link_libraries(tranche-fuzz PRIVATE fuzz_targets)
set(wrapped http_send pace_call buffer_to_json xml_to_json json_at json_text json_text_or json_int_or
  json_flag json_member_text http_stream_start http_stream_ended http_stream_free)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(tranche-fuzz PRIVATE -fsanitize=fuzzer ${wrapped})
set_target_properties(tranche-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(source ${sources})
  file(STRINGS ${source} heads REGEX "^FUZZ_TARGET\\(")
  foreach(head ${heads})
    string(REGEX REPLACE "^FUZZ_TARGET\\(([a-z_]+).*" "\\1" name "${head}")
    add_test(NAME fuzz_${name} COMMAND tranche-fuzz ${name} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
    set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT G_SLICE=always-malloc)
  endforeach()
endforeach()
