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
target_link_libraries(test_service_wires PRIVATE PkgConfig::MARIADB)
target_link_libraries(test_venue_calls PRIVATE process)
target_link_options(test_venue_calls PRIVATE
  LINKER:--wrap=http_send,--wrap=program_start,--wrap=secret_random_hex)

# variant(NAME SOURCE FUNCTION...): the operator, with the source's stand-ins for those functions.
function(variant name source)
  add_executable(${name} ../../controller/main.c ../e2e/${source})
  target_link_libraries(${name} PRIVATE cli)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

variant(tranche-fast-clock fast_clock.c clock_now clock_wait)
variant(tranche-stumbling stumbling.c http_send PQconnectStartParams PQsendQuery mysql_real_connect
  mysql_send_query channel_open channel_write redisFormatCommandArgv amqp_socket_open_noblock
  program_start job_retry pool_note setbacks_note transits_new)
target_link_libraries(tranche-stumbling PRIVATE
  process PkgConfig::PQ PkgConfig::MARIADB PkgConfig::HIREDIS PkgConfig::AMQP)
