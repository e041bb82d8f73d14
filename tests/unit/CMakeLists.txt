pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE cli aws PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 ENVIRONMENT G_SLICE=always-malloc)
endforeach()
target_link_options(test_engine PRIVATE
  LINKER:--wrap=clock_now,--wrap=provider_find,--wrap=crew_collect)
target_link_libraries(test_venue_calls PRIVATE process)
target_link_options(test_venue_calls PRIVATE
  LINKER:--wrap=http_send,--wrap=program_start,--wrap=secret_random_hex)

add_executable(tranche-fast-clock ../../controller/main.c ../e2e/fast_clock.c)
target_link_libraries(tranche-fast-clock PRIVATE cli)
target_link_options(tranche-fast-clock PRIVATE LINKER:--wrap=clock_now,--wrap=clock_wait)
set_target_properties(tranche-fast-clock PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
